#include "binary/rules/assessment.hpp"

#include <algorithm>
#include "binary/rules/code_fit.hpp"
#include "binary/rules/occasion.hpp"
#include "binary/rules/reach.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::binary {
namespace {

using Role = Part::Role;

struct PartFit {
  const Part* part;
  const CodeFile* file;
  CodeFit fit;
};

CodeFit fit_file(const CodeFile& file, const Host& host) {
  const DeviceCode& code = file.code;
  if (is_for_other_processor(code, host)) return {Verdict::fails, Obstacle::other_processor, {}};
  if (code.damage.empty() && driver_is_too_old(host.driver, code.linked_toolkit))
    return {Verdict::fails,
            Obstacle::coverage,
            {Coverage::Outcome::driver_too_old, {code.linked_toolkit.major, 0}}};
  const CodeFit fit = fit_code(code, host);
  if (fit.verdict != Verdict::fails && !library_without_gpu(code, host).empty())
    return {Verdict::fails, Obstacle::library_dropped_gpu, {}};
  return fit;
}

// Of files that are alternatives, the one that fits best is loaded.
PartFit fit_part(const Part& part, const Host& host) {
  const auto is_better = [](const CodeFit& a, const CodeFit& b) {
    if (a.verdict != b.verdict) return worse_verdict(a.verdict, b.verdict) == b.verdict;
    return std::pair(a.obstacle, a.coverage.outcome) < std::pair(b.obstacle, b.coverage.outcome);
  };
  PartFit best{&part, part.files[0], fit_file(*part.files[0], host)};
  for (std::size_t i = 1; i < part.files.size(); ++i) {
    const CodeFit fit = fit_file(*part.files[i], host);
    if (is_better(fit, best.fit)) best = {&part, part.files[i], fit};
  }
  return best;
}

Cause cause_of(const Fault& fault, bool is_here) {
  Cause cause{fault.only_here && !is_here ? Effect::doubt : fault.effect, Obstacle::fault};
  cause.fault = &fault;
  return cause;
}

template <class List>
bool has_alike(const List& gpus, const Host& host) {
  return std::any_of(gpus.begin(), gpus.end(),
                     [&host](const auto& other) { return treated_alike(other, host); });
}

Assessment concluded(Assessment assessment) {
  for (const Cause& cause : assessment.causes)
    assessment.verdict = worse_verdict(assessment.verdict, verdict_of(cause.effect));
  return assessment;
}

class Assessor {
 public:
  Assessor(const Software& software, const Host& host) : software_(software), host_(host) {
    for (const Part& part : software.parts) {
      const CodeFit& fit = fits_.emplace_back(fit_part(part, host)).fit;
      const bool may_work = fit.verdict != Verdict::fails && fit.verdict != Verdict::no_gpu_code;
      anything_works_ |= may_work;
      if (part.role == Role::optional) continue;
      has_core_ = true;
      core_works_ |= may_work;
      core_has_vendor_ |= has_code_for(fits_.back().file->code, host.arch.vendor());
      has_host_program_ |= part.role == Role::core && fit.verdict == Verdict::no_gpu_code;
    }
  }

  Assessment run() {
    const bool compiles = has_alike(software_.compiles_for, host_);
    if (compiles) result_.verdict = Verdict::runs;
    for (const Fault& fault : software_.faults) {
      if (fault.hosts.empty())
        result_.causes.push_back(
            cause_of(fault, has_these_files(host_) && !host_.library_path_may_change));
    }
    if (compiles || has_code_for(software_, host_.arch.vendor())) {
      if (const std::optional<Cause> gap = driver_gap(host_)) result_.causes.push_back(*gap);
    }
    // Where a package's core fails, the rest of it and what builds on it need no mention.
    for (std::size_t i = 0; i < fits_.size() && !a_packages_core_fails(); ++i) count(fits_[i]);
    const bool core_fails = a_packages_core_fails();
    for (const Fault& fault : software_.faults) {
      if (!core_fails && has_alike(fault.hosts, host_))
        result_.causes.push_back(cause_of(fault, true));
    }
    const bool needs_gpu = std::any_of(fits_.begin(), fits_.end(), [](const PartFit& part) {
      return matters_to_gpus(part.file->code);
    });
    if (host_.fault && (needs_gpu || compiles))
      result_.causes.push_back({Effect::doubt, Obstacle::broken_machine});
    return concluded(result_);
  }

 private:
  [[nodiscard]] bool a_packages_core_fails() const {
    const Cause* last = result_.causes.empty() ? nullptr : &result_.causes.back();
    return last && last->effect == Effect::fails && last->part && !last->part->package.empty();
  }

  void count(const PartFit& part) {
    const CodeFit& fit = part.fit;
    // What NVIDIA's optional libraries lack is meant, and needs no mention.
    if (part.part->role == Role::optional && part.file->code.maker == Maker::nvidia && has_core_)
      return;
    result_.served += fit.served;
    result_.total += fit.total;
    const Cause cause{Effect::meant, fit.obstacle, fit.coverage, part.part,
                      part.file,     fit.served,   fit.total};
    if (surely_runs(fit.verdict)) {
      result_.verdict = worse_verdict(result_.verdict, fit.verdict);
      if (fit.left_out > 0) add_cause(cause, Effect::meant);
    } else if (fit.verdict != Verdict::no_gpu_code) {
      add_cause(cause, effect_of(part));
    }
    if (surely_runs(fit.verdict) && has_alike(part.file->unjudged_on, host_)) {
      Cause unjudged = cause;
      unjudged.obstacle = Obstacle::unjudged_kernels;
      add_cause(unjudged, Effect::doubt);
    }
    for (const KernelsOnGpu& kernels : part.file->kernels) {
      if (fit.verdict == Verdict::fails || !treated_alike(kernels.gpu, host_)) continue;
      Cause hollow = cause;
      hollow.obstacle = Obstacle::hollow_kernels;
      hollow.kernels = &kernels;
      add_cause(hollow, kernels.any_works || is_beside_other_kernels(part) ? Effect::hollow
                                                                           : Effect::fails);
      break;
    }
  }

  void add_cause(Cause cause, Effect effect) {
    // What has been seen outweighs what the files suggest, but it was only one kernel.
    if (cause.part->is_seen_at_work && effect == Effect::doubt) {
      result_.verdict = worse_verdict(result_.verdict, Verdict::runs);
      return;
    }
    cause.effect =
        cause.part->is_seen_at_work && effect == Effect::fails ? Effect::partial : effect;
    if (effect != Effect::meant || cause.file->code.maker != Maker::nvidia)
      result_.causes.push_back(cause);
  }

  [[nodiscard]] bool is_beside_other_kernels(const PartFit& part) const {
    return part.part->role != Role::core &&
           std::any_of(fits_.begin(), fits_.end(), [&part](const PartFit& other) {
             return &other != &part && other.fit.served > 0 &&
                    other.file->code.maker != Maker::nvidia;
           });
  }

  // For a part that does not surely run.
  [[nodiscard]] Effect effect_of(const PartFit& part) const {
    const CodeFit& fit = part.fit;
    const Role role = part.part->role;
    if (fit.obstacle == Obstacle::damage) return Effect::unread;
    if (role == Role::optional) return effect_of_optional(part);
    // Software for both vendors has files for each, so the other vendor's do not count.
    if (fit.obstacle == Obstacle::other_vendor)
      return core_has_vendor_ ? Effect::meant : Effect::fails;
    if (fit.verdict != Verdict::fails)
      return fit.verdict == Verdict::partial ? Effect::partial : Effect::doubt;
    if (role == Role::core) return Effect::fails;
    // A program without kernels of its own may still be built to do without a library of its
    // project's.
    const bool is_declared = fit.intent == CodeFit::Intent::in_build && has_host_program_;
    return is_declared || (fit.intent != CodeFit::Intent::none && core_works_) ? Effect::meant
                                                                               : Effect::fails;
  }

  [[nodiscard]] Effect effect_of_optional(const PartFit& part) const {
    const Coverage::Outcome outcome = part.fit.coverage.outcome;
    if (outcome == Coverage::Outcome::compression) return Effect::doubt;
    const bool is_for_this_gpu =
        outcome >= Coverage::Outcome::driver_too_old && outcome != Coverage::Outcome::no_image;
    // A package of optional modules alone may work without any of them, or may not.
    return is_for_this_gpu || part.fit.verdict == Verdict::partial ||
                   (!has_core_ && !anything_works_)
               ? Effect::partial
               : Effect::meant;
  }

  const Software& software_;
  const Host& host_;
  std::vector<PartFit> fits_;
  bool anything_works_ = false;
  // These are about the parts that are not optional.
  bool has_core_ = false;
  bool core_works_ = false;
  bool core_has_vendor_ = false;
  bool has_host_program_ = false;
  Assessment result_;
};

}  // namespace

Assessment assess(const Software& software, const Host& host) {
  return Assessor(software, host).run();
}

std::vector<Assessment> assess(const Software& software, const Hosts& hosts) {
  std::vector<Assessment> assessments;
  assessments.reserve(hosts.size());
  for (const Host& host : hosts) assessments.push_back(assess(software, host));
  return assessments;
}

Assessment assess_without_gpu(const Software& software, const Driver& driver) {
  Assessment result;
  for (const Fault& fault : software.faults) result.causes.push_back(cause_of(fault, true));
  for (const Part& part : software.parts) {
    for (const CodeFile* file : part.files) {
      if (!file->code.damage.empty())
        result.causes.push_back({Effect::unread, Obstacle::damage, {}, &part, file});
    }
    const CodeFile* oldest = *std::min_element(
        part.files.begin(), part.files.end(), [](const CodeFile* a, const CodeFile* b) {
          return oldest_driver_for(a->code) < oldest_driver_for(b->code);
        });
    if (const Version needed = oldest_driver_for(oldest->code);
        part.role != Role::optional && driver_is_too_old(driver, needed))
      result.causes.push_back({Effect::fails,
                               Obstacle::coverage,
                               {Coverage::Outcome::driver_too_old, {needed.major, 0}},
                               &part,
                               oldest});
  }
  return concluded(result);
}

Assessment joined(const std::vector<Assessment>& assessments) {
  Assessment whole;
  for (const Assessment& each : assessments) {
    whole.verdict = worse_verdict(whole.verdict, each.verdict);
    whole.causes.insert(whole.causes.end(), each.causes.begin(), each.causes.end());
    whole.served += each.served;
    whole.total += each.total;
  }
  return whole;
}

std::optional<Cause> driver_gap(const Host& host) {
  const bool is_seen_at_work = host.machine == this_machine && !host.driver_is_supposed;
  if (!host.arch.is_nvidia() || !host.driver.cuda || is_seen_at_work) return {};
  const Capability gpu = host.arch.capability();
  const Architecture* known = find_architecture(gpu);
  if (!known && host.driver_is_supposed)
    return Cause{Effect::doubt, Obstacle::gpu_unknown_to_driver};
  if (!known || !is_discrete(gpu)) return {};
  if (const Version first = first_driver_cuda(*known); host.driver.cuda < first)
    return Cause{
        Effect::fails, Obstacle::driver_before_gpu, {Coverage::Outcome::driver_too_old, first}};
  if (driver_has_dropped(host.driver.version, gpu))
    return Cause{Effect::fails, Obstacle::driver_dropped_gpu};
  return {};
}

}  // namespace gpuprobe::binary
