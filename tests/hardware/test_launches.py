"""What gpuprobe kernels says, against real launches."""

import pytest

from support import tools
from support.kernels import HOLLOW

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
