// Asks a framework itself whether it computes on a GPU.
#pragma once

#include <functional>

#include "packages/frameworks.hpp"

namespace gpuprobe::packages {

struct FrameworkAnswer {
  enum class Step { import, devices, operation } step = Step::import;  ///< The last that it began.
  enum class Outcome { works, fails, silent } outcome = Outcome::fails;
  std::string words;  ///< The device on which it works, or its own error. May be empty.
  std::string python;
};

/// Imports it in a child, which `waiting` hears of a few times a second.
FrameworkAnswer ask_framework(const std::string& python, const Framework& framework, double timeout,
                              const std::function<void()>& waiting);

/// "works", "fails" or "silent".
const char* outcome_name(FrameworkAnswer::Outcome outcome);

}  // namespace gpuprobe::packages
