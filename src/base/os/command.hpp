// Runs programs and reads their output.
#pragma once

#include <memory>

#include "base/os/child.hpp"

namespace gpuprobe::base {

struct CommandResult {
  bool succeeded = false;
  std::string output;  ///< stdout and stderr together.
};

/// A program that starts at once, so that several can run side by side.
class RunningCommand {
 public:
  /// Throws Error when no process can be started.
  explicit RunningCommand(const Strings& command);
  /// Waits for its end. One that takes longer than `timeout` seconds is ended, and has failed.
  CommandResult finish(double timeout = 300);

 private:
  std::unique_ptr<Child> child_;
};

CommandResult run_command(const Strings& command);
/// Runs as many at once as there are processors. The results are in the commands' order.
std::vector<CommandResult> run_side_by_side(const std::vector<Strings>& commands);

/// A private folder for a command's files, which is removed with all that is in it.
class ScratchFolder {
 public:
  /// Throws Error.
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] std::string path(string_view name) const;

 private:
  std::string folder_;
};

}  // namespace gpuprobe::base
