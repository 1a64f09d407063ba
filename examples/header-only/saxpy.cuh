#pragma once

#include <gpu_config.h>

#if GPUPROBE_ALL_HAVE_BF16
#include <cuda_bf16.h>
using Real = __nv_bfloat16;
#define SAXPY_REAL "bf16"
#else
using Real = float;
#define SAXPY_REAL "fp32"
#endif

template <class Number>
__global__ void saxpy(Number a, const Number* x, Number* y) {
  y[threadIdx.x] += a * x[threadIdx.x];
}
