// rocBLAS keeps its matrix kernels in files of their own, and aborts on a GPU that has none.
#pragma once

#include "base/text.hpp"
#include "loader/module.hpp"

namespace gpuprobe::loader {

struct RocblasKernels {
  std::string folder;  ///< Empty when none was found.
  Strings processors;  ///< That its files are named for.
};

/// Those that the library in `library_folder` would take.
RocblasKernels rocblas_kernels_beside(const std::string& library_folder);

}  // namespace gpuprobe::loader
