#include <gpu_config.h>

#include <cstdio>

#include "sum.cuh"

static __global__ void sum_anywhere(const __half* numbers, float* total) {
  float sum = 0;
  for (int i = 0; i < numbers_per_thread; ++i)
    sum += __half2float(numbers[threadIdx.x * numbers_per_thread + i]);
  atomicAdd(total, sum);
}

// Gives the name of the kernel that it has started. A group that was left out must not be linked
// to.
static const char* start_best_kernel(int cc, const __half* numbers, float* total) {
#if GPUPROBE_KERNELS_HOPPER
  if (GPUPROBE_KERNELS_HOPPER_RUN_ON(cc)) {
    sum_on_hopper(numbers, total);
    return "Hopper";
  }
#endif
#if GPUPROBE_KERNELS_AMPERE
  if (GPUPROBE_KERNELS_AMPERE_RUN_ON(cc)) {
    sum_on_ampere(numbers, total);
    return "Ampere";
  }
#endif
  sum_anywhere<<<1, thread_count>>>(numbers, total);
  return "generic";
}

static bool failed(cudaError_t status) {
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}

int main() {
  constexpr int count = thread_count * numbers_per_thread;
  cudaDeviceProp gpu{};
  __half* numbers = nullptr;
  float* total = nullptr;
  if (failed(cudaGetDeviceProperties(&gpu, 0)) ||
      failed(cudaMallocManaged(&numbers, count * sizeof *numbers)) ||
      failed(cudaMallocManaged(&total, sizeof *total)))
    return 1;
  for (int i = 0; i < count; ++i) numbers[i] = __float2half(static_cast<float>(i % 8));
  *total = 0;

  const char* kernel = start_best_kernel(gpu.major * 10 + gpu.minor, numbers, total);
  if (failed(cudaGetLastError()) || failed(cudaDeviceSynchronize())) return 1;
  std::printf("The %s kernel says %g\n", kernel, *total);
}
