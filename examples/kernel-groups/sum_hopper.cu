#include "sum.cuh"

// The four warps together multiply 64 x 16 numbers by 16 x 8 ones, which wgmma reads from shared
// memory.
static __global__ void sum_with_wgmma(const uint4* numbers, float* total) {
  __shared__ alignas(128) unsigned ones[thread_count];
  ones[threadIdx.x] = two_ones;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();

  // The matrix's address and its two strides, in units of 16 bytes.
  const unsigned long long b =
      (__cvta_generic_to_shared(ones) & 0x3ffff) >> 4 | 8ULL << 16 | 16ULL << 32;
  const uint4 a = numbers[threadIdx.x];
  float d[4] = {};
  asm volatile(
      "wgmma.fence.sync.aligned;"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, %8, 1, 1, 1, 0;"
      "wgmma.commit_group.sync.aligned;"
      "wgmma.wait_group.sync.aligned 0;"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(b)
      : "memory");
  atomicAdd(total, (d[0] + d[1] + d[2] + d[3]) / 8);
}

void sum_on_hopper(const __half* numbers, float* total) {
  sum_with_wgmma<<<1, thread_count>>>(reinterpret_cast<const uint4*>(numbers), total);
}
