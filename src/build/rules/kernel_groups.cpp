#include "build/rules/kernel_groups.hpp"

#include <algorithm>

#include "fleet/rules/target_words.hpp"
#include "gpu/rules/coverage.hpp"
#include "gpu/rules/requirements.hpp"

namespace gpuprobe::build {
namespace {

constexpr int beyond_every_gpu = 300;

bool runs_group(Capability gpu, const NamedGroup& group) {
  return surely_runs(verdict_of(cover(group.list, {}, Target(gpu)))) &&
         shortfall(group.needs, Target(gpu)).empty();
}

Targets read_written_for(const Strings& words, const Compiler& compiler) {
  TargetSet set;
  for (const std::string& word : words) {
    if (!add_target_word(set, word, compiler) || set.native || set.portable || !set.amd.empty())
      reject(Code::bad_input, format("WRITTEN_FOR cannot be \"{}\"", {word}),
             "Write it as in: WRITTEN_FOR 8.0 9.0a 12.0+PTX");
  }
  return set.nvidia;
}

std::string padded(const std::string& text, std::size_t width) {
  return text + std::string(width - std::min(width, text.size()), ' ');
}

}  // namespace

std::vector<Capability> meant_gpus(const CudaChoice& build) {
  ArchList gpus;
  if (build.source == Choice::Source::own_list) {
    for (const Arch& entry : build.compiled) merge(gpus, Arch{entry.capability});
  } else {
    for (const Target& target : build.targets) merge(gpus, Arch{target.arch.capability()});
    for (const Capability gpu : build.portable_gpus) merge(gpus, Arch{gpu});
  }
  std::vector<Capability> capabilities;
  for (const Arch& gpu : gpus) capabilities.push_back(gpu.capability);
  return capabilities;
}

ArchList list_written_for(const Strings& written_for, const std::vector<Capability>& gpus,
                          const Compiler& compiler) {
  ArchList offered;
  for (const Target& target : read_written_for(written_for, compiler)) {
    const bool ptx = target.form == Target::Form::with_ptx || target.form == Target::Form::ptx_only;
    // Where the compiler has dropped an architecture, its oldest one serves the GPUs that are left.
    Capability capability = target.arch.capability();
    const Capability oldest =
        compiler.supported.empty() ? capability : compiler.supported.front().capability;
    if (capability < oldest && (ptx || capability.major == oldest.major)) capability = oldest;
    if (accepts(compiler, capability, target.suffix))
      merge(offered, Arch{capability, target.suffix, target.form != Target::Form::ptx_only, ptx});
  }
  ArchList list;
  for (const Capability gpu : gpus) {
    const std::optional<Arch> entry = serving_entry(offered, gpu);
    if (!entry) continue;
    const bool real = entry->real && real_fit(*entry, gpu, {}) == Fit::yes;
    merge(list, Arch{entry->capability, entry->suffix, real, entry->ptx});
  }
  return list;
}

ArchList specialized_list(const ArchList& list, const std::vector<Capability>& gpus,
                          const Compiler& compiler) {
  ArchList specialized;
  for (const Capability gpu : gpus) {
    const std::optional<Arch> serving = serving_entry(list, gpu);
    if (!serving) continue;
    const bool has_own = serving->real && accepts(compiler, gpu, 'a');
    merge(specialized, has_own ? Arch{gpu, 'a', true, serving->ptx} : *serving);
  }
  return specialized;
}

std::string run_on_condition(const NamedGroup& group) {
  Strings ranges;
  for (int first = 0; first < beyond_every_gpu; ++first) {
    if (!runs_group(sm(first), group)) continue;
    int last = first;
    while (last + 1 < beyond_every_gpu && runs_group(sm(last + 1), group)) ++last;
    const char* pattern = last + 1 == beyond_every_gpu ? "(cc) >= {}"
                          : last == first              ? "(cc) == {}"
                                                       : "((cc) >= {} && (cc) <= {})";
    ranges.push_back(format(pattern, {first, last}));
    first = last;
  }
  // It names `cc` in any case, so that the caller's variable never counts as unused.
  return format("({})", {ranges.empty() ? "0 && (cc)" : join(ranges, " || ")});
}

Strings group_table(const std::vector<NamedGroup>& groups, const std::vector<Capability>& gpus) {
  constexpr std::size_t cell_width = 8;
  Strings rows{""};
  for (const NamedGroup& group : groups) rows.push_back(group.name);
  std::size_t width = 0;
  for (const std::string& row : rows) width = std::max(width, row.size() + 2);
  for (const Capability gpu : gpus) {
    rows[0] = padded(rows[0], width) + gpu.version().str();
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const std::optional<Arch> entry =
          runs_group(gpu, groups[i]) ? serving_entry(groups[i].list, gpu) : std::nullopt;
      const bool jit = verdict_of(cover(groups[i].list, {}, Target(gpu))) == Verdict::jit;
      rows[i + 1] =
          padded(rows[i + 1], width) + (entry ? arch_name(*entry) + (jit ? " JIT" : "") : "-");
    }
    width += cell_width;
  }
  return rows;
}

}  // namespace gpuprobe::build
