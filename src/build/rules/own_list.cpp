#include "build/rules/own_list.hpp"

#include <algorithm>

#include "gpu/rules/coverage.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/rules/plan.hpp"
#include "toolchain/rules/portable.hpp"

namespace gpuprobe::build {
namespace {

// nvcc's own -arch=native sees this machine alone, whatever the targets are.
ArchList nvccs_native(const Situation& situation, Findings& findings) {
  const char* drop_flag = "Take that flag out, and leave CUDA_ARCHITECTURES to GpuProbe.";
  const std::optional<Capability>& fallback = situation.compiler.default_capability;
  if (!fallback || !situation.facts.machine) {
    add(findings, Code::coverage_unconfirmed,
        "-arch=native in the compiler's flags builds for this machine, and not for the GPUs that "
        "you named",
        drop_flag);
    return {};
  }
  ArchList list;
  for (const Device& device : situation.facts.machine->devices) {
    const std::optional<Capability> capability = capability_of(device.compute_capability);
    if (device.cuda_index && capability) merge(list, machine_code(*capability));
  }
  if (!list.empty()) return list;
  add(findings, Code::no_gpu_fallback,
      format("-arch=native in the compiler's flags finds no GPU, so nvcc builds for {}",
             {fallback->number()}),
      drop_flag);
  return {machine_code(*fallback)};
}

// What the user can do about a list, given what it should become.
std::string change_list_advice(const Situation& situation, const ArchList& better) {
  const OwnList& own = situation.precedence.cuda;
  if (situation.precedence.targets_from_torch)
    return format("Set {} to \"{}\", or unset it.", {torch_variable, torch_text(better)});
  if (own.kind == OwnList::Kind::fixed && !own.of_cmake_target && !is_false(own.given.value)) {
    return better.empty() ? format("Empty {}, so that GpuProbe chooses.", {own.given.variable})
                          : format("Set {} to \"{}\", or empty it so that GpuProbe chooses.",
                                   {own.given.variable, cmake_text(better)});
  }
  return project_list_advice(situation.request, better);
}

}  // namespace

bool names_gpu(const ArchList& list, const Arch& arch) {
  return std::any_of(list.begin(), list.end(),
                     [&arch](const Arch& other) { return other.capability == arch.capability; });
}

bool names_same_gpus(const ArchList& a, const ArchList& b) {
  const auto within = [](const ArchList& some, const ArchList& all) {
    return std::all_of(some.begin(), some.end(),
                       [&all](const Arch& arch) { return names_gpu(all, arch); });
  };
  return within(a, b) && within(b, a);
}

ArchList read_own_list(const Given& given, const Compiler& compiler) {
  if (is_false(given.value)) return {};
  ArchList list = parse_cmake_list(given.value);
  if (list.empty()) list = expand_all(given.value, compiler);
  if (!list.empty()) return list;
  reject(Code::bad_input,
         format("{} is \"{}\", which CMake does not accept", {given.variable, given.value}),
         "Write it as \"80-real;90\", or unset it and name GPUs in GPUPROBE_TARGETS.");
}

ArchList architectures_from_flags(const Situation& situation, Findings& findings) {
  Strings flags = situation.request.variant.flags;
  // A variant has its own folder's CMAKE_CUDA_FLAGS among its flags.
  const CudaRequest& cuda = situation.request.cuda;
  append_all(flags,
             situation.request.variant.has_all_flags ? cuda.nvcc_variables : common_flags(cuda));
  ArchList list = architectures_in(flags);
  const std::string word = flag_value(flags, {"-arch", "--gpu-architecture"});
  merge(list, word == "native" ? nvccs_native(situation, findings)
                               : expand_all(word, situation.compiler));
  return list;
}

std::optional<Finding> explain_rejected_entries(const Situation& situation, const ArchList& list) {
  const Compiler& compiler = situation.facts.cuda.compiler;
  if (compiler.path.empty()) return {};
  ArchList kept;
  ArchList rejected;
  Targets wanted;
  for (const Arch& arch : list) {
    (accepts(compiler, arch.capability, arch.suffix) ? kept : rejected).push_back(arch);
    wanted.emplace_back(arch.capability).suffix = arch.suffix;
  }
  if (rejected.empty()) return {};
  const Capability lowest = compiler.supported.front().capability;
  const OwnList& own = situation.precedence.cuda;
  const std::string subject =
      own.kind == OwnList::Kind::fixed ? own.given.variable : "the compiler's flags";
  const Finding finding = make_finding(
      rejected.front().capability < lowest ? Code::gpu_too_old : Code::compiler_too_old,
      format("{} rejects {} in {}; it supports {} to {}",
             {compiler_label(compiler), cmake_text(rejected), subject, lowest.version(),
              compiler.supported.back().capability.version()}),
      change_list_advice(situation, kept) + other_compiler_advice(situation.facts, wanted));
  return with_severity(finding, Severity::error);
}

std::string widening_advice(const Situation& situation, const ArchList& list,
                            const Targets& targets) {
  ArchList wider = list;
  for (const Target& target : distinct(targets)) {
    const std::optional<Arch> entry = best_entry(target, situation.compiler);
    if (entry && cover(list, {}, Target(target.arch)).outcome != Coverage::Outcome::real)
      merge(wider, *entry);
  }
  return change_list_advice(situation, wider);
}

std::string other_compiler_advice(const Facts& facts, const Targets& targets) {
  const Targets kinds = distinct(targets);
  for (const Compiler& other : facts.other_compilers) {
    const auto has_machine_code = [&other](const Target& target) {
      return best_entry(target, other).value_or(Arch()).real;
    };
    if (other.toolkit != facts.cuda.compiler.toolkit &&
        std::all_of(kinds.begin(), kinds.end(), has_machine_code))
      return format(" {} is installed: use -DCMAKE_CUDA_COMPILER={}",
                    {compiler_label(other), other.path});
  }
  return {};
}

std::string project_list_advice(const Request& request, const ArchList& better) {
  const Project& project = request.project;
  const std::string list =
      better.empty() ? "a list that the compiler supports" : format("\"{}\"", {cmake_text(better)});
  if (project.takes_one_architecture)
    return "This project builds for one architecture. Use a build folder for each GPU.";
  if (!project.variable.empty())
    return format(
        "The project follows its own variable {}. Change that, or take it back with -U{} so that "
        "GpuProbe chooses.",
        {project.variable, project.variable});
  if (request.variant.by_find_cuda && !names_architectures(request.variant.flags) &&
      !better.empty())
    return format(
        "The project uses FindCUDA, and names no architecture. Configure with "
        "-DCUDA_NVCC_FLAGS=\"{}\".",
        {join(nvcc_flags(better), ";")});
  if (names_architectures(request.variant.flags) || is_false(request.variant.cuda_list))
    return format(
        "The project passes the architectures as compiler flags, so change it there to {}, or set "
        "the project's own option for them.",
        {list});
  return format(
      "The project sets this list itself, so change it there to {}, or configure with "
      "-DGPUPROBE_FORCE=ON.",
      {list});
}

}  // namespace gpuprobe::build
