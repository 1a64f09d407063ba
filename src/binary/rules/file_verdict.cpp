#include "binary/rules/file_verdict.hpp"

#include <algorithm>

#include "binary/rules/device_link.hpp"
#include "binary/rules/taken_code.hpp"
#include "gpu/tables/amd.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::binary {
namespace {

using Place = FatBinary::Place;

Coverage cover_fat_binary(const FatBinary& fat_binary, const Target& target, const char*& doubt) {
  const Version toolkit = toolkit_of(fat_binary);
  Coverage best;
  const char* opaque = nullptr;
  for (const CodeObject& object : fat_binary.objects) {
    if (vendor_of(object) != target.arch.vendor()) continue;
    switch (object.kind) {
      case CodeObject::Kind::sass:
      case CodeObject::Kind::ptx:
      case CodeObject::Kind::tile:
      case CodeObject::Kind::amd: keep_better(best, cover_object(object, toolkit, target)); break;
      case CodeObject::Kind::lto:
        // The driver does not finish what a device link has left as LTO code.
        if (fat_binary.place != Place::link_input &&
            ptx_fits(entry_of(object), target.arch.capability()))
          opaque = "it has only LTO code, so its link decides what runs";
        break;
      case CodeObject::Kind::opaque_nvidia:
        opaque = fat_binary.place == Place::link_input
                     ? "some inputs of its device link are in other files"
                     : "its code is in a form that cannot be read";
        break;
      case CodeObject::Kind::opaque_amd:
        opaque = object.gfx.name == "split-hip"
                     ? "its code is in a separate ROCm package"
                     : "the architectures of its HIP code cannot be read";
        break;
    }
  }
  if (fat_binary.place == Place::unlinked && may_run(best)) {
    doubt = "its relocatable code needs a device link, which is not in this file";
    return {Coverage::Outcome::unconfirmed, {}};
  }
  if (fat_binary.place == Place::bare) {
    opaque = "it embeds single cubins, and chooses among them itself";
  } else if (opaque && driver_is_too_old(target.driver.cuda, toolkit)) {
    return {Coverage::Outcome::driver_too_old, {toolkit.major, 0}};
  }
  if (!opaque || may_run(best)) return best;
  doubt = opaque;
  return {Coverage::Outcome::unconfirmed, {}};
}

class Tally {
 public:
  Tally(const DeviceCode& code, const Target& target) : code_(code), target_(target) {}

  void count(Place place) {
    for (const FatBinary& fat_binary : code_.fat_binaries) {
      if (fat_binary.place == place) count(fat_binary);
    }
  }

  void count(const FatBinary& fat_binary) {
    if (vendor_of(fat_binary.objects[0]) != target_.arch.vendor() && has_own_vendor_) return;
    if (fat_binary.place == Place::link_input && links_.empty()) links_ = links_on(code_, target_);
    const Coverage coverage = fat_binary.place == Place::link_input
                                  ? cover_input(fat_binary, links_)
                                  : cover_fat_binary(fat_binary, target_, doubt_);
    const Verdict verdict = verdict_of(coverage);
    (verdict == Verdict::runs      ? runs_
     : verdict == Verdict::jit     ? jit_
     : verdict == Verdict::unknown ? unknown_
                                   : fails_) += fat_binary.count;
    if (verdict == Verdict::fails) keep_better(failure_, coverage);
    if (verdict == Verdict::unknown) keep_better(uncertainty_, coverage);
  }

  [[nodiscard]] bool offers_nothing() const { return runs_ + jit_ + unknown_ == 0; }

  [[nodiscard]] Judgement judgement() const {
    const std::int64_t served = runs_ + jit_;
    const std::int64_t total = served + unknown_ + fails_;
    if (served > 0 && fails_ > 0) return {Verdict::partial, served, total, failure_};
    if (unknown_ > 0) return {Verdict::unknown, served, total, uncertainty_, doubt_};
    if (fails_ > 0) return {Verdict::fails, served, total, failure_, nullptr, dropped_};
    return {jit_ > 0    ? Verdict::jit
            : runs_ > 0 ? Verdict::runs
                        : Verdict::no_gpu_code,
            served,
            total,
            {}};
  }

 private:
  // A file does not say which of several links took an input, so the answer must hold for each.
  Coverage cover_input(const FatBinary& input, const std::vector<DeviceLink>& links) {
    Coverage best;
    Coverage worst{Coverage::Outcome::real, {}};
    for (const DeviceLink& link : links) {
      const bool dropped = link.taken && !link_keeps(input, *link.taken);
      const Coverage coverage = dropped      ? Coverage()
                                : link.taken ? link.coverage
                                             : cover_fat_binary(input, target_, doubt_);
      dropped_ |= dropped;
      keep_better(best, coverage);
      if (coverage.outcome > worst.outcome) worst = coverage;
    }
    if (!may_run(best)) return best;
    if (may_run(worst)) return worst;
    doubt_ = "its device links are for different architectures, and one may have dropped code";
    return {Coverage::Outcome::unconfirmed, {}};
  }

  const DeviceCode& code_;
  const Target& target_;
  bool has_own_vendor_ = has_code_for(code_, target_.arch.vendor());
  std::vector<DeviceLink> links_;
  std::int64_t runs_ = 0;
  std::int64_t jit_ = 0;
  std::int64_t unknown_ = 0;
  std::int64_t fails_ = 0;
  Coverage failure_;
  Coverage uncertainty_;
  const char* doubt_ = nullptr;
  bool dropped_ = false;
};

bool is_judged_for(const FatBinary& fat_binary, const Target& target) {
  return fat_binary.place != Place::link_result &&
         vendor_of(fat_binary.objects[0]) == target.arch.vendor();
}

Judgement judge_fat_binary(const DeviceCode& code, const FatBinary& fat_binary,
                           const Target& target) {
  Tally tally(code, target);
  tally.count(fat_binary);
  return tally.judgement();
}

// The best verdict among the fat binaries that `counts`, with the numbers of `whole`.
template <class Predicate>
Judgement judge_by_best(const DeviceCode& code, const Target& target, const Judgement& whole,
                        Predicate counts) {
  std::optional<Judgement> best;
  for (const FatBinary& fat_binary : code.fat_binaries) {
    if (!is_judged_for(fat_binary, target) || !counts(fat_binary)) continue;
    const Judgement own = judge_fat_binary(code, fat_binary, target);
    if (!best || worse_verdict(own.verdict, best->verdict) != own.verdict) best = own;
  }
  Judgement judgement = best.value_or(whole);
  judgement.served = whole.served;
  judgement.total = whole.total;
  return judgement;
}

std::size_t major_versions_reached(const FatBinary& fat_binary) {
  std::set<int> majors;
  for (const CodeObject& object : fat_binary.objects) {
    if (object.kind == CodeObject::Kind::sass) majors.insert(entry_of(object).capability.major);
  }
  return vendor_of(fat_binary.objects[0]) == Vendor::amd ? fat_binary.objects.size()
                                                         : majors.size();
}

// A library that picks kernels for each GPU has one list for its common code, the trunk, beside
// narrower ones for its specialised kernels.
Judgement judge_by_trunk(const DeviceCode& code, const Target& target, const Judgement& whole) {
  const std::size_t widest = trunk_width(code, target.arch.vendor());
  return judge_by_best(code, target, whole, [widest](const FatBinary& fat_binary) {
    return is_registered(fat_binary) && major_versions_reached(fat_binary) == widest;
  });
}

// Code that a program loads by itself may be meant for other GPUs, so its absence says nothing. But
// where its PTX is all that fits, the driver has to compile that.
void count_embedded_ptx(Judgement& judgement, const DeviceCode& code, const Target& target) {
  std::int64_t blocked = 0;
  Coverage obstacle;
  for (const FatBinary& fat_binary : code.fat_binaries) {
    if (fat_binary.place != Place::embedded) continue;
    const Judgement own = judge_fat_binary(code, fat_binary, target);
    if (own.verdict == Verdict::jit) judgement.verdict = Verdict::jit;
    if (own.verdict == Verdict::fails &&
        (own.obstacle.outcome == Coverage::Outcome::ptx_too_new ||
         own.obstacle.outcome == Coverage::Outcome::jit_disabled)) {
      blocked += fat_binary.count;
      obstacle = own.obstacle;
    }
  }
  if (blocked > 0)
    judgement = {blocked >= judgement.served ? Verdict::fails : Verdict::partial, judgement.served,
                 judgement.total + blocked, obstacle};
}

Judgement judge_embedded_code(const DeviceCode& code, const Target& target) {
  Tally tally(code, target);
  tally.count(Place::embedded);
  if (tally.offers_nothing()) tally.count(Place::bare);
  const Judgement whole = tally.judgement();
  if (whole.verdict != Verdict::partial || code.maker != Maker::nvidia) return whole;
  // cuFFT has a fat binary for each kernel and GPU.
  return judge_by_best(code, target, whole, [](const FatBinary& fat_binary) {
    return fat_binary.place == Place::embedded;
  });
}

bool reaches(const DeviceCode& code, const Target& target, bool partly) {
  const Verdict verdict = verdict_from_file_alone(code, target);
  return partly ? verdict == Verdict::partial : surely_runs(verdict);
}

void add_generation(Strings& names, const DeviceCode& code, const char* generation, bool tegra,
                    bool partly) {
  Strings members;
  bool whole = true;
  for (const Architecture& known : architectures) {
    const Target target(known.capability);
    if (tegra ? !known.tegra : known.tegra || string_view(known.generation) != generation) continue;
    if (reaches(code, target, partly)) {
      members.push_back(target.arch.text());
    } else {
      whole = false;
    }
  }
  if (!members.empty())
    append_once(names, format(whole ? "{}" : "{} ({})", {generation, join(members, ", ")}));
}

}  // namespace

std::size_t trunk_width(const DeviceCode& code, Vendor vendor) {
  std::size_t widest = 0;
  for (const FatBinary& fat_binary : code.fat_binaries) {
    if (is_registered(fat_binary) && fat_binary.place != Place::link_result &&
        vendor_of(fat_binary.objects[0]) == vendor)
      widest = std::max(widest, major_versions_reached(fat_binary));
  }
  return widest;
}

Judgement judge_code(const DeviceCode& code, const Target& target) {
  Tally tally(code, target);
  for (const Place place : {Place::loaded, Place::link_input, Place::unlinked}) tally.count(place);
  Judgement judgement = tally.judgement();
  if (judgement.total == 0) {
    judgement = judge_embedded_code(code, target);
  } else {
    if (judgement.verdict == Verdict::partial && code.maker != Maker::user)
      judgement = judge_by_trunk(code, target, judgement);
    if (surely_runs(judgement.verdict)) count_embedded_ptx(judgement, code, target);
  }
  if (!code.damage.empty()) judgement.verdict = Verdict::unknown;
  return judgement;
}

Judgement excuse_suffixed_code(const Judgement& judgement, const DeviceCode& code,
                               const Target& target) {
  if (judgement.verdict != Verdict::partial || !target.arch.is_nvidia()) return judgement;
  for (const FatBinary& fat_binary : code.fat_binaries) {
    if (!is_judged_for(fat_binary, target) || !is_registered(fat_binary) ||
        judge_fat_binary(code, fat_binary, target).verdict != Verdict::fails)
      continue;
    // The driver links all inputs or none, so one without code is never harmless there.
    if (fat_binary.place != Place::loaded ||
        !std::all_of(fat_binary.objects.begin(), fat_binary.objects.end(),
                     [](const CodeObject& object) { return object.suffix != 0; }))
      return judgement;
  }
  Judgement by_trunk = judge_by_trunk(code, target, judgement);
  if (!surely_runs(by_trunk.verdict)) return judgement;
  count_embedded_ptx(by_trunk, code, target);
  return by_trunk;
}

Verdict verdict_from_file_alone(const DeviceCode& code, const Target& target) {
  return excuse_suffixed_code(judge_code(code, target), code, target).verdict;
}

Version oldest_driver_for(const DeviceCode& code) {
  const bool has_registered = has_registered_code(code.fat_binaries, Vendor::nvidia);
  Version cuda;
  for (const FatBinary& fat_binary : code.fat_binaries) {
    if (has_registered && !is_registered(fat_binary)) continue;
    if (const Version toolkit = toolkit_of(fat_binary))
      cuda = std::max(cuda, Version{toolkit.major, 0});
    cuda = std::max(cuda, first_cuda_reading(fat_binary.objects[0].packing));
  }
  return cuda;
}

Strings served_generations(const DeviceCode& code, bool partly) {
  Strings names;
  for (const Architecture& known : architectures) {
    if (known.generation[0]) add_generation(names, code, known.generation, false, partly);
  }
  add_generation(names, code, "Jetson", true, partly);
  for (const AmdGpus& known : amd_gpus) {
    if (reaches(code, Target(Gfx{known.gfx}), partly))
      names.push_back(
          format(known.generation[0] ? "{} ({})" : "{}", {known.gfx, known.generation}));
  }
  return names;
}

}  // namespace gpuprobe::binary
