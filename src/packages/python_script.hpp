// Runs one of the scripts in python/ with an environment's interpreter, in a child.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

enum class Script { describe_interpreter, ask_framework };

struct ScriptResult {
  enum class End { finished, stopped, timed_out } end = End::stopped;
  std::string how;  ///< Why it stopped before its end: "signal 11".
  std::vector<std::pair<std::string, std::string>> said;  ///< The script's own keys and values.
  Strings other_lines;                                    ///< What Python and the packages printed.

  /// The last value for `key`. Empty when there is none.
  [[nodiscard]] std::string value(string_view key) const;
};

/// Nothing is imported from the current folder. `waiting` is called a few times a second.
ScriptResult run_script(const std::string& python, Script script, const std::string& argument,
                        double timeout, const std::function<void()>& waiting);

}  // namespace gpuprobe::packages
