#include "sum.cuh"

// Each warp multiplies its 16 x 16 numbers by 16 x 8 ones, so each of 8 columns holds every number
// once.
static __global__ void sum_with_mma(const uint4* numbers, float* total) {
  const uint4 a = numbers[threadIdx.x];
  float d[4] = {};
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %8}, {%0, %1, %2, %3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(two_ones));
  atomicAdd(total, (d[0] + d[1] + d[2] + d[3]) / 8);
}

void sum_on_ampere(const __half* numbers, float* total) {
  sum_with_mma<<<1, thread_count>>>(reinterpret_cast<const uint4*>(numbers), total);
}
