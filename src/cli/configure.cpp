#include "cli/configure.hpp"

#include "base/os/environment.hpp"
#include "build/rules/requirement_words.hpp"
#include "toolchain/library_places.hpp"

namespace gpuprobe::cli {
namespace {

std::string or_variable(const std::string& given, const char* name) {
  return given.empty() ? variable(name) : given;
}

}  // namespace

Configuration configure_from(const Common& common, const BuildArguments& arguments,
                             Request::Purpose purpose) {
  Request request = request_from_environment();
  request.purpose = purpose;
  request.wants_hip = purpose == Request::Purpose::hip_list;
  if (arguments.targets.empty()) {
    request.cuda_list = {variable("CUDAARCHS"), "CUDAARCHS", true};
    request.hip_list = {variable("HIPARCHS"), "HIPARCHS", true};
  }
  request.targets = or_variable(join(arguments.targets, ";"), "GPUPROBE_TARGETS");
  if (!arguments.targets.empty()) request.targets_source = "--targets";
  if (!arguments.fallback.empty()) request.fallback_source = "--fallback";
  request.torch_list = variable("TORCH_CUDA_ARCH_LIST");
  request.fallback = or_variable(arguments.fallback, "GPUPROBE_FALLBACK");
  request.specialize = parse_specialize(or_variable(arguments.specialize, "GPUPROBE_SPECIALIZE"));
  request.requirements = parse_requirements(split(join(arguments.requirements, " "), " ="));
  request.wants_cpu_features = arguments.cpu_features || is_true(variable("GPUPROBE_CPU_FEATURES"));
  if (!arguments.compiler.empty()) request.cuda.path = {arguments.compiler, "--nvcc"};
  add_library_hints(request.libraries, variable);
  request.libraries.may_load = purpose == Request::Purpose::build || request.requirements.cudnn;
  request.isolation = isolation_of(common);
  FactFinder finder;
  return configure(request, finder);
}

int configuration_status(const Answer& answer) {
  const Finding* compiler = find_code(answer.findings, Code::compiler_broken);
  if (compiler && compiler->severity == Severity::error)
    return exit_bad_input;  // The user named it.
  return exit_status(!has_error(answer.findings), answer.findings);
}

}  // namespace gpuprobe::cli
