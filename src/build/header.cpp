#include "build/header.hpp"

#include <algorithm>

#include "build/rules/decide.hpp"
#include "build/rules/features.hpp"
#include "build/rules/kernel_groups.hpp"
#include "gpu/rules/coverage.hpp"
#include "gpu/rules/requirements.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/library_kinds.hpp"
#include "machine/cpu_features.hpp"

namespace gpuprobe::build {
namespace {

// One block of the header: its macros, and the same again as C++ constants.
class HeaderSections {
 public:
  void flag(string_view name, bool value) { define(name, "bool", value ? "1" : "0"); }
  void number(string_view name, std::int64_t value) {
    define(name, value > INT32_MAX ? "long long" : "int", std::to_string(value));
  }
  void text(string_view name, string_view value) {
    define(name, "const char*", format("\"{}\"", {value}));
  }

  /// A macro with a parameter, which has no constant.
  void function(string_view name, string_view parameter, string_view body) {
    block_ += format("#define GPUPROBE_{}({}) {}\n", {upper(name), parameter, body});
  }

  void end_block(const char* placeholder) {
    fill(placeholder, trim(block_));
    block_.clear();
  }

  void fill(const char* placeholder, string_view value) {
    const std::string mark = format("@{}@", {placeholder});
    const std::size_t at = content.find(mark);
    if (at != std::string::npos) content.replace(at, mark.size(), value);
  }

  std::string content;  ///< The template, as far as it is filled in.
  std::string constants;

 private:
  void define(string_view name, const char* type, string_view value) {
    block_ += format("#define GPUPROBE_{} {}\n", {upper(name), value});
    constants += format("constexpr {} {} = GPUPROBE_{};\n", {type, lower(name), upper(name)});
  }

  std::string block_;
};

void lower_to(std::int64_t& least, std::int64_t value) {
  if (least < 0 || value < least) least = value;
}

// The targets that the list serves; without any, the GPUs that it names.
Targets header_targets(const CudaChoice& cuda) {
  Targets served =
      cuda.compiled.empty() ? cuda.targets : covered_targets(cuda.compiled, cuda.targets);
  if (!served.empty()) return served;
  for (const Arch& arch : cuda.compiled) served.emplace_back(arch.capability);
  return served;
}

Targets header_targets(const HipChoice& hip) {
  Targets targets = hip.targets;
  for (const Gfx& gfx : hip.list) {
    const auto is_its_gpu = [&gfx](const Target& target) {
      return gfx_fit(gfx, target.arch.gfx()) != Fit::no;
    };
    if (std::none_of(hip.targets.begin(), hip.targets.end(), is_its_gpu)) targets.emplace_back(gfx);
  }
  return targets;
}

void define_software(HeaderSections& header, const Configuration& configuration) {
  const Version& toolkit = configuration.facts.cuda.compiler.toolkit;
  const bool has_cuda = configuration.answer.cuda_works;
  header.flag("has_cuda", has_cuda);
  header.number("cuda_version", has_cuda ? toolkit.major * 1000 + toolkit.minor * 10 : 0);
  header.flag("has_hip", configuration.answer.hip_works);
  header.flag("has_directml", configuration.request.has_directml);
  for (const LibraryKind& kind : library_kinds) {
    const Library& library = configuration.facts.libraries.found.*kind.member;
    const Version version =
        can_build_with(library) && library.version ? library.version : Version{0, 0, 0};
    header.flag(format("has_{}", {kind.key}), can_build_with(library));
    header.number(format("{}_version_major", {kind.key}), version.major);
    header.number(format("{}_version_minor", {kind.key}), version.minor);
    header.number(format("{}_version_patch", {kind.key}), std::max(version.patch, 0));
  }
  header.end_block("SOFTWARE");
}

ArchList header_list(const Answer& answer, const Targets& targets) {
  // Code is compiled for the list's entries, whichever GPU then runs it.
  ArchList list = answer.cuda.compiled;
  // A list of the user's that we cannot read, such as OFF, promises nothing.
  if (list.empty() && answer.cuda.source != Choice::Source::own_list) {
    for (const Target& target : targets) merge(list, machine_code(target.arch.capability()));
  }
  return list;
}

void define_architectures(HeaderSections& header, const Answer& answer, const ArchList& list) {
  const int lowest = list.empty() ? 0 : list.front().capability.number();
  header.flag("has_gpu", answer.device_count > 0);
  header.number("device_count", answer.device_count);
  header.text("cuda_architectures", cmake_text(answer.cuda.compiled));
  header.text("hip_architectures", cmake_text(answer.hip.list));
  header.number("min_compute_capability", lowest);
  header.number("max_compute_capability", list.empty() ? 0 : list.back().capability.number());
  header.end_block("GPUS");
}

// A 7.5 that names no chip includes the GTX 16 cards, which have no tensor cores.
bool stands_for_any_turing(const Target& gpu, const CudaChoice& cuda) {
  return gpu.arch == GpuArch(sm(75)) &&
         (cuda.portable || gpu.optional || (gpu.name.empty() && !gpu.pci_device_id));
}

// `gpus` are of both vendors, and `list` is CUDA's.
void define_features(HeaderSections& header, const ArchList& list, const Targets& gpus,
                     bool all_known, const Configuration& configuration) {
  const Compiler& compiler = configuration.facts.cuda.compiler;
  const bool has_any_turing = std::any_of(gpus.begin(), gpus.end(), [&](const Target& gpu) {
    return stands_for_any_turing(gpu, configuration.answer.cuda);
  });
  for (const GpuFeature& feature : gpu_features) {
    bool all = all_known && !gpus.empty();
    for (const Arch& entry : list) all &= compiles_for(entry, feature, compiler);
    // The table may not know a later GPU, but whatever runs an entry has its features. Only tensor
    // cores can be missing.
    for (const Target& gpu : gpus)
      all &= gpu_has(gpu, feature) || (gpu.arch.is_nvidia() && !has_feature(gpu.arch, feature));
    all &= !has_any_turing || string_view(feature.name) != "tensor_cores";
    header.flag(format("all_have_{}", {feature.name}), all);
  }
  header.end_block("FEATURES");
}

void define_groups(HeaderSections& header, const std::vector<NamedGroup>& groups) {
  for (const NamedGroup& group : groups) {
    header.flag("kernels_" + group.name, !group.list.empty());
    header.function(format("kernels_{}_run_on", {group.name}), "cc", run_on_condition(group));
  }
  header.end_block("KERNELS");
}

void define_limits(HeaderSections& header, const Targets& targets) {
  std::int64_t per_block = -1;
  std::int64_t optin = -1;
  std::int64_t memory = -1;
  std::int64_t warp = -1;
  for (const Target& target : targets) {
    lower_to(per_block, shared_memory_per_block(target.arch));
    lower_to(optin, shared_memory_of(target));
    lower_to(memory, target.memory.value_or(0));
    const std::int64_t own =
        target.warp_size.value_or(starts_with(target.arch.text(), "gfx9") ? 64 : 32);
    warp = warp < 0 || warp == own ? own : 0;
  }
  const bool any = !targets.empty();
  header.number("warp_size", any ? warp : 0);
  header.number("max_threads_per_block", any ? 1024 : 0);
  header.number("shared_memory_per_block", any ? per_block : 0);
  header.number("shared_memory_per_block_optin", any ? optin : 0);
  header.number("min_memory_mib", any ? memory >> 20 : 0);
  header.end_block("LIMITS");
}

void define_cpu(HeaderSections& header, const Configuration& configuration) {
  const bool wanted = configuration.request.wants_cpu_features;
  header.flag("has_cpu_features", wanted);
  if (wanted) {
    const TargetSet& named = configuration.answer.named;
    const bool local = named.profiles == 0 && !configuration.request.platform.cross;
    const Strings& present = local ? configuration.facts.cpu_features : named.cpu_features;
    for (const CpuFeature& feature : cpu_features)
      header.flag(format("cpu_has_{}", {feature.name}), includes(present, feature.name));
  }
  header.end_block("CPU");
}

}  // namespace

std::string config_header(string_view header_template, const Configuration& configuration) {
  const Answer& answer = configuration.answer;
  const bool nvidia = counts_nvidia(configuration.request, answer);
  const ArchList list = header_list(answer, header_targets(answer.cuda));
  Targets targets = nvidia ? header_targets(answer.cuda) : Targets();
  if (counts_amd(answer)) append_all(targets, header_targets(answer.hip));
  HeaderSections header;
  header.content = header_template;
  define_software(header, configuration);
  define_architectures(header, answer, list);
  const bool unread_list = nvidia && list.empty() && answer.cuda.source == Choice::Source::own_list;
  define_features(header, nvidia ? list : ArchList(), targets, !unread_list, configuration);
  define_groups(header, configuration.request.variant.groups);
  define_limits(header, targets);
  define_cpu(header, configuration);
  header.fill("BUILD", build_text(build_of(configuration.request, configuration.facts, answer)));
  header.fill("CONSTANTS", trim(header.constants));
  return header.content;
}

}  // namespace gpuprobe::build
