// A CMake target's compile options, as CMake holds them before it generates.
#pragma once

#include "base/text.hpp"
#include "build/module.hpp"

namespace gpuprobe::build {

struct CompileContext {
  std::string language;    ///< "CUDA" or "CXX".
  std::string build_type;  ///< Empty when there is none, or there are several.
};

/// The words that surely reach that language's compiler. What depends on a condition that cannot be
/// told is left out, so that it never counts as coverage.
Strings options_for(string_view options, const CompileContext& context);

/// The items of a property's list, each as it is.
Strings evaluate_list(string_view list, const CompileContext& context);

}  // namespace gpuprobe::build
