#include "images/rules/container_start.hpp"

#include <algorithm>
#include <map>

#include "binary/rules/assessment.hpp"
#include "gpu/rules/image_requirements.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"
#include "images/manifests.hpp"
#include "images/rules/shell_text.hpp"

namespace gpuprobe::images {
namespace {

// What happens on one host, in words that name no GPU.
struct Outcome {
  Effect effect = Effect::meant;  ///< `meant` where it starts.
  Code code = Code::compat_driver;
  std::string reason;
  std::string message;  ///< Empty where there is nothing to say.
  std::string fix;
  bool takes_compat = false;
};

Outcome for_refusal(const Refusal& refusal, const Host& host) {
  const std::string reason = format(refusal.is_certain ? "`{}` refuses it" : "`{}` may refuse it",
                                    {starter_name(Starter::docker)});
  return {refusal.is_certain ? Effect::fails : Effect::doubt, Code::image_refused,
          format("{} for {}", {reason, refusal.demand}),
          format("{}, since {}", {reason, describe_refusal(refusal, host)}),
          advice_for_refusal(refusal)};
}

bool is_compat_taken(const StartFacts& image, const CompatDriver& compat, const Host& host) {
  if (!compat.through.empty()) return true;
  if (image.starter != Starter::docker || !host.driver.cuda) return false;
  const Version own = Version::parse(host.driver.version);
  return own && !is_tegra(host.arch.capability())
             ? Version::parse(compat.driver.version).major > own.major
             : compat.driver.cuda > host.driver.cuda;
}

// An older cuda-compat has no list, but NVIDIA's images name the same branches in their
// requirement.
std::optional<bool> accepts_branch(const StartFacts& image, const CompatDriver& compat,
                                   int branch) {
  if (!compat.branches.empty())
    return std::count(compat.branches.begin(), compat.branches.end(), branch) > 0;
  const std::string term = format("driver>={},driver<{}", {branch, branch + 1});
  const bool is_named = std::any_of(
      image.environment.begin(), image.environment.end(), [&term](const std::string& entry) {
        return starts_with(entry, "NVIDIA_REQUIRE_") && contains(entry, term);
      });
  return is_named ? std::optional(true) : std::nullopt;
}

Outcome with_compat(const StartFacts& image, const CompatDriver& compat, const Host& host) {
  const bool is_named = !compat.through.empty();
  const std::string subject = format("its cuda-compat {}", {compat.driver.version});
  const std::string taken =
      format("{} takes the place of {} {}",
             {subject, host.driver.cuda ? driver_label(host.driver) : "the host's driver",
              is_named ? "through " + compat.through : "under `docker run --gpus`"});
  const std::string removal = is_named ? format("Take {} out of {} in the image.",
                                                {parent_path(compat.path), compat.through})
                                       : "Upgrade the driver. Or delete /usr/local/cuda/compat "
                                         "from the image, and check it again.";
  const auto trouble = [&](bool is_sure, const char* does, const std::string& detail) {
    const std::string lack = format(is_sure ? "does not {}" : "may not {}", {does});
    return Outcome{is_sure ? Effect::fails : Effect::doubt,
                   Code::compat_driver,
                   format("{} {}", {subject, lack}),
                   format("{}, and {}{}", {taken, lack, detail}),
                   removal,
                   true};
  };
  const Version own = Version::parse(compat.driver.version);
  const Version hosts = Version::parse(host.driver.version);
  if (hosts.minor >= 0 && hosts == own) return {};
  const bool may_be_same = !hosts || (hosts.minor < 0 && hosts.major == own.major);
  const std::string brand = brand_of(host);
  if (!is_tegra(host.arch.capability())) {
    if (hosts > own)
      return trouble(hosts.major > own.major, "work with a newer driver", " (error 803)");
    if (is_one_of(brand, {"geforce", "titan"}))
      return trouble(!may_be_same, "support GeForce GPUs", " (error 804)");
    if (const Number last = last_driver_branch_for(host.arch.capability());
        last && own.major > *last)
      return trouble(true, "support so old a GPU", "");
    const std::optional<bool> accepts =
        may_be_same ? true : accepts_branch(image, compat, hosts.major);
    Strings branches;
    for (const int branch : compat.branches) branches.push_back(std::to_string(branch));
    if (accepts != true)
      return trouble(
          accepts.has_value(), "accept that driver",
          accepts ? format(": it lists {}. CDI would leave it out, unless the image names it",
                           {list_text(branches, 12)})
                  : ": it has no list of drivers");
    if (brand.empty())
      return trouble(false, "support this GPU", ": it does not if that is a GeForce");
  }
  return {
      Effect::meant,
      Code::compat_driver,
      "",
      format("{}, so it has CUDA {}", {taken, compat.driver.cuda}),
      is_named
          ? "A host whose driver is newer than that will give error 803."
          : "That holds through CDI too, but not with Apptainer, which gives it the host's driver.",
      true};
}

bool asks_for_cuda(const Strings& environment) {
  const Strings wanted = split(value_in(environment, "NVIDIA_DRIVER_CAPABILITIES"), ", ");
  return wanted.empty() || includes(wanted, "compute") || includes(wanted, "all");
}

Outcome start_on(const StartFacts& image, const Host& host) {
  if (const std::string own = platform_of_processor(host.processor);
      !own.empty() && !image.platform.empty() && own != image.platform) {
    const std::string reason =
        format("the image is for {}, and the machine is {}", {image.platform, own});
    return {Effect::fails, Code::wrong_processor, reason, reason,
            format("Build or save it for {}.", {own})};
  }
  if (!host.arch.is_nvidia()) return {};
  const std::optional<Refusal> refusal =
      image.starter == Starter::docker ? find_refusal(image.environment, host) : std::nullopt;
  if (refusal) return for_refusal(*refusal, host);
  if (image.starter == Starter::docker && !asks_for_cuda(image.environment))
    return {
        Effect::fails, Code::no_driver, "it does not ask for the CUDA driver",
        "the image's NVIDIA_DRIVER_CAPABILITIES lacks `compute`, so it gets no libcuda",
        "Put `ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility` in the image. CDI does not read it."};
  if (!image.stub.path.empty()) {
    // In the loader's cache, the order depends on how the runtime calls ldconfig.
    const bool is_sure = image.stub.through == "LD_LIBRARY_PATH";
    const char* hides = is_sure ? "hides the driver" : "may hide the driver";
    return {is_sure ? Effect::fails : Effect::doubt, Code::stub_driver,
            format("a stub {}", {hides}),
            format("the image's {} is a stub, and {}", {image.stub.path, hides}),
            format("Take {} out of {} in the image.",
                   {parent_path(image.stub.path), image.stub.through})};
  }
  // cuda-compat does not change which GPUs the kernel's half of the driver knows.
  if (image.compat && is_compat_taken(image, *image.compat, host) && !driver_gap(host))
    return with_compat(image, *image.compat, host);
  return {};
}

JitRules jit_rules_of(const Strings& environment) {
  JitRules rules;
  for (const char* name : {"CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"}) {
    if (includes(environment, format("{}=1", {name}))) rules.disabled_by = name;
  }
  rules.forced = includes(environment, "CUDA_FORCE_PTX_JIT=1");
  return rules;
}

}  // namespace

ContainerStart start_container(const StartFacts& image, const Hosts& hosts) {
  ContainerStart start;
  const JitRules jit = jit_rules_of(image.environment);
  std::map<Strings, Outcome> known;  // A fleet has few kinds of machine.
  std::map<std::string, std::pair<const Outcome*, Hosts>> sharing;
  for (const Host& host : hosts) {
    const auto [place, is_new] = known.try_emplace(
        {host.arch.text(), host.name, host.driver.version, host.driver.cuda.str(), host.processor});
    if (is_new) place->second = start_on(image, host);
    const Outcome& outcome = place->second;
    Host& inside = start.hosts.emplace_back(host);
    inside.container = "in a container: " + outcome.message;
    inside.jit = jit;
    if (outcome.takes_compat && image.compat && outcome.effect != Effect::fails) {
      inside.driver = image.compat->driver;
      inside.jit.lacks_compiler = !image.compat->has_ptx_compiler;
    }
    if (outcome.message.empty()) continue;
    auto& [shared, on] = sharing[outcome.message];
    shared = &outcome;
    on.push_back(inside);
  }
  for (const auto& [message, entry] : sharing) {
    const Outcome& outcome = *entry.first;
    const Hosts on = distinct(entry.second);
    const Finding finding = make_finding(
        outcome.code, format("on {}, {}", {gpu_labels(gpus_of(on)), message}), outcome.fix);
    if (outcome.effect == Effect::meant) {
      add(start.remarks, with_severity(finding, Severity::note));
    } else {
      start.faults.push_back({outcome.effect, finding, "the image", outcome.reason, false, on});
    }
  }
  return start;
}

const char* starter_name(Starter starter) {
  return starter == Starter::docker ? "docker run --gpus" : "apptainer --nv";
}

}  // namespace gpuprobe::images
