// GPUPROBE_RUN_KERNEL compiles this. src/inventory/launch.cpp has it as PTX, and checks the result.
extern "C" __global__ void gpuprobe_trial(unsigned* values) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = values[i] * 3 + i;
}
