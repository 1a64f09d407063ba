#include "build/rules/requirement_words.hpp"

#include "base/finding.hpp"
#include "gpu/tables/features.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::build {
namespace {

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
  if (keyword == "SHARED_MEMORY") {
    const Number size = parse_size(text);
    raise_number(requirements.shared_memory, size.value_or(0) < 1000 ? Number() : size, keyword,
                 text, "96KiB");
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
         "Requirements are COMPUTE_CAPABILITY, MEMORY, SHARED_MEMORY, DEVICE_COUNT, CUDA, DRIVER, "
         "CUDNN, NCCL, "
         "TENSORRT and FEATURES.");
}

bool is_requirement_keyword(string_view word) {
  for (const VersionRequirement& need : version_requirements) {
    if (word == need.keyword) return true;
  }
  return is_one_of(word, {"MEMORY", "SHARED_MEMORY", "DEVICE_COUNT", "FEATURES"});
}

}  // namespace

Requirements parse_requirements(const Strings& words) {
  Requirements requirements;
  for (std::size_t i = 0; i < words.size();) {
    const std::string& keyword = words[i++];
    Strings values;
    while (i < words.size() && !is_requirement_keyword(words[i])) values.push_back(words[i++]);
    if (keyword != "FEATURES") {
      set_requirement(requirements, keyword, join(values, " "));
      continue;
    }
    if (values.empty()) reject_requirement(keyword, "", "bf16 clusters");
    for (const std::string& name : split(lower(join(values, ",")), ","))
      add_required_feature(requirements, name);
  }
  return requirements;
}

}  // namespace gpuprobe::build
