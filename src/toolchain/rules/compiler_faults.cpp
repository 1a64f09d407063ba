#include "toolchain/rules/compiler_faults.hpp"

#include "toolchain/compiler_errors.hpp"

namespace gpuprobe::toolchain {
namespace {

const CompilerError* find_known_error(string_view output) {
  for (const CompilerError& known : compiler_errors) {
    if (contains(output, known.sign)) return &known;
  }
  return nullptr;
}

Finding explain_silent_compiler(const Given& named, const std::string& located) {
  const std::string message =
      located.empty()
          ? format("the CUDA compiler {}, which {} names, does not exist",
                   {named.value, named.variable})
          : format("{} is neither nvcc nor a clang that finds a CUDA toolkit", {located});
  const std::string fix = format("Point {} at a toolkit's bin/nvcc.",
                                 {named.value.empty() ? "CMAKE_CUDA_COMPILER" : named.variable});
  return with_severity(make_finding(Code::compiler_broken, message, fix),
                       named.value.empty() ? Severity::warning : Severity::error);
}

Finding explain_toolset(const Version& toolset) {
  if (toolset)
    return make_finding(
        Code::compiler_broken,
        format("Visual Studio would use CUDA {}, whose nvcc was not found", {toolset}),
        "Install that toolkit, or choose another with -T cuda=<its version or folder>.");
  return make_finding(
      Code::compiler_broken,
      "a CUDA toolkit is installed, but this Visual Studio has no CUDA integration, so CMake "
      "cannot enable CUDA",
      "Run the toolkit's installer again with Visual Studio Integration, or configure with "
      "-T cuda=<the toolkit's folder>, or use the generator Ninja.");
}

std::string failure_text(string_view compiler, const Trial& trial) {
  return format(
      "{} cannot {}: {}",
      {compiler,
       trial.result == Trial::Result::did_not_link ? "link a program" : "compile a kernel",
       first_error(trial.output)});
}

// What is installed and has passed the same trial; empty when nothing has.
std::string working_alternative(const CudaRequest& request, const CudaToolchain& toolchain) {
  if (!toolchain.working_host_compiler.empty()) {
    return format(
        request.host_compiler.from_environment
            ? "It works with another host compiler: set CUDAHOSTCXX={}."
            : "It works with another host compiler: configure with -DCMAKE_CUDA_HOST_COMPILER={}.",
        {toolchain.working_host_compiler});
  }
  const Compiler& other = toolchain.working_compiler;
  if (other.path.empty()) return {};
  return format("{} is installed and works: configure with -DCMAKE_CUDA_COMPILER={}.",
                {compiler_label(other), other.path});
}

struct Cause {
  Code code = Code::compiler_broken;
  bool of_host_compiler = false;
  std::string text;  ///< Empty when it is not known.
  std::string fix;
};

Cause cause_of_failure(const CudaToolchain& toolchain) {
  const HostCompiler host = toolchain.host.value_or(HostCompiler());
  if (toolchain.host && host.path.empty()) {
    return {Code::compiler_broken, true, format("Its host compiler {} was not found", {host.name}),
            host.name == "cl" ? use_developer_prompt
                              : "Install a C++ compiler, or name one in CMAKE_CUDA_HOST_COMPILER."};
  }
  const CompilerError* known = find_known_error(toolchain.trial.output);
  if (!known && host.newest_allowed && host.version > host.newest_allowed) {
    return {Code::host_compiler_too_new, true,
            format("The host compiler is {}, but {} allows {} at most (says {})",
                   {host_compiler_label(host), compiler_label(toolchain.compiler),
                    *host.newest_allowed, host.limit_header}),
            format("Install {} {} and name it in CMAKE_CUDA_HOST_COMPILER, or use a newer toolkit.",
                   {host.family, *host.newest_allowed})};
  }
  if (toolchain.lacks_arm_libraries) {
    return {Code::compiler_broken, false,
            format("This is a cross build for Arm, but {}/targets has no Arm libraries",
                   {toolchain.compiler.root}),
            "Install the toolkit's cross package: cuda-cross-aarch64 for a Jetson, cuda-cross-sbsa "
            "for a server."};
  }
  if (known) return {Code::compiler_broken, known->of_host_compiler, known->cause, known->fix};
  return {
      Code::compiler_broken, false, "",
      format("Check the compiler and its flags. The command was: {}", {toolchain.trial.command})};
}

// What a project may run into, although a plain kernel compiles.
void add_limits(ToolchainVerdict& verdict, const CudaRequest& request,
                const CudaToolchain& toolchain) {
  const std::string label = compiler_label(toolchain.compiler);
  if (has_failed(toolchain.of_headers)) {
    const std::string alternative = working_alternative(request, toolchain);
    add(verdict.of_host_compiler, Code::compiler_broken,
        format("{} compiles a plain kernel, but not one that includes standard headers such as "
               "<functional>: {}",
               {label, first_error(toolchain.of_headers.output)}),
        alternative.empty() ? "Use a newer toolkit, or an older host compiler." : alternative);
  }
  if (const Trial& link = toolchain.of_mixed_link; has_failed(link))
    add(verdict.of_host_compiler, Code::compiler_broken,
        format("a program with C++ and CUDA sources would get {} from nvcc's host compiler, which "
               "is too old for {}: {}",
               {link.cxx_library, request.cxx_compiler, first_error(link.output)}),
        format("Use one compiler for both: configure a new build folder with "
               "-DCMAKE_CUDA_HOST_COMPILER={}, or with nvcc's g++ as CMAKE_CXX_COMPILER.",
               {request.cxx_compiler}));
  const Version& now = toolchain.compiler.toolkit;
  if (const Version& then = request.enabled_toolkit; then && Version{then.major, then.minor} != now)
    add(verdict.of_host_compiler, Code::toolkit_changed,
        format("{} is now {}, but CMake set this build folder up for CUDA {}.{}, and keeps that "
               "toolkit's folders and objects",
               {toolchain.compiler.path, label, then.major, then.minor}),
        "Delete the build folder and configure again, or bring that toolkit back.");
}

}  // namespace

std::string host_compiler_label(const HostCompiler& host) {
  if (host.path.empty()) return "not found";
  return host.version ? format("{} {} ({})", {host.family, *host.version, host.path}) : host.path;
}

ToolchainVerdict judge_cuda_toolchain(const CudaRequest& request, const Platform& platform,
                                      const CudaToolchain& toolchain) {
  ToolchainVerdict verdict;
  const Compiler& compiler = toolchain.compiler;
  if (compiler.path.empty() && request.toolset) {
    if (*request.toolset || !toolchain.located.empty())
      add(verdict.of_toolkit, explain_toolset(*request.toolset));
    return verdict;
  }
  if (compiler.path.empty()) {
    if (!request.path.value.empty() || !toolchain.located.empty())
      add(verdict.of_toolkit, explain_silent_compiler(request.path, toolchain.located));
    return verdict;
  }
  // nvcc takes no host compiler from a toolchain file, and compiles well for the wrong processor.
  if (platform.cross && is_arm(platform) && toolchain.host &&
      starts_with(toolchain.host->machine, "x86_64")) {
    add(verdict.of_host_compiler, Code::compiler_broken,
        format(
            "this is a cross build for Arm, but {} would use the host compiler {}, which is for {}",
            {compiler_label(compiler), toolchain.host->path, toolchain.host->machine}),
        "Set CMAKE_CUDA_HOST_COMPILER to the cross compiler, in the toolchain file.");
    return verdict;
  }
  verdict.works = request.enabled || !has_failed(toolchain.trial);
  if (verdict.works) {
    add_limits(verdict, request, toolchain);
    return verdict;
  }
  const Cause cause = cause_of_failure(toolchain);
  const std::string failure =
      failure_text(format("{} ({})", {compiler_label(compiler), compiler.path}), toolchain.trial);
  const std::string alternative = working_alternative(request, toolchain);
  add(cause.of_host_compiler ? verdict.of_host_compiler : verdict.of_toolkit, cause.code,
      cause.text.empty() ? failure : format("{}. {}", {failure, cause.text}),
      alternative.empty() ? cause.fix : format("{} Otherwise: {}", {alternative, cause.fix}));
  return verdict;
}

std::optional<Finding> explain_hip_trial(const HipToolchain& toolchain) {
  if (!has_failed(toolchain.trial)) return {};
  const std::string failure = failure_text("the HIP compiler " + toolchain.path, toolchain.trial);
  const CompilerError* known = find_known_error(toolchain.trial.output);
  if (known)
    return make_finding(Code::compiler_broken, format("{}. {}", {failure, known->cause}),
                        known->fix);
  return make_finding(Code::compiler_broken, failure,
                      format("Check CMAKE_HIP_COMPILER and CMAKE_HIP_FLAGS. The command was: {}",
                             {toolchain.trial.command}));
}

}  // namespace gpuprobe::toolchain
