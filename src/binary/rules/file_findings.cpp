#include "binary/rules/file_findings.hpp"

#include <algorithm>
#include <map>

#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::binary {
namespace {

// Files that fall short on the same GPUs for the same reason.
struct Complaint {
  Strings paths;
  Targets gpus;
  Judgement judgement;  ///< The first file's on the first GPU.
  DeviceCode code;      ///< The files' fat binaries, without their origins.
  bool same_numbers = true;
};

bool has_link_trouble(const DeviceCode& code) {
  return std::any_of(
      code.fat_binaries.begin(), code.fat_binaries.end(), [&code](const FatBinary& fat_binary) {
        return fat_binary.place == FatBinary::Place::unlinked ||
               (fat_binary.place == FatBinary::Place::link_input && code.device_links > 1);
      });
}

// Equal for judgements that get the same words.
std::string cause_of(const Judgement& judgement, const DeviceCode& code, const Target& gpu) {
  const Coverage& obstacle = judgement.obstacle;
  return format("{} {} {} {} {} {} {} {} {};",
                {verdict_name(judgement.verdict), static_cast<int>(obstacle.outcome),
                 obstacle.needs, obstacle.needs ? gpu.driver.cuda : Version(), gpu.arch.is_nvidia(),
                 judgement.dropped, judgement.doubt ? judgement.doubt : "",
                 judgement.doubt && has_link_trouble(code), code.maker == Maker::user});
}

constexpr const char* link_advice =
    "Link with nvcc and the objects' own -arch. In CMake, set CUDA_SEPARABLE_COMPILATION and the "
    "same CUDA_ARCHITECTURES on each target.";

std::optional<Finding> explain_complaint(const Complaint& complaint) {
  const Judgement& judgement = complaint.judgement;
  const Maker maker = complaint.code.maker;
  const bool one_file = complaint.paths.size() == 1;
  const std::string subject = (one_file ? "" : "each of ") + list_text(complaint.paths, 3);
  const std::string built = join(object_names(complaint.code), " ");
  const std::string gpus = target_labels(complaint.gpus);
  const std::string advice = maker == Maker::user
                                 ? rebuild_advice(complaint.gpus)
                                 : format("Install a release or build of {} that has code for {}.",
                                          {one_file ? "it" : "them",
                                           complaint.gpus.size() == 1 ? "this GPU" : "these GPUs"});
  if (judgement.dropped)
    return make_finding(
        Code::no_kernel_image,
        format("{} ({}) has relocatable GPU code, but no device link has kept any of it for {}",
               {subject, built, gpus}),
        maker == Maker::user ? link_advice : advice);
  if (judgement.doubt)
    return make_finding(Code::coverage_unconfirmed,
                        format("cannot tell whether {} ({}) runs on {}, because {}",
                               {subject, built, gpus, judgement.doubt}),
                        maker != Maker::user               ? "Run it on that GPU to find out."
                        : has_link_trouble(complaint.code) ? link_advice
                        : judgement.served > 0
                            ? "Some of it has code for this GPU. Run it on that GPU to find out."
                            : advice);
  if (judgement.verdict != Verdict::partial)
    return explain(judgement.obstacle, complaint.gpus, subject, built, advice, maker);
  const Coverage::Outcome outcome = judgement.obstacle.outcome;
  if (outcome == Coverage::Outcome::ptx_too_new || outcome == Coverage::Outcome::jit_disabled) {
    const std::optional<Finding> finding =
        explain(judgement.obstacle, complaint.gpus, "a part of " + subject, built, advice, maker);
    return finding ? std::optional(with_severity(*finding, Severity::warning)) : finding;
  }
  const std::string share = complaint.same_numbers
                                ? format("{} of the {}", {judgement.served, judgement.total})
                                : "some of the";
  return make_finding(
      Code::partial_coverage,
      format("only {} source files in {} ({}) have code for {}", {share, subject, built, gpus}),
      format(maker == Maker::user
                 ? "An object or library in it is stale, or was compiled for other GPUs. {}"
                 : "{}",
             {advice}));
}

class Complaints {
 public:
  void note(const FileCheck& file, const Targets& targets) {
    std::map<std::string, std::vector<std::size_t>> gpus_by_cause;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const Judgement& judgement = file.judgements[i];
      if (!surely_runs(judgement.verdict) && judgement.verdict != Verdict::no_gpu_code)
        gpus_by_cause[cause_of(judgement, file.code, targets[i])].push_back(i);
    }
    for (const auto& [cause, indices] : gpus_by_cause) {
      std::string key = cause;
      for (const std::size_t i : indices) key += format(" {}", {i});
      const auto [place, is_new] = places_.try_emplace(key, list_.size());
      Complaint& complaint = is_new ? list_.emplace_back() : list_[place->second];
      if (is_new) complaint.judgement = file.judgements[indices[0]];
      for (const std::size_t i : indices) {
        if (is_new) complaint.gpus.push_back(targets[i]);
        complaint.same_numbers &= file.judgements[i].served == complaint.judgement.served &&
                                  file.judgements[i].total == complaint.judgement.total;
      }
      complaint.paths.push_back(file.path);
      complaint.code.maker = file.code.maker;
      complaint.code.device_links = std::max(complaint.code.device_links, file.code.device_links);
      for (const FatBinary& fat_binary : file.code.fat_binaries)
        complaint.code.fat_binaries.push_back({fat_binary.place, fat_binary.objects});
    }
  }

  [[nodiscard]] const std::vector<Complaint>& list() const { return list_; }

 private:
  std::map<std::string, std::size_t> places_;
  std::vector<Complaint> list_;
};

}  // namespace

std::string brief_reason(const Judgement& judgement, const DeviceCode& code, const Target& gpu) {
  using Outcome = Coverage::Outcome;
  const Coverage& obstacle = judgement.obstacle;
  if (!code.damage.empty()) return "is damaged";
  if (obstacle.outcome == Outcome::jit_disabled)
    return format("needs PTX, which {} forbids", {gpu.jit_disabled_by});
  if (obstacle.outcome == Outcome::jit_forced)
    return "has no PTX, which CUDA_FORCE_PTX_JIT demands";
  if (obstacle.needs)
    return format(obstacle.outcome == Outcome::compression ? "may need {}" : "needs {}",
                  {driver_needed_for(obstacle.needs)});
  if (judgement.verdict == Verdict::unknown) return "may or may not have code for it";
  if (judgement.verdict == Verdict::partial)
    return format("has code for it in {} of its {} source files",
                  {judgement.served, judgement.total});
  if (!has_code_for(code, gpu.arch.vendor()))
    return format("is built for {}'s GPUs", {gpu.arch.is_nvidia() ? "AMD" : "NVIDIA"});

  std::vector<Capability> served;
  for (const Architecture& known : architectures) {
    if (gpu.arch.is_nvidia() && !known.tegra &&
        surely_runs(verdict_from_file_alone(code, Target(known.capability))))
      served.push_back(known.capability);
  }
  if (!served.empty() && gpu.arch.capability() < served.front())
    return format("needs {} or newer", {served.front().version()});
  if (!served.empty() && gpu.arch.capability() > served.back())
    return format("has no code for GPUs after {}", {served.back().version()});
  return "has no code for it";
}

Findings explain_files(const std::vector<FileCheck>& files, const Targets& targets) {
  std::map<std::string, Strings> damaged;
  Complaints complaints;
  for (const FileCheck& file : files) {
    if (file.code.damage.empty()) {
      complaints.note(file, targets);
    } else {
      damaged[file.code.damage].push_back(file.path);
    }
  }
  Findings findings;
  for (const auto& [damage, paths] : damaged)
    findings.push_back(make_finding(
        Code::file_damaged, format("{} cannot be judged: {}", {list_text(paths, 3), damage}),
        "Build, copy or download it again."));
  for (const Complaint& complaint : complaints.list()) add(findings, explain_complaint(complaint));
  return findings;
}

}  // namespace gpuprobe::binary
