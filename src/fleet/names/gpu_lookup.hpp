// GPU names as people type them.
#pragma once

#include "fleet/module.hpp"
#include "gpu/target.hpp"

namespace gpuprobe::fleet {

/// The GPUs that `name` may mean, one for each architecture: none, one, or several when it is
/// ambiguous. Letter case, spacing, the brand and a form factor or memory size do not matter.
/// It may also be a virtual GPU, a system, a cloud's instance type, a Slurm resource or a PCI id.
Targets lookup_gpu(string_view name);

/// The same for the start of a name that was cut short.
Targets lookup_gpu_by_start(string_view start);
/// All the GPUs in a name such as "Instinct MI60 / MI50". None unless each part is exactly one.
Targets lookup_gpus_with_slashes(string_view name);

/// The members of a generation, such as "Ampere" or "RDNA3", without its Jetsons.
Targets lookup_generation(string_view name);

/// The known names nearest to one that lookup_gpu() did not find, for "did you mean".
Strings similar_names(string_view name);

}  // namespace gpuprobe::fleet
