#include "fleet/names/gpu_lookup.hpp"
#include "fleet/rules/target_words.hpp"
#include "support.hpp"

namespace gpuprobe::test {
namespace {

std::string architectures_of(const Targets& found) {
  Strings texts;
  for (const Target& target : found) texts.push_back(target.arch.text());
  return join(texts, " ");
}

}  // namespace

TEST_CASE("GPUs as clouds, schedulers, the bus and their makers name them") {
  const std::pair<const char*, const char*> rows[] = {
      {"g5.xlarge", "8.6"},
      {"ml.p4d.24xlarge", "8.0"},
      {"g4dn.metal", "7.5"},
      {"p6-b200.48xlarge", "10.0"},
      {"g4ad.xlarge", "gfx1011"},
      {"m5.large", ""},
      {"g5.json", ""},
      {"a2-highgpu-1g", "8.0"},
      {"a3-ultragpu-8g", "9.0"},
      {"g2-standard-4", "8.9"},
      {"nvidia-h100-mega-80gb", "9.0"},
      {"nvidia-tesla-t4-vws", "7.5"},
      {"Standard_NC24ads_A100_v4", "8.0"},
      {"Standard_NC6s_v3", "7.0"},
      {"Standard_ND96asr_v4", "8.0"},
      {"NV36ads_A10_v5", "8.6"},
      {"Standard_ND96isr_MI300X_v5", "gfx942"},
      {"gpu:a100:4", "8.0"},
      {"gres/gpu:v100=2", "7.0"},
      {"gpu:rtx_3090:4(S:0-1)", "8.6"},
      {"gpu:nvidia_a100_3g.20gb:2", "8.0"},
      {"gpu:4", ""},
      {"TITAN X", "5.2 6.1"},
      {"GTX TITAN X", "5.2"},
      {"NVIDIA TITAN X (Pascal)", "6.1"},
      {"gpu:titanxp:4", "6.1"},
      {"TITAN Black", "3.5"},
      {"10de:2330", "9.0"},
      {"[10DE:20b0]", "8.0"},
      {"0x27B810DE", "8.9"},
      {"10de:ffff", ""},
      {"GRID A100DX-3-40C", "8.0"},
      {"NVIDIA H100XM-1-10CME", "9.0"},
      {"NVIDIA RTXA6000-24Q", "8.6"},
      {"NVIDIA RTX6000-Ada-4Q", "8.9"},
      {"GRID RTX6000P-8Q", "7.5"},
      {"GRID V100DX-32Q", "7.0"},
      {"GRID M10-1B4", "5.0"},
      {"NVIDIA L40S-12", "8.9"},
      {"NVIDIA RTX Pro 6000 Blackwell DC-4-96Q", "12.0"},
      {"DGX H100", "9.0"},
      {"DGX Station A100", "8.0"},
      {"GB200 NVL72", "10.0"},
      {"DGX-2", "7.0"},
      {"RTX 4070 Mobile", "8.9"},
      {"GeForce RTX 3080 Max-Q", "8.6"},
      {"RTX 2060 Laptop GPU", "7.5"},
  };
  for (const auto& row : rows)
    CHECK_MESSAGE(architectures_of(lookup_gpu(row.first)) == row.second, std::string(row.first));
}

TEST_CASE("names with slashes, PyTorch's generations and names that are cut short") {
  CHECK(architectures_of(lookup_gpus_with_slashes("AMD Instinct MI60 / MI50")) == "gfx906");
  CHECK(architectures_of(lookup_gpus_with_slashes("A100/H100")) == "8.0 9.0");
  CHECK(lookup_gpus_with_slashes("fleet/h100").empty());
  CHECK(lookup_gpus_with_slashes("/A100/H100").empty());
  CHECK(architectures_of(lookup_generation("Maxwell+Tegra")) == "5.3");
  CHECK_HAS(architectures_of(lookup_generation("Kepler+Tesla")), "3.7");
  CHECK(architectures_of(lookup_gpu_by_start("NVIDIA A100-SXM")) == "8.0");
  CHECK(lookup_gpu_by_start("NVIDIA GeForce ").size() > 1);
}

TEST_CASE("a word with two meanings says so") {
  CHECK_HAS(explain_second_meaning("p4").value_or(Finding()).message,
            "either the GPU Tesla P4 or AWS's P4");
  CHECK(!explain_second_meaning("NVIDIA A2"));
  CHECK(!includes(similar_names("cpu"), "GeForce GPU"));
}

}  // namespace gpuprobe::test
