// As much of the shell's language as the scripts of an image need. None of them may be run.
#pragma once

#include "base/text.hpp"
#include "images/module.hpp"

namespace gpuprobe::images {

/// A simple command.
struct ShellStatement {
  Strings words;                ///< As they are written, with their quotes.
  bool is_conditional = false;  ///< It is in a branch, a loop or a function, or after && or ||.
};

std::vector<ShellStatement> shell_statements(string_view code);

/// `environment` has entries of the form NAME=value. Empty when it has none for `name`.
std::string value_in(const Strings& environment, string_view name);
/// Without its quotes, and with the values of its variables.
std::string expand_word(string_view word, const Strings& environment);
bool is_assignment(string_view word);
bool runs_a_command(string_view word);

/// Sets what the plain assignments in a shell script set. Those that run a command are passed over.
void apply_assignments(Strings& environment, string_view script);

}  // namespace gpuprobe::images
