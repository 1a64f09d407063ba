// The road of a configure: request, facts, answer. CMake's probe, `gpuprobe arch` and `gpuprobe
// header` all take it.
#pragma once

#include "build/answer.hpp"
#include "build/fact_finder.hpp"

namespace gpuprobe::build {

struct Configuration {
  Request request;
  Facts facts;
  Answer answer;
};

/// What the environment says about the compilers, for the caller to add its own inputs to. The
/// libraries' hints are left out, because CMake's variables come before the environment's.
Request request_from_environment();

/// Throws Error for bad input.
Configuration configure(const Request& request, FactFinder& finder);

/// The same for each variant of a build. Those that come to the same code name each other's CMake
/// targets too, so that a fault which they share gives one finding.
std::vector<Configuration> configure_variants(const std::vector<Request>& requests,
                                              FactFinder& finder);

}  // namespace gpuprobe::build
