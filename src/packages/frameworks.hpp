// The frameworks that people ask about, and the packages that hold NVIDIA's libraries. This says
// only which packages belong together: what they can do is read from their files.
#pragma once

#include "base/text.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

/// The lists are of words. One that ends in '*' stands for each name that starts so.
struct Framework {
  const char* module;         ///< As Python imports it.
  const char* distributions;  ///< The packages that it is installed as.
  const char* parts;          ///< Those that hold its code beside them.
  const char* opens_by_name;  ///< The libraries that it needs and does not link: "cudnn".
  const char* gpu_build;      ///< How to get from its CPU build to one for CUDA.
  const char* preload = "";   ///< What a program must do before it finds libraries in other wheels.
  bool searches_cuda_home = false;
};

inline constexpr Framework frameworks[] = {
    {"torch", "torch pytorch", "libtorch torch-directml", "",
     "Install a build of torch whose version ends in +cu or +rocm; PyTorch's site has the "
     "command."},
    {"tensorflow",
     "tensorflow tensorflow-cpu tensorflow-gpu tensorflow-rocm tensorflow-intel "
     "tensorflow-directml tf-nightly*",
     "tensorflow-base libtensorflow* tensorflow-directml-plugin",
     "cudart cublas cufft cusolver cusparse cudnn",
     "Uninstall it, and install tensorflow[and-cuda]."},
    {"jax", "jax", "jaxlib jax-cuda* jax-rocm*", "cudart cublas cufft cusolver cusparse cudnn",
     "Install jax[cuda13], or jax[cuda12] for a driver before 580."},
    {"onnxruntime",
     "onnxruntime onnxruntime-gpu onnxruntime-directml onnxruntime-rocm onnxruntime-migraphx "
     "onnxruntime-training",
     "", "cudnn", "Uninstall it, and install onnxruntime-gpu.", "call onnxruntime.preload_dlls()"},
    {"cupy", "cupy cupy-cuda* cupy-rocm*", "cupy-core", "nvrtc",
     "Install cupy-cuda13x, or cupy-cuda12x for a driver before 580.", "", true},
    {"mxnet", "mxnet mxnet-cu*", "libmxnet", "",
     "Uninstall it, and install a build whose name starts with mxnet-cu."},
};

/// Null when `package` is no distribution of one.
const Framework* framework_installed_as(string_view package);
/// Null when `package` is no part of one.
const Framework* framework_with_part(string_view package);

/// "cudart" for nvidia-cuda-runtime-cu12 and for conda's cuda-cudart: the library that such a
/// package has, in lower case.
std::string library_in_package(string_view package);
}  // namespace gpuprobe::packages
