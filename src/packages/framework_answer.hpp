// Asks a framework itself whether it computes on a GPU.
#pragma once

#include <functional>

#include "base/text.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

struct FrameworkAnswer {
  enum class Step { import, devices, operation } step = Step::import;  ///< The last that it began.
  enum class Outcome { works, imports, fails, silent } outcome = Outcome::fails;
  std::string words;  ///< The device on which it works, or its own error. May be empty.
  std::string python;
  std::string module;
};

/// Imports `module` in a child, and asks it if it is a framework. `waiting` is called a few times a
/// second.
FrameworkAnswer ask_framework(const std::string& python, const std::string& module, double timeout,
                              const std::function<void()>& waiting);

/// "works", "imports", "fails" or "silent".
const char* outcome_name(FrameworkAnswer::Outcome outcome);

}  // namespace gpuprobe::packages
