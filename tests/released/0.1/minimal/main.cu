#include <gpu_config.h>

#include <cstdio>

__global__ void answer(int* out) { *out = 42; }

// The startup check has run before this, so there is a GPU that the kernel was built for.
int main() {
  std::printf("Built for %s\n", GPUPROBE_CUDA_ARCHITECTURES);
  int* on_gpu = nullptr;
  int result = 0;
  cudaMalloc(&on_gpu, sizeof result);
  answer<<<1, 1>>>(on_gpu);
  cudaMemcpy(&result, on_gpu, sizeof result, cudaMemcpyDeviceToHost);
  if (const cudaError_t error = cudaGetLastError()) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 2;
  }
  std::printf("The GPU says %d\n", result);
}
