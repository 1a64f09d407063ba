// Each kernel adds 1024 numbers to `total`, with one block of 128 threads.
#pragma once

#include <cuda_fp16.h>

constexpr int thread_count = 128;
constexpr int numbers_per_thread = 8;
constexpr unsigned two_ones = 0x3c003c00;  // A pair of halves.

void sum_on_ampere(const __half* numbers, float* total);
void sum_on_hopper(const __half* numbers, float* total);
