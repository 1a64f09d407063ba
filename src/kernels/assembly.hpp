// Has the toolkit's ptxas say what PTX needs on a GPU, which the driver settles only at run time.
#pragma once

#include "kernels/file_kernels.hpp"
#include "kernels/rules/pattern.hpp"

namespace gpuprobe::kernels {

struct Assembly {
  std::string ptxas;  ///< Empty when there is none.
  Hosts gpus;
  std::vector<Pattern> kernels;  ///< Empty for all.
};

/// Fills in `assembled` of `units`, which are all that `reader` has read. Gives a note for each
/// thing that ptxas has refused.
Findings assemble_ptx(const FileKernelReader& reader, FileKernels& units, const Assembly& assembly);

}  // namespace gpuprobe::kernels
