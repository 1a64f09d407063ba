"""NCCL and TensorRT are held against the build. TensorRT is a mock, since no registry has its libraries."""

import pytest

from support import tools
from support.project import shown

pytestmark = pytest.mark.slow


def tensorrt(world, version, prefix="trt", lib="lib"):
    macros = zip(("MAJOR", "MINOR", "PATCH"), version.split("."))
    text = "".join(f"#define NV_TENSORRT_{name} {value}\n" for name, value in macros)
    world.write(f"{prefix}/include/NvInferVersion.h", text)
    for stem in ("nvinfer", "nvonnxparser", "nvinfer_plugin"):
        world.library(f"{prefix}/{lib}/lib{stem}.so.{version}", f"int {stem}(void) {{ return 0; }}")
    return world.folder / prefix


def nccl(world, cuda):
    world.write(
        "nccl/include/nccl.h", "#define NCCL_MAJOR 2\n#define NCCL_MINOR 21\n#define NCCL_PATCH 5\n"
    )
    world.library(
        "nccl/lib/libnccl.so.2", f'const char banner[] = "NCCL version 2.21.5+cuda{cuda}";'
    )
    return world.folder / "nccl"


def find(project, component, more="", **settings):
    text = f"""project(app C)
find_package(GpuProbe OPTIONAL_COMPONENTS {component})
message(STATUS "found=<${{GpuProbe_{component}_VERSION}}>")
{more}"""
    return project.write(text).configure(**{"GPUPROBE_TARGETS": "A100", **settings}).succeeded()


@pytest.mark.parametrize(
    ("version", "gpu", "fix"),
    [
        ("10.7.0", "A100", ""),
        ("10.7.0", "RTX 5070 Ti", "10.8 or newer"),
        ("10.5.0", "V100", "10.4, the last"),
    ],
)
def test_tensorrt_is_held_against_the_gpus(world, project, version, gpu, fix):
    root, nvcc = tensorrt(world, version), tools.nvcc("12.9")
    run = find(
        project, "TensorRT", TENSORRT_ROOT=root, GPUPROBE_TARGETS=gpu, CMAKE_CUDA_COMPILER=nvcc
    )
    assert (f"Use TensorRT {fix}" in run.err) == bool(fix)


@pytest.mark.parametrize(
    ("name", "below"),
    [
        ("TensorRT_ROOT", ""),
        ("TENSORRT_INCLUDE_DIR", "include"),
        ("TRT_LIBPATH", "targets/x86_64-linux-gnu/lib"),
        ("TENSORRT_LIBRARY", "targets/x86_64-linux-gnu/lib/libnvinfer.so.10"),
    ],
)
def test_any_hint_finds_both_parts_and_the_further_targets(world, project, name, below):
    root = tensorrt(world, "10.9.0", lib="targets/x86_64-linux-gnu/lib")
    project.file(
        "main.c",
        "int nvonnxparser(void), nvinfer_plugin(void), nvinfer(void);\nint main(void) { return nvonnxparser() + nvinfer_plugin() + nvinfer(); }",
    )
    more = "add_executable(app main.c)\ntarget_link_libraries(app GpuProbe::tensorrt_onnxparser GpuProbe::tensorrt_plugin)"
    assert shown(find(project, "TensorRT", more, **{name: root / below}), "found") == "10.9.0"
    project.build().succeeded()


def test_the_newest_library_wins_by_number(world, project):
    for version in ("10.10.0", "10.9.0"):
        world.write(f"trt/lib/libnvinfer.so.{version}", "")
    world.write("trt/include/NvInferVersion.h", "")
    find(project, "TensorRT", TENSORRT_ROOT=world.folder / "trt")
    assert project.cached("GpuProbe_TensorRT_LIBRARY").endswith("10.10.0")


@pytest.mark.parametrize(
    ("toolkit", "gpu", "said"),
    [
        ("13.0", "A100", "built for CUDA 12"),
        ("12.9", "B200", "no machine code for B200"),
        ("12.9", "L4", ""),
    ],
)
def test_nccl_is_held_against_the_toolkit_and_the_gpus(world, project, toolkit, gpu, said):
    run = find(
        project,
        "NCCL",
        NCCL_ROOT=nccl(world, "12.4"),
        GPUPROBE_TARGETS=gpu,
        CMAKE_CUDA_COMPILER=tools.nvcc(toolkit),
    )
    assert said in run.text and ("[library-mismatch]" in run.err) == bool(said)


def test_a_cross_build_takes_no_library_for_this_processor(world, project):
    arm = {"CMAKE_SYSTEM_NAME": "Linux", "CMAKE_SYSTEM_PROCESSOR": "aarch64"}
    run = find(project, "NCCL", NCCL_ROOT=tools.TOOLS / "nvcc-13.0", **arm)
    assert shown(run, "found") == "" and "this build is for aarch64" in run.text
