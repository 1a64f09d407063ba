// Reads what the CMake module asks: records, in which a later one overrides an earlier one.
#pragma once

#include "build/request.hpp"
#include "cmake_probe/module.hpp"

namespace gpuprobe::cmake_probe {

/// One question, with the folder that its files go to.
struct Question {
  std::string name;
  Request request;
};

struct CMakeRequest {
  Request request;
  bool only_libraries = false;
  /// For gpuprobe_require() with RESULT_VARIABLE: its own requirements, and those with the build's.
  std::optional<Requirements> asked;
  Requirements with_asked;
  std::optional<SourceCheck> source;
  Strings written_for;     ///< For gpuprobe_add_kernels().
  std::string named_gpus;  ///< What follows an ON.
  std::vector<Question> variants;

  std::string source_folder;  ///< The project's.
  std::string header_template;
  std::string work_folder;   ///< The build tree's.
  std::string cache_folder;  ///< The user's; empty when there is none.
};

/// Throws Error for bad input.
CMakeRequest read_cmake_request(string_view text);

}  // namespace gpuprobe::cmake_probe
