// Usage: app [auto|cpu|cuda:N]
#include <gpu_config.h>
#include <gpuprobe/gpuprobe.hpp>

#include <cstdio>

bool sum_squares_on_gpu(int device, int count, int& sum);

int main(int argc, char** argv) {
  const gpuprobe::DeviceChoice choice = gpuprobe::choose_device(argc > 1 ? argv[1] : "auto");
  std::fputs(choice.text().c_str(), stderr);
  if (!choice) return 1;

  int sum = 0;
  if (choice.name == "cpu") {
    for (int i = 1; i <= 100; ++i) sum += i * i;
  } else {
#if GPUPROBE_HAS_CUDA
    if (!sum_squares_on_gpu(choice.index, 100, sum)) return 2;
#endif
  }
  std::printf("The first 100 squares add up to %d, computed on %s\n", sum, choice.name.c_str());
}
