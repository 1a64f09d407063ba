// One verdict over GPU, driver, toolkit, host compiler and cuDNN.
#pragma once

#include <gpuprobe/results.hpp>

#include "loader/loaded_library.hpp"
#include "loader/rocblas.hpp"
#include "setup/module.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::setup {

struct DoctorFacts {
  Machine machine;  ///< With its software, and the findings about its GPUs only.
  CudaRequest request;
  CudaToolchain cuda;
  HipToolchain hip;  ///< Looked for only beside an AMD GPU, as `rocblas` is.
  RocblasKernels rocblas;
  Findings of_libraries;
  LoadedLibrary cudnn;
  /// False when the question is about Python packages, which bring their own libraries. Nothing but
  /// `machine` is known then.
  bool about_building = true;
};

Diagnosis examine(const DoctorFacts& facts);

}  // namespace gpuprobe::setup
