#include "gpu/tables/nvidia_libraries.hpp"

namespace gpuprobe::gpu {

std::string library_stem(string_view name) {
  const std::string stem = lower(until(name, ".-"));
  return starts_with(stem, "lib") ? stem.substr(3) : stem.substr(0, stem.find("64_"));
}

bool is_nvidias_library(string_view name) {
  const std::string stem = library_stem(name);
  if (stem == "cudadevrt") return true;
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
  } else if (!is_one_of(stem, {"cudart", "cublas", "cublaslt", "nvjitlink", "nvjpeg", "nvrtc"})) {
    return {};
  }
  return major >= 10 && major < 100 ? Version{static_cast<int>(major), 0} : Version();
}

bool is_nvidias_kernel(string_view symbol) {
  const bool is_gemm_for_one_generation =
      is_one_of(until(symbol, "_"), {"maxwell", "volta", "turing", "ampere", "cutlass3x"}) &&
      contains(symbol, "gemm");
  const bool of_cublas = contains_any(
      symbol,
      {"N8cublasLt", "N6cublas", "x_cublas", "cask_", "cublasGemv", "cublasSplitKParams", "_xmma_",
       "nvjet_", "gemm_128x128x8_", "fermiPlus", "readWrite_alignment_kernel", "cuds_symv",
       "gemm_kernel_nolb", "syherk_kernel_ldgsts", "cutlass_70_", "cutlass_75_", "cutlass_80_"});
  const bool of_cusparse = contains_any(symbol, {"N8cusparse", "7EllGemm"});
  const bool of_cusolver = contains_any(
      symbol, {"pegasus_", "getrf_wo_pivot_params", "getrf_square_cta", "lapack_lacpy_kernel"});
  const bool of_cufft =
      contains_any(symbol, {"3EPTIJ", "RealComplex_st", "separate_callback_loader"});
  const bool of_curand_or_npp =
      contains_any(symbol, {"10rng_configI", "InLargeImage", "10LargeImageI", "SignalSourceNaive"});
  return is_gemm_for_one_generation || of_cublas || of_cusparse || of_cusolver || of_cufft ||
         of_curand_or_npp;
}

std::string library_in_file(string_view name) {
  const std::string word(until(library_stem(name), "_"));
  return word == "cublaslt" ? "cublas" : word;
}

bool is_essential_library(string_view library) { return is_one_of(library, {"cublas", "cudnn"}); }

bool is_profilers_file(string_view name) {
  return is_one_of(library_in_file(name),
                   {"cupti", "nvperf", "checkpoint", "pcsamplingutil", "proton"}) ||
         contains(name, "profiler");
}

bool is_driver_library(string_view name) {
  return starts_with(name, "libcuda.so") || starts_with(name, "libnvidia-") ||
         starts_with(name, "libnvcuvid.so") || is_one_of(lower(name), {"nvcuda.dll", "nvml.dll"});
}

}  // namespace gpuprobe::gpu
