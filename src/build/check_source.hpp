// gpuprobe_check_source(): which of a build's GPUs take a source, and with what suffix.
#pragma once

#include <set>
#include "build/configure.hpp"
#include "build/rules/question.hpp"

namespace gpuprobe::build {

struct SourceReply {
  Reply reply;
  std::string log;              ///< Of the tries that failed.
  std::set<std::string> files;  ///< Those that the answer rests on.
};

/// Throws Error when the file cannot be read.
SourceReply check_source(const SourceCheck& source, const Configuration& build, const Cache& cache);

}  // namespace gpuprobe::build
