"""Kernels that compile for some GPUs only."""


def kernel(name, instruction):
    """A source with a kernel, and a function `name` that launches it."""
    body = f'static __global__ void run_{name}() {{ asm volatile("{instruction}"); }}\n'
    return f"{body}void {name}() {{ run_{name}<<<1, 1>>>(); }}\n"


AMPERE = kernel("ampere", "cp.async.commit_group;")
HOPPER = kernel("hopper", "wgmma.fence.sync.aligned;")
FP4 = kernel("fp4", "{ .reg .b8 b; .reg .f32 f; cvt.rn.satfinite.e2m1x2.f32 b, f, f; }")

# Each but `works` does its work on 8.0 alone. `greedy` needs too many registers for 1,024 threads.
HOLLOW = r"""
#include <cassert>
#include <cstdio>
#define OLD (__CUDA_ARCH__ < 900)
extern "C" __global__ void works(int* x) { *x = 1; }
extern "C" __global__ void empty(int* x) {
#if OLD
  *x = 1;
#endif
}
extern "C" __global__ void traps(int* x) {
#if OLD
  *x = 1;
#else
  __trap();
#endif
}
extern "C" __global__ void complains(int* x) {
#if OLD
  *x = 1;
#else
  printf("not built for this GPU\n");
  __trap();
#endif
}
extern "C" __global__ void asserts(int* x) {
#if OLD
  *x = 1;
#else
  assert(false);
#endif
}
#if OLD
extern "C" __global__ void absent(int* x) { *x = 1; }
#endif
extern "C" __global__ void checks(int* x) {
  if (*x < 0) __trap();
  *x = 1;
}
extern "C" __global__ void greedy(volatile float* x) {
#if OLD
  float kept[8];
#else
  float kept[100];
#endif
#pragma unroll
  for (int i = 0; i < sizeof kept / 4; ++i) kept[i] = x[i];
#pragma unroll
  for (int i = 0; i < sizeof kept / 4; ++i) x[i] = kept[sizeof kept / 4 - 1 - i];
}
"""

# Each has shared memory, a bound or a stack.
NUMBERS = """
template <int n> __global__ void shares(float* x) { __shared__ float s[n]; s[threadIdx.x] = *x; __syncthreads(); *x = s[n - 1 - threadIdx.x]; }
template __global__ void shares<1000>(float*);
__global__ void __launch_bounds__(96) bounded(float* x) { *x = 1; }
__global__ void stacks(int* x) { volatile int own[50]; own[*x] = 1; *x = own[x[1]]; }
"""

# `mix` keeps COUNT values at a time. `calls` leaves that to a function.
HUNGRY = """
#ifndef COUNT
#define COUNT 50
#endif
template <class T> __device__ __forceinline__ void stir(T* p, int n) {
  T v[COUNT];
#pragma unroll
  for (int i = 0; i < COUNT; ++i) v[i] = p[i * n + threadIdx.x];
  for (int r = 0; r < n; ++r) {
#pragma unroll
    for (int i = 0; i < COUNT; ++i) v[i] = v[i] * v[(i + 7) % COUNT] + r;
  }
#pragma unroll
  for (int i = 0; i < COUNT; ++i) p[i * n + threadIdx.x] = v[i];
}
extern "C" __global__ void mix(float* p, int n) { stir(p, n); }
#ifdef CALLS
extern "C" __device__ __noinline__ void callee(double* p, int n) { stir(p, n); }
extern "C" __global__ void calls(double* p, int n) { callee(p, n); }
#endif
"""
