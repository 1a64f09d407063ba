// Whether the build's list really reaches the compiler.
#pragma once

#include "build/answer.hpp"
#include "build/request.hpp"

namespace gpuprobe::build {

/// A variant of the build, with what it is compiled for.
struct Delivery {
  const Request& request;
  const Answer& answer;
};

/// What the compiler will get, as a line for each list: "compiling for 80-real;90: app and lib".
Strings delivery_lines(const std::vector<Delivery>& deliveries);

/// The variants' findings, after one `list-not-applied` for all that the project compiles for other
/// GPUs than those of `plan`. That is a warning when the plan is the user's choice, and a GPU gets
/// worse code or the user came to steer the project through Inject.cmake.
Findings judge_deliveries(const CudaChoice& plan, const std::vector<Delivery>& deliveries);

}  // namespace gpuprobe::build
