#include "decide/file_verdict.hpp"

#include "decide/device_link.hpp"
#include "knowledge/amd.hpp"
#include "knowledge/architectures.hpp"
#include "knowledge/releases.hpp"

namespace gpuprobe::detail {
namespace {

using Place = Container::Place;

Coverage cover_container(const Container& container, const Target& target, const char*& doubt) {
  const Version toolkit = container_toolkit(container);
  Coverage best;
  const char* opaque = nullptr;
  for (const Image& image : container.images) {
    if (vendor_of(image) != target.arch.vendor()) continue;
    const bool ptx = image.kind == Image::Kind::ptx;
    switch (image.kind) {
      case Image::Kind::sass:
      case Image::Kind::ptx:
        keep_better(
            best,
            cover(entry_of(image),
                  {toolkit, ptx ? cuda_for_ptx(image.version) : Version(), image.zstd}, target));
        break;
      case Image::Kind::amd: keep_better(best, cover(GfxList{image.gfx}, target)); break;
      case Image::Kind::lto:
        // The driver does not finish what a device link has left as LTO code.
        if (container.place != Place::link_input &&
            ptx_fits(entry_of(image), target.arch.capability()))
          opaque = "only as LTO code, so the link decides what runs";
        break;
      case Image::Kind::opaque_nvidia:
        opaque = container.place == Place::link_input
                     ? "perhaps, through inputs of its device link that are in other files"
                     : "perhaps, with code in a form that cannot be read";
        break;
      case Image::Kind::opaque_amd:
        opaque = "perhaps, in a compressed bundle whose targets cannot be read";
        break;
    }
  }
  if (container.place == Place::unlinked && may_run(best)) {
    doubt = "only if another file has the device link that its relocatable code lacks here";
    return {Coverage::Outcome::unconfirmed, {}};
  }
  if (container.place == Place::bare)
    opaque = "perhaps: it embeds single cubins, and chooses among them itself";
  if (!opaque || may_run(best)) return best;
  doubt = opaque;
  return {Coverage::Outcome::unconfirmed, {}};
}

class Tally {
 public:
  Tally(const DeviceCode& code, const Target& target) : code_(code), target_(target) {}

  void count(Place place) {
    const Vendor vendor = target_.arch.vendor();
    const bool own_vendor = has_code_for(code_, vendor);
    const std::vector<DeviceLink> links =
        place == Place::link_input ? links_on(code_, target_) : std::vector<DeviceLink>();
    for (const Container& container : code_.containers) {
      if (container.place != place || (own_vendor && vendor_of(container.images[0]) != vendor))
        continue;
      const Coverage coverage = links.empty() ? cover_container(container, target_, doubt_)
                                              : cover_input(container, links);
      const Verdict verdict = verdict_of(coverage);
      (verdict == Verdict::runs      ? runs_
       : verdict == Verdict::jit     ? jit_
       : verdict == Verdict::unknown ? unknown_
                                     : fails_) += container.count;
      if (verdict == Verdict::fails) keep_better(failure_, coverage);
      if (verdict == Verdict::unknown) keep_better(uncertainty_, coverage);
    }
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
  Coverage cover_input(const Container& input, const std::vector<DeviceLink>& links) {
    Coverage best;
    Coverage worst{Coverage::Outcome::real, {}};
    for (const DeviceLink& link : links) {
      const bool dropped = link.taken && !link_keeps(input, *link.taken);
      const Coverage coverage = dropped      ? Coverage()
                                : link.taken ? link.coverage
                                             : cover_container(input, target_, doubt_);
      dropped_ |= dropped;
      keep_better(best, coverage);
      if (coverage.outcome > worst.outcome) worst = coverage;
    }
    if (!may_run(best)) return best;
    if (may_run(worst)) return worst;
    doubt_ =
        "perhaps: its device links are for different architectures, and one may have dropped code";
    return {Coverage::Outcome::unconfirmed, {}};
  }

  const DeviceCode& code_;
  const Target& target_;
  std::int64_t runs_ = 0;
  std::int64_t jit_ = 0;
  std::int64_t unknown_ = 0;
  std::int64_t fails_ = 0;
  Coverage failure_;
  Coverage uncertainty_;
  const char* doubt_ = nullptr;
  bool dropped_ = false;
};

constexpr const char* link_advice =
    "Link with nvcc and the objects' own -arch. In CMake, set CUDA_SEPARABLE_COMPILATION and the "
    "same CUDA_ARCHITECTURES on each target.";

std::string advice_for_doubt(const Judgement& judgement, const DeviceCode& code,
                             const Target& target) {
  for (const Container& container : code.containers) {
    if (container.place == Place::unlinked ||
        (container.place == Place::link_input && code.device_links > 1))
      return link_advice;
  }
  return judgement.served > 0 ? "Some of it has code for this GPU. Only a run there can tell."
                              : rebuild_advice(target);
}

bool reaches(const DeviceCode& code, const Target& target, bool partly) {
  const Verdict verdict = judge_code(code, target).verdict;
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

Judgement judge_code(const DeviceCode& code, const Target& target) {
  // What else a file embeds is only consulted when the registered code gives the GPU nothing. So a
  // GPU's verdict does not depend on whether another one made us search.
  Tally tally(code, target);
  for (const Place place : {Place::loaded, Place::link_input, Place::unlinked}) tally.count(place);
  for (const Place place : {Place::embedded, Place::bare}) {
    if (tally.offers_nothing()) tally.count(place);
  }
  Judgement judgement = tally.judgement();
  if (!code.damage.empty()) judgement.verdict = Verdict::unknown;
  return judgement;
}

void explain(Findings& findings, const Judgement& judgement, const DeviceCode& code,
             const Target& target, string_view subject) {
  if (!code.damage.empty()) {
    add(findings, Code::file_damaged, format("{} cannot be judged: {}", {subject, code.damage}),
        "Build, copy or download it again.");
    return;
  }
  const std::string built = join(image_names(code), " ");
  if (judgement.dropped) {
    add(findings, Code::no_kernel_image,
        format("{} ({}) has relocatable GPU code, but no device link has kept any of it for {}",
               {subject, built, target_label(target)}),
        link_advice);
  } else if (judgement.doubt) {
    add(findings, Code::coverage_unconfirmed,
        format("{} ({}) serves {} {}", {subject, built, target_label(target), judgement.doubt}),
        advice_for_doubt(judgement, code, target));
  } else if (judgement.verdict == Verdict::partial) {
    add(findings, Code::partial_coverage,
        format("only {} of the {} units of GPU code in {} ({}) run on {}",
               {judgement.served, judgement.total, subject, built, target_label(target)}),
        format("That is usual in a library that picks kernels for each GPU, as NVIDIA's do. In "
               "your own code it means a stale object or library. {}",
               {rebuild_advice(target)}));
  } else if (judgement.verdict == Verdict::fails || judgement.verdict == Verdict::unknown) {
    add(findings, explain(judgement.obstacle, target, subject, built, rebuild_advice(target)));
  }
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

}  // namespace gpuprobe::detail
