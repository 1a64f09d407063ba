#include "build/configure.hpp"

#include <map>

#include "base/os/environment.hpp"
#include "build/rules/decide.hpp"
#include "toolchain/environment.hpp"

namespace gpuprobe::build {

Request request_from_environment() {
  Request request;
  request.platform.processor = host_processor;
  request.cuda = cuda_request_from_environment();
  request.hip = hip_request_from_environment();
  request.image_requirements = variables_starting_with("NVIDIA_REQUIRE_");
  append_all(request.image_requirements, variables_starting_with("NVIDIA_DISABLE_REQUIRE="));
  return request;
}

Configuration configure(const Request& request, FactFinder& finder) {
  Facts facts = finder.facts_for(request);
  Answer answer = decide(request, facts);
  if (wants_other_compilers(answer)) {
    facts.other_compilers = finder.other_compilers_for(request, facts.cuda.compiler);
    answer = decide(request, facts);
  }
  return {request, std::move(facts), std::move(answer)};
}

std::vector<Configuration> configure_variants(const std::vector<Request>& requests,
                                              FactFinder& finder) {
  const auto code_of = [](const Configuration& variant) {
    return Strings{variant.answer.cuda.value, cmake_text(variant.answer.cuda.compiled),
                   variant.answer.hip.value, variant.request.variant.has_gpu_code ? "kernels" : "",
                   variant.request.variant.has_hip_code ? "hip" : ""};
  };
  std::vector<Configuration> variants;
  std::map<Strings, Strings> sharers;
  for (const Request& request : requests) {
    const Configuration& variant = variants.emplace_back(configure(request, finder));
    append_all(sharers[code_of(variant)], request.variant.cmake_targets);
  }
  for (Configuration& variant : variants) {
    variant.request.variant.cmake_targets = sharers[code_of(variant)];
    variant.answer = decide(variant.request, variant.facts);
  }
  return variants;
}

}  // namespace gpuprobe::build
