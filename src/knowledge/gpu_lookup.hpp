// GPU names as people type them.
#pragma once

#include "model/target.hpp"

namespace gpuprobe::detail {

/// The GPUs that `name` may mean, one for each architecture: none, one, or several when it is
/// ambiguous. Letter case, spacing, the brand and a form factor or memory size do not matter.
Targets lookup_gpu(string_view name);

/// The members of a generation, such as "Ampere" or "RDNA3", without its Jetsons.
Targets lookup_generation(string_view name);

/// The known names nearest to one that lookup_gpu() did not find, for "did you mean".
Strings similar_names(string_view name);

}  // namespace gpuprobe::detail
