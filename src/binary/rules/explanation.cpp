#include "binary/rules/explanation.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include "binary/rules/advice.hpp"
#include "binary/rules/answer_text.hpp"
#include "binary/rules/reach.hpp"
#include "gpu/rules/coverage_findings.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::binary {
namespace {

const char* doubt_text(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::only_lto: return "it has only LTO code, so its link decides what runs";
    case Obstacle::awaits_link:
      return "its relocatable code needs a device link, which is not in this file";
    case Obstacle::links_differ:
      return "its device links are for different architectures, and one may have dropped code";
    case Obstacle::inputs_elsewhere: return "some inputs of its device link are in other files";
    case Obstacle::single_cubins: return "it embeds single cubins, and chooses among them itself";
    case Obstacle::split_package: return "its code is in a separate ROCm package";
    default: return "its code is in a form that cannot be read";
  }
}

Problem describe_file(const Complaint& complaint, bool same_numbers) {
  const Cause& cause = complaint.cause;
  const std::string subject =
      (complaint.subjects.size() == 1 ? "" : "each of ") + list_text(complaint.subjects, 3);
  const std::string built = join(object_names(complaint.code), " ");
  const std::string gpus = gpu_labels(complaint.gpus);
  const bool in_part = cause.effect == Effect::partial && cause.served > 0;
  if (in_part && cause.coverage.outcome == Coverage::Outcome::no_image)
    return {
        Code::partial_coverage,
        format("only {} source files in {} ({}) have code for {}",
               {same_numbers ? format("{} of the {}", {cause.served, cause.total}) : "some of the",
                subject, built, gpus})};
  switch (cause.obstacle) {
    case Obstacle::coverage:
    case Obstacle::other_vendor:
      return describe(cause.coverage, complaint.gpus, in_part ? "a part of " + subject : subject,
                      built, complaint.host.jit);
    case Obstacle::dropped_by_link:
      return {
          Code::no_kernel_image,
          format("{} ({}) has relocatable GPU code, but no device link has kept any of it for {}",
                 {subject, built, gpus})};
    case Obstacle::other_processor:
      return {Code::wrong_processor,
              format("{} is built for {} processors, but {} is beside an {} one",
                     {subject, cause.file->code.processor, gpus, complaint.host.processor})};
    case Obstacle::library_dropped_gpu:
      return {Code::no_kernel_image,
              format("{} links {}, which has no code for {}",
                     {subject, library_without_gpu(cause.file->code, complaint.host), gpus})};
    case Obstacle::unjudged_kernels:
      return {Code::kernels_unknown,
              format("cannot tell whether each kernel of {} does any work on {}",
                     {list_text(complaint.subjects, 3), gpus})};
    case Obstacle::damage:
      return {Code::file_damaged,
              format("{} cannot be judged: {}",
                     {list_text(complaint.subjects, 3), cause.file->code.damage})};
    default:
      return {Code::coverage_unconfirmed,
              format("cannot tell whether {} ({}) runs on {}, because {}",
                     {subject, built, gpus, doubt_text(cause.obstacle)})};
  }
}

Problem describe_complaint(const Complaint& complaint, bool same_numbers) {
  if (complaint.cause.file) return describe_file(complaint, same_numbers);
  const Obstacle obstacle = complaint.cause.obstacle;
  const bool is_unknown = obstacle == Obstacle::gpu_unknown_to_driver;
  return {is_unknown                                ? Code::coverage_unconfirmed
          : obstacle == Obstacle::driver_before_gpu ? Code::driver_too_old
                                                    : Code::driver_dropped_gpu,
          format(is_unknown ? "cannot tell whether {} supports {}" : "{} does not support {}",
                 {driver_label(complaint.host.driver), gpu_labels(complaint.gpus)})};
}

// How a user says that a gap is meant.
const char* way_to_accept(const Cause& cause, const Occasion& occasion) {
  if (cause.obstacle == Obstacle::hollow_kernels && occasion.moment == Occasion::link)
    return " If that is meant, name the kernel in CHECK_KERNELS EXCEPT.";
  if (verdict_of(cause.effect) != Verdict::partial || occasion.allows_partial) return "";
  if (!cause.file) return "";
  return occasion.moment == Occasion::link ? " ALLOW_PARTIAL accepts it."
         : occasion.moment == Occasion::report && cause.file->code.maker == Maker::user
             ? " `gpuprobe check --allow-partial` accepts it."
             : "";
}

// A cause on one host.
struct Instance {
  const Cause* cause;
  std::size_t host;
};

// Equal for causes that get the same words, but for the names of their files and GPUs.
auto wording_of(const Cause& cause, const Host& host) {
  const bool names_driver = cause.coverage.needs || !cause.file;
  const bool is_package = cause.part && !cause.part->package.empty();
  // A package's builds for older GPUs and for newer ones differ.
  const std::string particular =
      cause.obstacle == Obstacle::damage            ? cause.file->code.damage
      : cause.obstacle == Obstacle::other_processor ? cause.file->code.processor + host.processor
      : is_package && cause.part->role == Part::Role::core ? brief_reason(cause, host)
      : is_package                                         ? cause.part->package
                                                           : "";
  return std::tuple(cause.effect, cause.obstacle, cause.coverage.outcome, cause.coverage.needs,
                    names_driver ? host.driver.version : "",
                    names_driver ? host.driver.cuda : Version(),
                    cause.obstacle == Obstacle::damage || host.arch.is_nvidia(), cause.served > 0,
                    cause.file ? cause.file->code.maker : Maker::user, particular);
}

class Explainer {
 public:
  Explainer(const std::vector<Assessment>& assessments, const Hosts& hosts,
            const Occasion& occasion)
      : assessments_(assessments), hosts_(hosts), occasion_(occasion) {
    for (std::size_t i = 0; i < hosts.size(); ++i) {
      if (assessments[i].verdict != Verdict::fails) working_.push_back(hosts[i]);
    }
  }

  Findings run() {
    for (const std::vector<Instance>& group : grouped()) {
      const Cause& cause = *group[0].cause;
      const Finding finding = cause.fault ? cause.fault->finding
                              : cause.obstacle == Obstacle::broken_machine
                                  ? hosts_[group[0].host].fault.value()
                              : cause.kernels ? explain_hollow(group)
                                              : explain_group(group);
      add(findings_, Finding{finding.code, consequence_of(cause.effect, occasion_).severity,
                             finding.message, finding.fix + way_to_accept(cause, occasion_)});
    }
    return findings_;
  }

 private:
  using Wording = decltype(wording_of({}, {}));

  // First the hosts that share a cause in one file, and then the files that share it on those
  // hosts.
  [[nodiscard]] std::vector<std::vector<Instance>> grouped() const {
    std::vector<std::vector<Instance>> by_file;
    std::map<std::tuple<Wording, const CodeFile*, const Fault*>, std::size_t> file_places;
    for (std::size_t i = 0; i < hosts_.size(); ++i) {
      for (const Cause& cause : assessments_[i].causes) {
        if (cause.effect == Effect::meant) continue;
        const auto [place, is_new] = file_places.try_emplace(
            {wording_of(cause, hosts_[i]), cause.file, cause.fault}, by_file.size());
        std::vector<Instance>& group = is_new ? by_file.emplace_back() : by_file[place->second];
        if (is_new || group.back().host != i) group.push_back({&cause, i});
      }
    }
    std::vector<std::vector<Instance>> groups;
    std::map<std::tuple<Wording, std::vector<std::size_t>, const Fault*>, std::size_t> places;
    for (const std::vector<Instance>& instances : by_file) {
      const Cause& cause = *instances[0].cause;
      std::vector<std::size_t> hosts;
      for (std::size_t i = 0; i < instances.size() && !cause.kernels; ++i)
        hosts.push_back(instances[i].host);
      const auto [place, is_new] = places.try_emplace(
          {wording_of(cause, hosts_[instances[0].host]), hosts, cause.fault}, groups.size());
      std::vector<Instance>& group = is_new ? groups.emplace_back() : groups[place->second];
      group.insert(group.end(), instances.begin(), instances.end());
    }
    return groups;
  }

  static Finding explain_hollow(const std::vector<Instance>& group) {
    Strings files;
    std::vector<KernelsOnGpu> on_gpus;
    for (const Instance& instance : group) {
      append_once(files, instance.cause->file->path);
      on_gpus.push_back(*instance.cause->kernels);
    }
    return explain_hollow_kernels(files, on_gpus);
  }

  [[nodiscard]] Finding explain_group(const std::vector<Instance>& group) const {
    const Cause& first = *group[0].cause;
    Complaint complaint{first, hosts_[group[0].host], {}, {}, {}, {}};
    bool same_numbers = true;
    for (const auto& [cause, host] : group) {
      same_numbers &= cause->served == first.served && cause->total == first.total;
      if (cause->file == first.file) {
        complaint.gpus.push_back(hosts_[host]);
        for (const Cause& other : assessments_[host].causes) {
          complaint.driver_lacks_gpu |= other.obstacle == Obstacle::driver_before_gpu;
          if (other.effect >= first.effect)
            complaint.driver_needed = std::max(complaint.driver_needed, other.coverage.needs);
        }
      }
      if (cause->file && host == group[0].host) add_file(complaint, *cause);
    }
    const Problem problem = describe_complaint(complaint, same_numbers);
    const bool driver_is_cause = first.file && first.coverage.needs && !complaint.driver_lacks_gpu;
    return make_finding(
        problem.code, problem.message,
        advice_for(complaint, working_) +
            (driver_is_cause ? compat_advice(complaint.driver_needed, complaint.gpus) : ""));
  }

  static void add_file(Complaint& complaint, const Cause& cause) {
    const DeviceCode& code = cause.file->code;
    if (const std::string subject = subject_of(cause);
        complaint.subjects.empty() || complaint.subjects.back() != subject)
      complaint.subjects.push_back(subject);
    complaint.code.maker = code.maker;
    complaint.code.device_links = std::max(complaint.code.device_links, code.device_links);
    for (const FatBinary& source : code.fat_binaries)
      complaint.code.fat_binaries.push_back(
          {source.place, source.objects, source.count, {}, source.declared, source.is_nvidias});
  }

  const std::vector<Assessment>& assessments_;
  const Hosts& hosts_;
  const Occasion& occasion_;
  Gpus working_;
  Findings findings_;
};

}  // namespace

Findings explain(const std::vector<Assessment>& assessments, const Hosts& hosts,
                 const Occasion& occasion) {
  return Explainer(assessments, hosts, occasion).run();
}

std::string code_of(const Cause& cause, const Host& host) {
  if (cause.fault) return cause.fault->finding.code;
  if (cause.obstacle == Obstacle::broken_machine) return host.fault.value().code;
  return code_name(cause.kernels
                       ? Code::hollow_kernel
                       : describe_complaint({cause, host, {host}, {}, {}, {}}, true).code);
}

Finding explain_hollow_kernels(const Strings& files, const std::vector<KernelsOnGpu>& on_gpus) {
  constexpr std::size_t most_named = 3;
  std::map<std::string, std::map<std::string, Strings>> gpus_by_kernel_and_state;
  bool suffix_may_help = false;
  for (const KernelsOnGpu& kernels : on_gpus) {
    for (const HollowKernel& kernel : kernels.hollow) {
      append_once(gpus_by_kernel_and_state[kernel.name][kernel.state], kernels.gpu.arch.text());
      suffix_may_help |= kernel.may_need_suffix;
    }
  }
  Strings hollow;
  for (const auto& [name, gpus_by_state] : gpus_by_kernel_and_state) {
    Strings states;
    for (const auto& [state, gpus] : gpus_by_state)
      states.push_back(format("is {} on {}", {state, list_text(gpus, 6)}));
    hollow.push_back(format("{} {}", {name, join(states, ", and ")}));
  }
  if (const std::size_t count = hollow.size(); count > most_named + 1) {
    hollow.resize(most_named);
    hollow.push_back(format("and {} more kernels are hollow", {count - most_named}));
  }
  return make_finding(
      Code::hollow_kernel, format("in {}, {}", {list_text(files, most_named), join(hollow, "; ")}),
      format("Look for a test of __CUDA_ARCH__ around the kernel's body.{} `gpuprobe kernels` "
             "lists each kernel.",
             {suffix_may_help
                  ? " If it asks for a suffix such as 90a, build with GPUPROBE_SPECIALIZE=ARCH."
                  : ""}));
}

}  // namespace gpuprobe::binary
