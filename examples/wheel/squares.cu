__device__ unsigned long long total;

__global__ void add_squares(int count) {
  for (unsigned long long n = threadIdx.x + 1; n <= count; n += blockDim.x)
    atomicAdd(&total, n * n);
}

bool sum_of_squares(int device, int count, unsigned long long& sum) {
  sum = 0;
  if (cudaSetDevice(device) != cudaSuccess ||
      cudaMemcpyToSymbol(total, &sum, sizeof sum) != cudaSuccess)
    return false;
  if (count > 0) add_squares<<<1, 256>>>(count);
  return cudaGetLastError() == cudaSuccess &&
         cudaMemcpyFromSymbol(&sum, total, sizeof sum) == cudaSuccess;
}
