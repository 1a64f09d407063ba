// What clouds, schedulers and the PCI bus call GPUs.
// Sources: the lists of instance types of AWS, Google Cloud and Azure.
#pragma once

#include "base/text.hpp"
#include "fleet/module.hpp"
#include "gpu/tables/chips.hpp"

namespace gpuprobe::fleet {

/// The product that a cloud's instance type, a Slurm resource or a line of lspci's stands for:
/// "A10G" for "g5.xlarge", "a100" for "gpu:a100:4". Empty when `name` is neither.
std::string product_behind(string_view name);

/// "gpu:a100:4" for "gpu:a100:4(S:0,1),shard:a100:16". Any other text comes back as it is.
std::string without_slurms_extras(string_view text);

/// The chip behind "10de:2330", "[10de:2330]", "0x2330" or nvidia-smi's "0x233010DE". Null for any
/// other.
const PciRange* nvidia_chip_named(string_view name);

struct TwofoldName {
  const char* word;
  const char* gpu;
  const char* family;
  const char* familys_gpu;
  const char* example;
};

inline constexpr TwofoldName twofold_names[] = {
    {"p4", "Tesla P4", "AWS's P4 machines", "A100", "p4d.24xlarge"},
    {"p6", "Tesla P6", "AWS's P6 machines", "B200", "p6-b200.48xlarge"},
    {"a2", "NVIDIA A2", "Google's A2 machines", "A100", "a2-highgpu-1g"},
};

}  // namespace gpuprobe::fleet
