__global__ void add_square(int* sum) {
  const int i = static_cast<int>(threadIdx.x) + 1;
  atomicAdd(sum, i * i);
}

bool sum_squares_on_gpu(int device, int count, int& sum) {
  int* on_gpu = nullptr;
  cudaSetDevice(device);
  cudaMalloc(&on_gpu, sizeof sum);
  cudaMemset(on_gpu, 0, sizeof sum);
  add_square<<<1, count>>>(on_gpu);
  cudaMemcpy(&sum, on_gpu, sizeof sum, cudaMemcpyDeviceToHost);
  cudaFree(on_gpu);
  return cudaGetLastError() == cudaSuccess;
}
