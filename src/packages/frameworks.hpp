// The frameworks that people ask about: which packages belong together, and how each loads NVIDIA's
// libraries. What they can do is read from their files.
#pragma once

#include "base/text.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

/// Releases are given as specifiers.
inline constexpr const char* every_release = "";
inline constexpr const char* no_release = "<0";

/// How a release gets at the libraries in NVIDIA's wheels, by their paths.
struct WheelLoading {
  /// The releases that load those which the loader does not find.
  const char* last_resort_in = every_release;
  const char* first = "";     ///< Those that it loads before the loader searches. "*" is all.
  const char* first_in = "";  ///< The releases that do so.
};

/// The lists are of words. One that ends in '*' stands for each name that starts so.
struct Framework {
  const char* module;         ///< As Python imports it.
  const char* distributions;  ///< The packages that it is installed as.
  const char* parts;          ///< Those that hold its code beside them.
  const char* gpu_build;      ///< What to install in place of its CPU build, if that has a name.
  const char* advice;         ///< What else there is to say about that.
  WheelLoading wheels = {};
  /// The libraries that it needs and does not link: "cudnn". With "*", those that its core names.
  const char* opens_by_name = "";
  const char* opener = "";   ///< The library that opens them, where it is not the core.
  const char* preload = "";  ///< What a program must do before it finds libraries in other wheels.
  const char* imports = "";  ///< A framework that it imports whenever that is installed.
  bool searches_cuda_home = false;  ///< As a last resort.
};

/// One that loads another comes after it.
inline constexpr Framework frameworks[] = {
    {"torch", "torch pytorch", "libtorch torch-directml", "",
     "Install a build of torch whose version ends in +cu or +rocm; PyTorch's site has the command.",
     WheelLoading{every_release, "nvjitlink nvrtc", ">=2.6.0.dev0"}},
    {"tensorflow",
     "tensorflow tensorflow-cpu tensorflow-gpu tensorflow-rocm tensorflow-intel "
     "tensorflow-directml tf-nightly*",
     "tensorflow-base libtensorflow* tensorflow-directml-plugin", "tensorflow[and-cuda]", "",
     WheelLoading{no_release}, /*opens_by_name=*/"cudart cublas cufft cusolver cusparse cudnn",
     /*opener=*/"libtensorflow_framework"},
    {"jax", "jax", "jaxlib jax-cuda* jax-rocm*", "jax[cuda13]",
     "For a driver before 580, take jax[cuda12].", WheelLoading{every_release, "*", ">=0.6.2"},
     /*opens_by_name=*/"cudart cublas cufft cusolver cusparse cudnn cupti"},
    {"onnxruntime",
     "onnxruntime onnxruntime-gpu onnxruntime-directml onnxruntime-rocm onnxruntime-migraphx "
     "onnxruntime-training",
     "", "onnxruntime-gpu", "", WheelLoading{}, /*opens_by_name=*/"cudnn", /*opener=*/"",
     /*preload=*/"call onnxruntime.preload_dlls()"},
    {"cupy", "cupy cupy-cuda* cupy-rocm*", "cupy-core", "cupy-cuda13x",
     "For a driver before 580, take cupy-cuda12x.", WheelLoading{">=14", "*", ">=14"},
     /*opens_by_name=*/"nvrtc", /*opener=*/"", /*preload=*/"", /*imports=*/"",
     /*searches_cuda_home=*/true},
    {"mxnet", "mxnet mxnet-cu*", "libmxnet", "",
     "Uninstall it, and install a build whose name starts with mxnet-cu."},
    {"ctranslate2", "ctranslate2", "", "", "Build it with -DWITH_CUDA=ON.",
     WheelLoading{no_release},
     /*opens_by_name=*/"*", /*opener=*/"", /*preload=*/"", /*imports=*/"torch"},
    {"llama_cpp", "llama-cpp-python", "llama.cpp", "",
     "Set CMAKE_ARGS=-DGGML_CUDA=on, and install it again with --no-cache-dir."},
};

/// Whether `name` is in one of the lists above.
bool is_listed(string_view name, const char* list);

/// Null when `package` is no distribution of one.
const Framework* framework_installed_as(string_view package);
/// Null when `package` is no part of one.
const Framework* framework_with_part(string_view package);

/// Whether it is one of the names that Triton is installed as.
bool is_triton(string_view package);

/// "cudart" for nvidia-cuda-runtime-cu12 and for conda's cuda-cudart: the library that such a
/// package has, in lower case.
std::string library_in_package(string_view package);
}  // namespace gpuprobe::packages
