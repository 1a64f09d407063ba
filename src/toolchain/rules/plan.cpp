#include "toolchain/rules/plan.hpp"

#include <algorithm>

#include "gpu/rules/coverage.hpp"
#include "gpu/rules/coverage_findings.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::toolchain {
namespace {

using Form = Target::Form;

bool spelled_exactly(const Target& target) {
  return target.suffix || target.form == Form::real_only || target.form == Form::ptx_only;
}

// Best first. A family's code serves more GPUs.
string_view wanted_suffixes(const Target& target, Specialize specialize) {
  if (target.suffixing == Target::Suffixing::never) return "";
  if (target.suffixing == Target::Suffixing::needed)
    return specialize == Specialize::arch ? "af" : "fa";
  return specialize == Specialize::arch ? "a" : specialize == Specialize::family ? "f" : "";
}

// PTX for a Tegra would do, but that of a discrete GPU is what NVIDIA tests on later ones.
std::optional<Arch> ptx_route(Capability gpu, const Compiler& compiler) {
  std::optional<Arch> route;
  for (const Arch& arch : compiler.supported) {
    if (!arch.suffix && is_discrete(arch.capability) && ptx_fits(arch, gpu))
      route = ptx_code(arch.capability);
  }
  return route;
}

std::optional<Arch> real_route(Capability gpu, const Compiler& compiler) {
  std::optional<Arch> route;
  Fit best = Fit::unconfirmed;
  for (const Arch& arch : compiler.supported) {
    const Fit fit = arch.suffix ? Fit::no : real_fit(arch, gpu, compiler.toolkit);
    if (fit < best) continue;
    best = fit;
    route = machine_code(arch.capability);
  }
  return route;
}

std::string toolkit_advice(const Compiler& compiler, Capability capability, char suffix) {
  const Architecture* known = find_architecture(capability);
  if (!known)
    return format("A newer {}toolkit may give native code.",
                  {compiler.is_clang ? "clang and " : ""});
  if (known->last_toolkit && capability < compiler.supported.front().capability)
    return format("CUDA {} is the last toolkit that supports {}.",
                  {known->last_toolkit, capability.version()});
  const Version floor = suffix == 'f' ? Version{12, 9} : suffix == 'a' ? Version{12, 0} : Version();
  const Version first = std::max(floor, known->first_toolkit);
  if (compiler.is_clang && compiler.toolkit >= first)
    return "The toolkit knows it, but this clang does not. Use a newer clang, or the toolkit's "
           "nvcc.";
  return format("Toolkit {} or newer gives native code{}.",
                {first, compiler.is_clang ? ", with a clang that knows it" : ""});
}

// Whether the compiler serves any other GPU of the same machine or generation.
bool has_served_sibling(const Target& target, const Targets& targets, const Compiler& compiler) {
  for (const Target& other : targets) {
    if (other.optional && (other.name == target.name || target.name.empty()) &&
        best_entry(other, compiler))
      return true;
  }
  return false;
}

// The first profile none of whose GPUs can be served, which would have nothing to run on.
const Target* stranded_machine(const Targets& targets, const Compiler& compiler) {
  const Capability lowest = compiler.supported.front().capability;
  for (std::size_t first = 0, end = 0; first < targets.size(); first = end) {
    const std::string& machine = targets[first].machine;
    bool served = machine.empty() || machine == this_machine;
    for (; end < targets.size() && targets[end].machine == machine; ++end)
      served |= targets[end].arch.capability() >= lowest;
    if (!served) return &targets[first];
  }
  return nullptr;
}

void report_unserved(Findings& findings, const Targets& targets, const Compiler& compiler,
                     Severity severity) {
  const Capability lowest = compiler.supported.front().capability;
  Strings too_old;
  Capability oldest = lowest;
  for (const Target& target : targets) {
    const Capability gpu = target.arch.capability();
    oldest = std::min(oldest, gpu);
    if (gpu < lowest) {
      append_once(too_old, gpu_label(target));
      continue;
    }
    add(findings, severity, Code::compiler_too_old,
        format("{} does not know the architecture {}",
               {compiler_label(compiler), arch_name({gpu, target.suffix})}),
        toolkit_advice(compiler, gpu, target.suffix));
  }
  if (too_old.empty()) return;
  add(findings, severity, Code::gpu_too_old,
      format("{} cannot build for {}: it supports {} and newer",
             {compiler_label(compiler), list_text(too_old, 4), lowest.version()}),
      toolkit_advice(compiler, oldest, 0));
}

// nvcc refuses machine code for both 100 and 100f. The family's runs wherever the other would.
void drop_family_twins(ArchList& list) {
  ArchList kept;
  for (Arch arch : list) {
    for (const Arch& other : list) {
      if (!arch.suffix && other.suffix == 'f' && other.real && other.capability == arch.capability)
        arch.real = false;
    }
    if (arch.real || arch.ptx) merge(kept, arch);
  }
  list = kept;
}

void add_forward_ptx(ArchList& list, const Targets& targets) {
  const Capability newest = list.back().capability;
  // The plain entry comes before its suffixed ones, and reaches further.
  std::size_t first = list.size();
  for (; first > 0 && list[first - 1].capability == newest; --first) {
    if (list[first - 1].ptx) return;
  }
  bool declined = false;
  bool wanted = false;
  for (const Target& target : targets) {
    if (target.arch.capability() != newest) continue;
    declined |= target.form == Form::real_only;
    wanted |= target.form != Form::real_only;
  }
  list[first].ptx = wanted || !declined;
}

// When the newest entry is a Jetson's, its PTX may already reach the GPUs that an older one is for.
void drop_spare_ptx(ArchList& list, const Targets& targets, const Compiler& compiler) {
  const Arch newest = list.back();
  if (list.size() < 2 || newest.suffix || !newest.ptx || list[list.size() - 2].real) return;
  for (const Target& target : targets) {
    const bool has_own_code =
        accepts(compiler, target.arch.capability()) && target.form != Form::ptx_only;
    if (target.arch.capability() < newest.capability && !has_own_code &&
        target.arch.capability() >= list[list.size() - 2].capability)
      return;
  }
  list.pop_back();
  list.back() = newest;
}

std::string entry_reason(const Arch& arch, const Targets& targets, const Compiler& compiler,
                         Specialize specialize) {
  Strings real;
  Strings jit;
  for (const Target& target : targets) {
    const Arch entry = best_entry(target, compiler, specialize).value();
    const bool own =
        entry.capability == arch.capability &&
        (entry.suffix == arch.suffix || (!entry.suffix && entry.real && arch.suffix == 'f'));
    if (own) append_once(entry.real && arch.real ? real : jit, gpu_label(target));
  }
  Strings parts;
  if (!real.empty()) parts.push_back(format("machine code for {}", {join(real, ", ")}));
  if (!jit.empty()) parts.push_back(format("PTX for {}", {join(jit, ", ")}));
  if (jit.empty() && arch.ptx) parts.push_back(arch.suffix ? "its PTX" : "PTX for later GPUs");
  return join(parts, "; ");
}

}  // namespace

std::optional<Arch> best_entry(const Target& target, const Compiler& compiler,
                               Specialize specialize) {
  const Capability gpu = target.arch.capability();
  std::optional<Arch> entry;
  if (!spelled_exactly(target)) {
    entry = real_route(gpu, compiler);
    if (!entry) return ptx_route(gpu, compiler);
  } else if (accepts(compiler, gpu, target.suffix)) {
    entry = Arch{gpu, target.suffix, target.form != Form::ptx_only};
  } else {
    return {};
  }
  entry->ptx = target.form == Form::ptx_only || target.form == Form::with_ptx;
  for (const char suffix : wanted_suffixes(target, specialize)) {
    if (!entry->suffix && accepts(compiler, entry->capability, suffix) &&
        real_fit({entry->capability, suffix}, gpu, compiler.toolkit) != Fit::no)
      entry->suffix = suffix;
  }
  return entry;
}

Plan plan_architectures(const Targets& targets, const Compiler& compiler, Specialize specialize) {
  Plan plan;
  if (const Target* stranded = stranded_machine(targets, compiler)) {
    report_unserved(plan.findings, {*stranded}, compiler, Severity::error);
  }
  const Targets kinds = distinct(targets);
  Targets served;
  Targets left_out;
  Targets refused;
  for (const Target& target : kinds) {
    const std::optional<Arch> found = best_entry(target, compiler, specialize);
    if (!found) {
      const bool spared = !target.machine.empty() ||
                          (target.optional && has_served_sibling(target, kinds, compiler));
      (spared ? left_out : refused).push_back(target);
      continue;
    }
    const Arch& entry = *found;
    served.push_back(target);
    merge(plan.list, entry);
    if (entry.real && real_fit(entry, target.arch.capability(), compiler.toolkit) != Fit::yes) {
      const std::optional<Arch> ptx = ptx_route(target.arch.capability(), compiler);
      if (ptx && target.suffixing != Target::Suffixing::needed) merge(plan.list, *ptx);
    } else if (!entry.real && target.form != Form::ptx_only) {
      add(plan.findings, Code::compiler_too_old,
          format(
              "{} has no machine code for {}; the driver will JIT-compile {} at each first start",
              {compiler_label(compiler), gpu_label(target), cmake_text(entry)}),
          toolkit_advice(compiler, target.arch.capability(), 0));
    }
  }
  report_unserved(plan.findings, refused, compiler, Severity::error);
  report_unserved(plan.findings, left_out, compiler, Severity::warning);
  if (plan.list.empty()) return plan;
  drop_family_twins(plan.list);
  add_forward_ptx(plan.list, served);
  drop_spare_ptx(plan.list, served, compiler);
  for (const Arch& arch : plan.list)
    plan.reasons.push_back(entry_reason(arch, served, compiler, specialize));
  check_list(plan.findings, plan.list, served, compiler, "the build",
             "Use a toolkit that has machine code for this GPU.");
  return plan;
}

bool blames_the_compiler(const Finding& finding) {
  return has_code(finding, Code::compiler_too_old) || has_code(finding, Code::gpu_too_old);
}

void check_list(Findings& findings, const ArchList& list, const Targets& targets,
                const Compiler& compiler, string_view subject, string_view advice) {
  Findings found;
  Strings without_code;
  for (const Target& target : distinct(targets)) {
    if (driver_is_too_old(target.driver, compiler.toolkit))
      add(found, explain_old_driver(compiler_label(compiler), compiler.toolkit, target));
    const Coverage coverage = cover(list, provenance_of(compiler.toolkit), target);
    if (coverage.outcome == Coverage::Outcome::no_image) {
      append_once(without_code, gpu_label(target));
    } else if (coverage.outcome != Coverage::Outcome::driver_too_old) {
      add(found, explain(coverage, target, subject, cmake_text(list), advice));
    }
  }
  if (!without_code.empty()) {
    add(found, Code::no_kernel_image,
        format("{} ({}) has no code for {}",
               {subject, cmake_text(list), list_text(without_code, 4)}),
        advice);
  }
  add_all(findings, found, Severity::warning);
}

}  // namespace gpuprobe::toolchain
