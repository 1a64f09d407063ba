// What a GPU's name tells beside its architecture.
// Sources: NVIDIA's data sheets, and the lists of instance types of AWS, Google Cloud and Azure.
#pragma once

#include "base/text.hpp"
#include "fleet/module.hpp"

namespace gpuprobe::fleet {

/// The bytes that `name` itself says, as "A100 80GB" and the slice "1g.10gb" do.
Number stated_memory(string_view name);

/// The bytes on the label: what `name` itself says, or else the most that its product is sold with.
Number labelled_memory(string_view name);

/// The GPUs of a cloud's instance type, or of a Slurm resource such as "gpu:a100:2".
Number gpus_in_name(string_view name);

}  // namespace gpuprobe::fleet
