// What only the executable needs of the system: a terminal, signals and a foreground command.
#pragma once

#include <cstdio>

#include "base/text.hpp"
#include "cli/module.hpp"

namespace gpuprobe::cli {

/// Makes the standard streams carry UTF-8 and escape sequences, where they do not by themselves.
void prepare_terminal();
bool is_terminal(std::FILE* stream);

/// From now on stdout is this file. Throws Error.
void redirect_output(const std::string& path);

struct TerminalSize {
  std::size_t columns = 80;
  std::size_t rows = 24;
};

TerminalSize terminal_size();

/// From now on, Ctrl-C or a request to terminate writes `farewell` to stdout and exits with 0.
void exit_on_interrupt(const char* farewell);

/// From now on this key at the terminal does the same, and keys are not echoed.
void exit_on_key(char key);

/// A command that shares our standard streams and gets the signals that are sent to us. Its orphans
/// stay our descendants. There can be one at a time.
class ForegroundCommand {
 public:
  explicit ForegroundCommand(const Strings& command);

  /// Why it did not start; empty when it did. The status is then 127 or 126, as in a shell.
  [[nodiscard]] const std::string& error() const { return error_; }
  bool has_ended();
  /// 128 plus the signal, if one ended it.
  [[nodiscard]] int status() const { return status_; }
  /// Ends this process by the signal that ended the command, if one did.
  void pass_on_signal() const;

 private:
  std::intptr_t process_ = 0;
  std::string error_;
  int status_ = -1;
  int signal_ = 0;
};

}  // namespace gpuprobe::cli
