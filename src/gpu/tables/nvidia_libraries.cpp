#include "gpu/tables/nvidia_libraries.hpp"

namespace gpuprobe::gpu {

std::string library_stem(string_view name) {
  const std::string stem = lower(until(name, ".-"));
  return starts_with(stem, "lib") ? stem.substr(3) : stem.substr(0, stem.find("64_"));
}

bool is_nvidias_library(string_view name) {
  const std::string stem = library_stem(name);
  // A part has its library's name before an underscore: cudnn_ops, nvinfer_plugin.
  return is_one_of(until(stem, "_"),
                   {"cublas",     "cublaslt",    "cublasmp", "cudart",     "cudnn",    "cudss",
                    "cufft",      "cufftw",      "cufile",   "cupti",      "curand",   "cusolver",
                    "cusolvermg", "cusolvermp",  "cusparse", "cusparselt", "cutensor", "cutensormg",
                    "custatevec", "cutensornet", "nccl",     "nppc",       "nppial",   "nppicc",
                    "nppidei",    "nppif",       "nppig",    "nppim",      "nppist",   "nppisu",
                    "nppitc",     "npps",        "nvblas",   "nvcomp",     "nvinfer",  "nvjitlink",
                    "nvjpeg",     "nvjpeg2k",    "nvperf",   "nvrtc",      "nvshmem"}) &&
         (contains(name, ".so.") || starts_with(stem, "nvperf_") ||
          ends_with(lower(name), ".dll") || (contains(name, "_static") && ends_with(name, ".a")));
}

Version cuda_major_of_library(string_view name) {
  const std::string stem = library_stem(name);
  const string_view version = contains(name, ".so.") ? after(name, ".so.") : after(name, "64_");
  std::int64_t major = parse_number(until(version, "._")).value_or(0);
  if (stem == "cufft" && major >= 11) {
    ++major;
  } else if (stem == "cusolver" && major == 12) {
    major = 13;
  } else if (!is_one_of(stem, {"cudart", "cublas", "cublaslt", "nvjitlink", "nvjpeg"})) {
    return {};
  }
  return major >= 10 && major < 100 ? Version{static_cast<int>(major), 0} : Version();
}

bool is_driver_library(string_view name) {
  return starts_with(name, "libcuda.so") || starts_with(name, "libnvidia-") ||
         starts_with(name, "libnvcuvid.so") || is_one_of(lower(name), {"nvcuda.dll", "nvml.dll"});
}

}  // namespace gpuprobe::gpu
