#include "gpu/build.hpp"

namespace gpuprobe {
namespace gpu {
namespace {

struct BuildVersion {
  const char* key;
  Version Build::*member;
};

constexpr BuildVersion build_versions[] = {
    {"cuda", &Build::cuda},
    {"cudnn", &Build::cudnn},
    {"nccl", &Build::nccl},
    {"tensorrt", &Build::tensorrt},
};

void put_fact(Strings& words, string_view key, string_view value) {
  if (!value.empty()) words.push_back(format("{}={}", {key, value}));
}

void take_fact(Build& build, string_view key, string_view value) {
  Requirements& needs = build.requirements;
  if (key == "architectures") build.architectures = value;
  if (key == "hip") build.hip_architectures = value;
  if (key == "has") append_once(build.features, value);
  if (key == "MEMORY") needs.memory = parse_number(value);
  if (key == "SHARED_MEMORY") needs.shared_memory = parse_number(value);
  if (key == "DEVICE_COUNT") needs.device_count = parse_number(value);
  if (key == "FEATURES") needs.features = split(value, ",");
  for (const BuildVersion& fact : build_versions) {
    if (key == fact.key) build.*fact.member = Version::parse(value);
  }
  for (const VersionRequirement& need : version_requirements) {
    if (key == need.keyword) needs.*need.member = Version::parse(value);
  }
}

}  // namespace

std::string build_text(const Build& build) {
  const Requirements& needs = build.requirements;
  Strings words;
  put_fact(words, "architectures", build.architectures);
  put_fact(words, "hip", build.hip_architectures);
  for (const BuildVersion& fact : build_versions)
    put_fact(words, fact.key, (build.*fact.member).str());
  for (const std::string& feature : build.features) put_fact(words, "has", feature);
  for (const VersionRequirement& need : version_requirements) {
    put_fact(words, need.keyword, (needs.*need.member).str());
  }
  if (needs.memory) put_fact(words, "MEMORY", std::to_string(*needs.memory));
  if (needs.shared_memory) put_fact(words, "SHARED_MEMORY", std::to_string(*needs.shared_memory));
  if (needs.device_count) put_fact(words, "DEVICE_COUNT", std::to_string(*needs.device_count));
  put_fact(words, "FEATURES", join(needs.features, ","));
  return join(words, " ");
}

}  // namespace gpu

Build Build::parse(std::string_view text) {
  Build build;
  for (const std::string& word : gpu::split(text, " ")) {
    gpu::take_fact(build, gpu::until(word, "="), gpu::after(word, "="));
  }
  return build;
}

const char* verdict_name(Verdict verdict) {
  constexpr const char* names[] = {"runs", "jit", "partial", "fails", "unknown", "no-gpu-code"};
  return names[static_cast<int>(verdict)];
}

}  // namespace gpuprobe
