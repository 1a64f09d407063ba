#include "decide/requirements.hpp"

#include <algorithm>

#include "knowledge/architectures.hpp"
#include "knowledge/releases.hpp"

namespace gpuprobe::detail {
namespace {

constexpr int most_machines_named = 10;

[[noreturn]] void reject_requirement(string_view keyword, string_view value, string_view example) {
  reject(Code::bad_input, format("the requirement {} cannot be \"{}\"", {keyword, value}),
         format("Write it as in: {} {}", {keyword, example}));
}

void add_required_feature(Requirements& requirements, const std::string& name) {
  if (find_gpu_feature(name)) {
    append_once(requirements.features, name);
    return;
  }
  Strings known;
  for (const GpuFeature& feature : gpu_features) known.push_back(feature.name);
  reject(Code::bad_input, format("\"{}\" is no GPU feature", {name}),
         format("The features are {}.", {join(known, ", ")}));
}

void raise_number(Number& bound, const Number& value, string_view keyword, string_view text,
                  string_view example) {
  if (value.value_or(0) <= 0) reject_requirement(keyword, text, example);
  if (*value > bound.value_or(0)) bound = value;
}

void set_requirement(Requirements& requirements, string_view keyword, string_view text) {
  if (keyword == "MEMORY") {
    // A bare 16 surely does not mean bytes.
    const Number size = parse_size(text);
    raise_number(requirements.memory, size.value_or(0) < 1000000 ? Number() : size, keyword, text,
                 "16GiB");
    return;
  }
  if (keyword == "DEVICE_COUNT") {
    raise_number(requirements.device_count, parse_number(text), keyword, text, "2");
    return;
  }
  for (const VersionRequirement& need : version_requirements) {
    if (keyword != need.keyword) continue;
    Version value = Version::parse(text);
    if (need.member == &Requirements::compute_capability) {
      if (value.minor < 0 && value.major >= 20) value = sm(value.major).version();
      if (value.minor > 9 || value.major > 19) value = {};
    }
    if (need.member == &Requirements::driver && value && value.major < 100) {
      reject(Code::bad_input,
             format("the requirement DRIVER cannot be \"{}\", which looks like a CUDA version",
                    {text}),
             format("Give the driver's own, as in DRIVER 550. CUDA {} needs {}.",
                    {value, driver_needed_for({value.major, value.minor < 0 ? 0 : value.minor})}));
    }
    if (!value) reject_requirement(keyword, text, need.example);
    if (value > requirements.*need.member) requirements.*need.member = value;
    return;
  }
  reject(Code::bad_input, format("\"{}\" is no requirement", {keyword}),
         "Requirements are COMPUTE_CAPABILITY, MEMORY, DEVICE_COUNT, CUDA, DRIVER, CUDNN, NCCL, "
         "TENSORRT and FEATURES.");
}

bool is_requirement_keyword(string_view word) {
  for (const VersionRequirement& need : version_requirements) {
    if (word == need.keyword) return true;
  }
  return word == "MEMORY" || word == "DEVICE_COUNT" || word == "FEATURES" || word == "TOOLKIT";
}

// Judges the GPUs of one machine, or one named GPU. Returns what is wrong with it, if anything.
Strings judge_machine(const Requirements& requirements, const Target* first, const Target* end,
                      Targets& qualified, Strings& left_out) {
  Strings faults;
  std::int64_t good = 0;
  std::int64_t all = 0;
  for (const Target* target = first; target != end; ++target) {
    all += target->count;
    const std::string lack = shortfall(requirements, *target);
    if (lack.empty()) {
      good += target->count;
      qualified.push_back(*target);
    } else {
      faults.push_back(format("{} {}", {target_label(*target), lack}));
    }
  }
  const std::int64_t needed = first->machine.empty() ? 1 : requirements.device_count.value_or(1);
  if (good >= needed || first->optional) {
    for (const std::string& fault : faults) left_out.push_back(fault);
    return {};
  }
  if (needed > 1) {
    faults.push_back(format(good == all ? "{} GPUs are required, but {} has {}"
                                        : "{} GPUs are required, but {} has {} that qualify",
                            {needed, first->machine, good}));
  }
  return faults;
}

}  // namespace

Requirements parse_requirements(const Strings& words) {
  Requirements requirements;
  for (std::size_t i = 0; i < words.size();) {
    const std::string& keyword = words[i++];
    Strings values;
    while (i < words.size() && !is_requirement_keyword(words[i])) values.push_back(words[i++]);
    if (keyword != "FEATURES") {
      set_requirement(requirements, keyword == "TOOLKIT" ? "CUDA" : keyword.c_str(),
                      join(values, " "));
      continue;
    }
    if (values.empty()) reject_requirement(keyword, "", "bf16 clusters");
    for (const std::string& name : split(lower(join(values, ",")), ","))
      add_required_feature(requirements, name);
  }
  return requirements;
}

Capability feature_floor(const Requirements& requirements) {
  Capability floor;
  for (const GpuFeature& feature : gpu_features) {
    if (includes(requirements.features, feature.name)) floor = std::max(floor, feature.capability);
  }
  return floor;
}

Capability capability_floor(const Requirements& requirements) {
  Capability floor =
      std::max(feature_floor(requirements),
               capability_of(requirements.compute_capability).value_or(Capability()));
  for (const Architecture& known : architectures) {
    const Version last = last_cudnn_for(known.capability);
    if (known.capability >= floor && last &&
        Version{requirements.cudnn.major, requirements.cudnn.minor} > last)
      floor = sm(known.capability.number() + 1);
  }
  return floor;
}

std::string shortfall(const Requirements& requirements, const Target& target) {
  Strings lacks;
  const bool nvidia = target.arch.is_nvidia();
  if (nvidia && target.arch.capability().version() < requirements.compute_capability)
    lacks.push_back(
        format("is below the required compute capability {}", {requirements.compute_capability}));
  for (const GpuFeature& feature : gpu_features) {
    if (nvidia && target.arch.capability() < feature.capability &&
        includes(requirements.features, feature.name))
      lacks.push_back(
          format("lacks {}, which needs {}", {feature.name, feature.capability.version()}));
  }
  if (target.memory && *target.memory < requirements.memory.value_or(0)) {
    lacks.push_back(
        format("has {} ({} MiB) of memory where {} is required",
               {size_text(*target.memory), *target.memory >> 20, size_text(*requirements.memory)}));
  }
  const Version driver = first_version(target.driver.version);
  // Without NVML only the CUDA version is known, which still tells an older branch.
  if (driver
          ? driver < requirements.driver
          : target.driver.cuda && target.driver.cuda < cuda_of_driver(requirements.driver.str())) {
    lacks.push_back(format("has {} where driver {} is required",
                           {driver_label(target.driver), requirements.driver}));
  }
  return join(lacks, ", and ");
}

Targets qualified_targets(const Requirements& requirements, const Targets& targets,
                          Findings& findings) {
  Targets qualified;
  Strings left_out;
  int failed = 0;
  const char* fix = "Use GPUs that meet gpuprobe_require(), or relax it.";
  for (std::size_t first = 0, end = 0; first < targets.size(); first = end) {
    const std::string& machine = targets[first].machine;
    for (++end; end < targets.size() && !machine.empty() && targets[end].machine == machine;) ++end;
    const Strings faults =
        judge_machine(requirements, &targets[first], targets.data() + end, qualified, left_out);
    if (faults.empty() || ++failed > most_machines_named) continue;
    for (const std::string& fault : faults) add(findings, Code::requirement_unmet, fault, fix);
  }
  if (failed > most_machines_named) {
    add(findings, Code::requirement_unmet,
        format("{} more targets fall short", {failed - most_machines_named}), fix);
  }
  for (std::size_t i = 0; i < left_out.size() && i < most_machines_named; ++i) {
    add(findings, qualified.empty() ? Severity::error : Severity::note, Code::requirement_unmet,
        format(qualified.empty() ? "{}" : "{}, so it is left out", {left_out[i]}),
        qualified.empty() ? fix : "");
  }
  return qualified;
}

void require_version(Findings& findings, string_view title, const Version& needed,
                     const Version& found, string_view where, string_view fix) {
  if (!needed || found >= needed) return;
  const char* pattern = where.empty() ? "{} {} or newer is required, but none was found"
                        : found
                            ? "{} {} or newer is required, but {} is version {}"
                            : "{} {} or newer is required, and the version of {} cannot be read";
  add(findings, where.empty() || found ? Severity::error : Severity::warning,
      Code::requirement_unmet, format(pattern, {title, needed, where, found}), fix);
}

}  // namespace gpuprobe::detail
