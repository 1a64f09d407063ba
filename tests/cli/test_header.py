"""gpuprobe header."""

import pytest

from support import tools


@pytest.mark.parametrize(
    ("compiler", "standard", "suffix"),
    [
        ("gcc", "c89", "c"),
        ("g++", "c++98", "cpp"),
        ("g++", "c++11", "cpp"),
        ("nvcc", "c++17", "cu"),
    ],
)
def test_header_is_valid_in_each_language(world, compiler, standard, suffix):
    world.gpus(80, 86).gpuprobe("header", "-o", "gpu_config.h").succeeded()
    source = """#include "gpu_config.h"
#include <gpuprobe/gpuprobe.h>
#if GPUPROBE_MIN_COMPUTE_CAPABILITY != 80 || GPUPROBE_MAX_COMPUTE_CAPABILITY != 86 || !GPUPROBE_ALL_HAVE_BF16 || GPUPROBE_ALL_HAVE_FP8 || GPUPROBE_DEVICE_COUNT != 2
#error
#endif
#if defined(__cplusplus) && __cplusplus >= 201103L
static_assert(gpuprobe::config::cuda_version == 13000 && gpuprobe::config::warp_size == 32, "");
#endif
"""
    strict = (
        [] if compiler == "nvcc" else ["-Wall", "-Wextra", "-Wundef", "-pedantic-errors", "-Werror"]
    )
    world.run(
        compiler,
        f"-std={standard}",
        *strict,
        f"-I{tools.PREFIX}/include",
        "-c",
        world.write(f"use.{suffix}", source),
    ).succeeded()


def test_header_has_nothing_that_changes_by_itself(world):
    first = world.gpus({"capability": 90, "used_mib": 1}).gpuprobe("header").out
    assert (
        world.gpus({"capability": 90, "used_mib": 999, "uuid": "GPU-1"}).gpuprobe("header").out
        == first
    )
    assert "/" not in first.replace("/*", "").replace("*/", "").replace("//", "")


def test_cpu_flags_on_request(world):
    world.system_file(
        "/proc/cpuinfo", "processor\t: 0\nmodel name\t: A CPU\nflags\t\t: sse pni avx2 f16c\n"
    )
    assert "CPU_HAS" not in world.gpuprobe("header").out
    header = world.gpuprobe("header", "--cpu-features").out
    assert (
        "CPU_HAS_SSE3 1" in header and "CPU_HAS_F16C 1" in header and "CPU_HAS_AVX512F 0" in header
    )
