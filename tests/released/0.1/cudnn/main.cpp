#include <cudnn.h>
#include <gpu_config.h>

#include <cstdio>

static_assert(gpuprobe::config::cudnn_version_major == CUDNN_MAJOR, "another cuDNN's header");

int main() {
  std::printf("Built with cuDNN %d.%d, running with %zu\n", GPUPROBE_CUDNN_VERSION_MAJOR,
              GPUPROBE_CUDNN_VERSION_MINOR, cudnnGetVersion());
}
