#include "binary/rules/code_fit.hpp"

#include <algorithm>
#include "binary/rules/source_fit.hpp"
#include "binary/rules/taken_code.hpp"

namespace gpuprobe::binary {
namespace {

using Place = FatBinary::Place;
using Sources = std::vector<const FatBinary*>;

bool has_only_suffixes(const FatBinary& source) {
  return std::all_of(source.objects.begin(), source.objects.end(),
                     [](const CodeObject& object) { return object.suffix != 0; });
}

bool is_general(const FatBinary& source) {
  return breadth_of(source) > 1 && !has_only_suffixes(source);
}

// The fat binaries of one vendor, by what they are to the verdict.
struct SortedSources {
  Sources registered;
  Sources embedded;
  Sources single_cubins;
  Sources nvidias_registered;
  Sources nvidias_embedded;

  SortedSources(const DeviceCode& code, Vendor vendor) {
    for (const FatBinary& source : code.fat_binaries) {
      if (source.place == Place::link_result || vendor_of(source.objects[0]) != vendor) continue;
      const bool nvidias = code.maker == Maker::nvidia || source.is_nvidias;
      (source.place == Place::bare ? single_cubins
       : is_registered(source)     ? nvidias ? nvidias_registered : registered
       : nvidias                   ? nvidias_embedded
                                   : embedded)
          .push_back(&source);
    }
  }
};

std::int64_t count_sources(const Sources& sources) {
  std::int64_t count = 0;
  for (const FatBinary* source : sources) count += source->count;
  return count;
}

// Source files with one kind of outcome, and the best outcome among them.
struct Share {
  std::int64_t count = 0;
  SourceFit best;

  void add(const SourceFit& fit, std::int64_t sources) {
    if (count == 0 || fit.coverage.outcome < best.coverage.outcome) best = fit;
    count += sources;
  }
};

class CodeFitter {
 public:
  CodeFitter(const DeviceCode& code, const Host& host)
      : code_(code), host_(host), sources_(code, host.arch.vendor()) {}

  [[nodiscard]] CodeFit fit() const {
    const CodeFit nvidias =
        fit_nvidias(sources_.nvidias_registered.empty() ? sources_.nvidias_embedded
                                                        : sources_.nvidias_registered);
    const CodeFit own = !sources_.registered.empty()
                            ? with_embedded_ptx(fit_own(sources_.registered))
                        : nvidias.total == 0 ? fit_own(sources_.embedded)
                                             : CodeFit();
    const CodeFit& worse =
        worse_verdict(own.verdict, nvidias.verdict) == own.verdict ? own : nvidias;
    const bool may_use_single_cubins = sources_.registered.empty() &&
                                       sources_.nvidias_registered.empty() &&
                                       !sources_.single_cubins.empty();
    return may_use_single_cubins && (worse.verdict == Verdict::fails || worse.total == 0)
               ? fit_own(sources_.single_cubins)
               : worse;
  }

 private:
  // NVIDIA's libraries pick kernels for each GPU. The sources with the widest list are their common
  // code, which decides. cuFFT has none, and embeds a fat binary for each kernel and GPU.
  [[nodiscard]] CodeFit fit_nvidias(const Sources& sources) const {
    std::size_t widest = 0;
    for (const FatBinary* source : sources)
      widest = std::max(widest, is_registered(*source) ? breadth_of(*source) : 0);
    Share common;
    std::int64_t served = 0;
    for (const FatBinary* source : sources) {
      const SourceFit fit = fit_source(code_, *source, host_);
      if (breadth_of(*source) >= widest) common.add(fit, source->count);
      if (surely_runs(verdict_of(fit.coverage))) served += source->count;
    }
    if (sources.empty()) return {};
    return {verdict_of(common.best.coverage), common.best.obstacle, common.best.coverage, served,
            count_sources(sources)};
  }

  [[nodiscard]] bool gap_is_meant(const FatBinary& source, const SourceFit& fit) const {
    if (fit.obstacle == Obstacle::single_cubins) return code_.maker != Maker::user;
    if (fit.coverage.outcome != Coverage::Outcome::no_image) return false;
    // The driver links all inputs of a device link or none, so one without code is never harmless.
    return code_.maker != Maker::user ||
           (source.place == Place::loaded && (source.declared || has_only_suffixes(source)));
  }

  [[nodiscard]] CodeFit fit_own(const Sources& sources) const {
    Share served;
    Share doubted;
    Share failed;
    Share left_out;
    Share general_failed;
    std::int64_t general = 0;
    bool needs_jit = false;
    for (const FatBinary* source : sources) {
      const SourceFit fit = fit_source(code_, *source, host_);
      const Verdict verdict = verdict_of(fit.coverage);
      (surely_runs(verdict)          ? served
       : gap_is_meant(*source, fit)  ? left_out
       : verdict == Verdict::unknown ? doubted
                                     : failed)
          .add(fit, source->count);
      needs_jit |= verdict == Verdict::jit;
      if (!is_general(*source) || source->declared) continue;
      general += source->count;
      if (verdict == Verdict::fails) general_failed.add(fit, source->count);
    }

    const auto result = [&](Verdict verdict, const Share& cause) {
      return CodeFit{verdict,      cause.best.obstacle,    cause.best.coverage,
                     served.count, count_sources(sources), left_out.count};
    };
    // A published library may hold a few sources for GPUs that it does not support. PyTorch has 1
    // in 30.
    if (code_.maker != Maker::user && general_failed.count * 10 > general * 9)
      return result(Verdict::fails, general_failed);
    if (served.count > 0 && failed.count > 0) return result(Verdict::partial, failed);
    if (doubted.count > 0) return result(Verdict::unknown, doubted);
    if (failed.count > 0) {
      CodeFit fails = result(Verdict::fails, failed);
      // A device link that the build left this GPU out of fails alone, and harms no other file.
      if (failed.best.coverage.outcome == Coverage::Outcome::no_image &&
          intent_of(sources) == CodeFit::Intent::in_build)
        fails.intent = CodeFit::Intent::in_build;
      return fails;
    }
    if (served.count > 0) return result(needs_jit ? Verdict::jit : Verdict::runs, served);
    if (left_out.count == 0) return {};
    if (works_without_its_groups(sources))
      return result(Verdict::runs, {0, {{Coverage::Outcome::real, {}}}});
    CodeFit nothing = result(verdict_of(left_out.best.coverage), left_out);
    nothing.intent = intent_of(sources);
    return nothing;
  }

  [[nodiscard]] bool is_in_build(const FatBinary& source) const {
    if (!source.declared) return false;
    const std::string& build = source.declared->build;
    if (host_.arch.is_nvidia())
      return may_run(cover(parse_cmake_list(build), {toolkit_of(source), {}}, host_));
    const Strings names = split(build, ";");
    return std::any_of(names.begin(), names.end(), [this](const std::string& name) {
      return until(name, ":") == until(host_.arch.text(), ":");
    });
  }

  // A file whose only kernels are in groups chooses among them itself, on the GPUs of its build.
  [[nodiscard]] bool works_without_its_groups(const Sources& sources) const {
    return std::any_of(sources.begin(), sources.end(), [this](const FatBinary* source) {
      return is_in_build(*source) && source->declared->is_group;
    });
  }

  [[nodiscard]] CodeFit::Intent intent_of(const Sources& sources) const {
    CodeFit::Intent weakest = CodeFit::Intent::in_build;
    for (const FatBinary* source : sources) {
      if (is_in_build(*source)) continue;
      weakest = std::min(weakest, source->declared || has_only_suffixes(*source)
                                      ? CodeFit::Intent::for_other_gpus
                                      : CodeFit::Intent::none);
    }
    return weakest;
  }

  // Code that a program loads by itself may be meant for other GPUs, so its absence says nothing.
  // But where its PTX is all that fits, the driver has to compile that.
  [[nodiscard]] CodeFit with_embedded_ptx(const CodeFit& registered) const {
    if (!surely_runs(registered.verdict)) return registered;
    CodeFit fit = registered;
    Share blocked;
    for (const FatBinary* source : sources_.embedded) {
      const SourceFit own = fit_source(code_, *source, host_);
      const Coverage::Outcome outcome = own.coverage.outcome;
      if (outcome == Coverage::Outcome::jit) fit.verdict = Verdict::jit;
      if (outcome >= Coverage::Outcome::ptx_too_new && outcome <= Coverage::Outcome::jit_disabled)
        blocked.add(own, source->count);
    }
    if (blocked.count == 0) return fit;
    return {blocked.count >= fit.served ? Verdict::fails : Verdict::partial,
            Obstacle::coverage,
            blocked.best.coverage,
            fit.served,
            fit.total + blocked.count,
            fit.left_out};
  }

  const DeviceCode& code_;
  const Host& host_;
  SortedSources sources_;
};

}  // namespace

CodeFit fit_code(const DeviceCode& code, const Host& host) {
  if (!code.damage.empty()) return {Verdict::unknown, Obstacle::damage, {}};
  if (has_gpu_code(code) && !has_code_for(code, host.arch.vendor()))
    return {Verdict::fails, Obstacle::other_vendor, {}};
  return CodeFitter(code, host).fit();
}

std::int64_t count_general_sources(const DeviceCode& code, Vendor vendor) {
  const SortedSources sorted(code, vendor);
  std::int64_t count = 0;
  for (const FatBinary* source : code.maker == Maker::nvidia ? sorted.nvidias_registered
                                 : sorted.registered.empty() ? sorted.embedded
                                                             : sorted.registered)
    count += is_general(*source) ? source->count : 0;
  return count;
}

}  // namespace gpuprobe::binary
