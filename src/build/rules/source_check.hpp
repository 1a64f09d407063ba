// gpuprobe_check_source(): which architectures to try a source for, and what comes of the tries.
#pragma once

#include "build/answer.hpp"
#include "toolchain/compiler.hpp"

namespace gpuprobe::build {

struct Tries {
  ArchList passed;
  ArchList failed;
};

/// What to try next, side by side; empty when all is known. First come the entries of the build's
/// list. A GPU whose entry fails then gets its own architecture, and that with `f` and with `a`.
ArchList next_tries(const CudaChoice& build, const Compiler& compiler, const Tries& tries);

/// The list for the GPUs that take the source. It has PTX if the build's has.
ArchList list_that_compiles(const CudaChoice& build, const Tries& tries);

}  // namespace gpuprobe::build
