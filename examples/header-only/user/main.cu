#include <cstdio>
#include <saxpy.cuh>

template __global__ void saxpy(Real, const Real*, Real*);

int main() { std::puts("saxpy computes in " SAXPY_REAL); }
