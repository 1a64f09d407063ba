#include "fleet/names/gpu_lookup.hpp"
#include "fleet/names/gpu_names.hpp"
#include "fleet/target_list.hpp"
#include "support.hpp"
#include "toolchain/rules/hip_plan.hpp"
#include "toolchain/rules/plan.hpp"

namespace gpuprobe::test {
namespace {

std::string list_for(const char* text) {
  Findings findings;
  const Compiler compiler = nvcc("13.0");
  const TargetSet set = read_target_list(text, {}, compiler, findings);
  return cmake_text(plan_architectures(set.nvidia, compiler, Specialize::off).list) +
         cmake_text(plan_hip_architectures(set.amd, {}, findings));
}

}  // namespace

TEST_CASE("targets as people write them") {
  const std::pair<const char*, const char*> rows[] = {
      {"rtx4090", "89"},
      {"RTX 4090", "89"},
      {"NVIDIA GeForce RTX 4090", "89"},
      {"4090", "89"},
      {"NVIDIA A100-SXM4-40GB", "80"},
      {"T4", "75"},
      {"h100", "90"},
      {"L40S", "89"},
      {"Jetson AGX Orin", "87"},
      {"Ampere", "80-real;86"},
      {"ada lovelace", "89"},
      {"A100 H100", "80-real;90"},
      {"A100, rtx 3090;9.0", "80-real;86-real;90"},
      {"86", "86"},
      {"8.6", "86"},
      {"sm_86", "86"},
      {"SM86", "86"},
      {"compute_86", "86-virtual"},
      {"86-real", "86-real"},
      {"90a", "90a"},
      {"9.0a", "90a"},
      {"100f", "100f"},
      {"7.5 8.0 8.6+PTX", "75-real;80-real;86"},
      {"7.5,8.0,8.6+PTX", "75-real;80-real;86"},
      {"7.5;8.0;8.6+PTX", "75-real;80-real;86"},
      {"8.0+PTX 9.0", "80;90"},
      {"MI250X", "gfx90a"},
      {"gfx90a:xnack+;MI250X", "gfx90a"},
      {"gfx90a:xnack+;gfx90a:xnack-", "gfx90a:xnack+;gfx90a:xnack-"},
      {"RX 7900 XTX;gfx90a", "gfx90a;gfx1100"},
  };
  for (const auto& row : rows) {
    INFO(std::string(row.first));
    CHECK(list_for(row.first) == row.second);
  }
}

TEST_CASE("a mode is refused for a processor that lacks it") {
  CHECK_THROWS_AS(list_for("gfx1030:xnack+"), Error);
  CHECK_THROWS_AS(list_for("gfx900:sramecc+"), Error);
  CHECK(list_for("gfx1010:xnack-") == "gfx1010:xnack-");
}

TEST_CASE("two architectures never spell a GPU's name") {
  for (const char* text : {"5.0 7.0", "50 70", "5.0 6.0", "3.0 9.0"}) {
    Findings findings;
    CHECK_MESSAGE(read_target_list(text, {}, nvcc("12.9"), findings).nvidia.size() == 2,
                  std::string(text));
  }
}

TEST_CASE("a wrong target gets its likely meaning") {
  const std::pair<const char*, const char*> rows[] = {
      {"8", "Did you mean 8.0 or 8.6"},
      {"8.0a", "Did you mean 8.0?"},
      {"H10O", "Did you mean H100"},
      {"13.0", "is a CUDA version"},
      {"860", "8.6"},
      {"Amper", "Did you mean Ampere"},
      {"RTX 6000", "ambiguous"},
      {"GT 730", "ambiguous"},
      {"nodes.json", "does not exist"},
      {"nativ", "Did you mean native"},
      {";", "there is no GPU in"},
  };
  for (const auto& row : rows) CHECK_HAS(refusal([&row] { list_for(row.first); }), row.second);
}

TEST_CASE("every name in the table finds its own row") {
  for (const GpuNames& row : gpu_names) {
    for (const std::string& name : split(row.names, "|")) {
      bool found = false;
      for (const Target& target : lookup_gpu("NVIDIA " + name))
        found |= target.arch == GpuArch(sm(row.capability));
      CHECK_MESSAGE(found, name);
    }
  }
}

}  // namespace gpuprobe::test
