"""What gpuprobe kernels says, against real launches."""

import pytest

from support import tools
from support.kernels import HOLLOW, HUNGRY, NUMBERS

pytestmark = pytest.mark.hardware
LAUNCHER = r"""
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
int main(int, char** arguments) {
  cudaLibrary_t library;
  cudaKernel_t kernel;
  int* value;
  if (cudaMallocManaged(&value, 4096) || cudaLibraryLoadFromFile(&library, "k.fatbin", 0, 0, 0, 0, 0, 0)) return 1;
  *value = 0;
  void* values[] = {&value};
  std::puts(cudaLibraryGetKernel(&kernel, library, arguments[1])                   ? "absent"
            : cudaLaunchKernel((void*)kernel, 1, std::atoi(arguments[2]), values, 0, 0) ? "too-large"
            : cudaDeviceSynchronize()                                              ? "trap"
            : *value                                                               ? "runs"
                                                                                   : "empty");
}
"""


def test_absent_empty_trapping_and_too_large_launches(world):
    nvcc = tools.program("nvcc")
    gpu = world.real().gpuprobe("--json").json["devices"][0]["arch"].removeprefix("sm_")
    # The kernels are whole in PTX for 7.5, and hollow in this GPU's own code.
    source = world.write("k.cu", HOLLOW.replace("__CUDA_ARCH__ < 900", f"__CUDA_ARCH__ < {gpu}0"))
    images = [
        f"-gencode=arch=compute_{gpu},code=sm_{gpu}",
        "-gencode=arch=compute_75,code=compute_75",
    ]
    world.run(nvcc, "-fatbin", *images, source, "-o", "k.fatbin").succeeded()
    world.run(nvcc, world.write("launch.cu", LAUNCHER), "-o", "launch").succeeded()

    def launch(name, threads):
        return world.run("./launch", name, threads).succeeded().out.split()[-1]

    for kernel in world.gpuprobe("kernels", "--json", "k.fatbin", "--targets", gpu).json["kernels"]:
        (said,) = kernel["targets"]
        if kernel["name"] == "greedy":
            assert (
                launch("greedy", said["max_block"])
                != "too-large"
                == launch("greedy", said["max_block"] + 1)
            )
        else:
            assert launch(kernel["name"], 1) == said["state"], kernel["name"]


SIZED_LAUNCHER = r"""
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
int main(int, char** arguments) {
  cudaLibrary_t library;
  cudaKernel_t kernel;
  float* data;
  int zero = 0, blocks = 0, threads = std::atoi(arguments[2]), bytes = std::atoi(arguments[3]);
  if (cudaMallocManaged(&data, 1 << 20) || cudaLibraryLoadFromFile(&library, "k.fatbin", 0, 0, 0, 0, 0, 0) ||
      cudaLibraryGetKernel(&kernel, library, arguments[1])) return 1;
  void* values[] = {&data, &zero};
  if (!cudaFuncSetAttribute((void*)kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) &&
      !cudaLaunchKernel((void*)kernel, 1, threads, values, bytes, 0))
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (void*)kernel, threads, bytes);
  std::printf("%d\n", blocks);
}
"""


@pytest.mark.parametrize("code", ["sm", "compute"])
def test_launches_on_both_sides_of_each_limit(world, code):
    nvcc = tools.program("nvcc")
    device = world.real().gpuprobe("--json").json["devices"][0]
    gpu = device["arch"].removeprefix("sm_")
    image = f"-gencode=arch=compute_{gpu},code={code}_{gpu}"
    source = world.write("k.cu", HUNGRY + NUMBERS)
    world.run(nvcc, "-fatbin", image, source, "-o", "k.fatbin").succeeded()
    world.run(nvcc, world.write("launch.cu", SIZED_LAUNCHER), "-o", "launch").succeeded()

    def ask(threads, size):
        options = ["--targets", "native", "--threads", threads, "--shared-memory", size]
        found = world.gpuprobe("kernels", "--json", "k.fatbin", *options).json["kernels"]
        return {kernel["symbol"]: kernel["targets"][0] for kernel in found}

    for symbol, facts in ask(1, 0).items():
        most = device["shared_memory_per_block_optin"] - facts["shared_memory"]
        block = facts["max_block"]
        for threads, size in ((block, 0), (block + 1, 0), (32, most), (32, most + 1), (64, 9000)):
            blocks = int(world.run("./launch", symbol, threads, size).succeeded().out.split()[-1])
            said = ask(threads, size)[symbol]
            assert (said["launches"], said["resident_blocks"]) == (blocks > 0, blocks), symbol
