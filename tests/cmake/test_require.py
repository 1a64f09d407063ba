"""gpuprobe_require()."""

import re

import pytest

from support.kernels import FP4
from support.project import (
    FIND,
    FIND_CUDA,
    shown,
)


def test_all_failures_come_in_one_message(world, project):
    world.gpus({"capability": 75, "memory_mib": 8192})
    needs = "COMPUTE_CAPABILITY 8.0 MEMORY 16GiB DEVICE_COUNT 2 CUDA 99.0 DRIVER 999 CUDNN 99.1 NCCL 99 FEATURES bf16 fp8"
    run = project.write(f"{FIND}gpuprobe_require({needs})").configure()
    assert run.status == 1 and run.err.count("CMake Error") == 1
    said = [
        "compute capability 8.0",
        "16.0 GiB",
        "2 GPUs",
        "CUDA 99.0",
        "driver 999",
        "cuDNN 99.1",
        "NCCL 99",
        "bf16",
        "fp8",
    ]
    assert [text for text in said if text not in run.text] == []


@pytest.mark.parametrize(
    "arguments",
    ["MEMORY 16", "SHARED_MEMORY 96", "FEATURES magic", "COMPUTE 8.0", "CUDNN", "8.0", ""],
)
def test_bad_requirements(project, arguments):
    run = project.write(f"{FIND}gpuprobe_require({arguments})").configure()
    assert run.status == 1 and re.search(r"Write|The features are|Requirements are", run.err)


def test_a_cuda_version_is_no_driver_version(project):
    run = project.write(f"{FIND}gpuprobe_require(DRIVER 12.8)").configure()
    assert run.status == 1 and "Give the driver's own" in run.text


@pytest.mark.slow
def test_portable_shrinks_even_for_targets_made_before(world, project):
    world.gpus(90)
    project.write(
        f"{FIND_CUDA}add_executable(app main.cu)\ngpuprobe_require(FEATURES clusters)"
    ).make(GPUPROBE_TARGETS="portable")
    assert project.holds() == "sm_90 sm_100 sm_120 compute_120"
    assert project.macros()["ALL_HAVE_CLUSTERS"] == "1"
    assert "no work to do" in project.make().out


def test_a_gpu_that_falls_short_beside_one_that_does_not(world, project):
    world.gpus(75, 90)
    assert project.write(f"{FIND}gpuprobe_require(FEATURES bf16)").list() == "90"


def test_asking_changes_nothing(world, project):
    world.gpus(80, 90)
    ask = 'gpuprobe_require(FEATURES {} RESULT_VARIABLE ok REASON_VARIABLE why ARCHITECTURES_VARIABLE some)\nmessage(STATUS "{}=<${{ok}} ${{some}}> ${{why}}")\n'
    run = project.write(FIND + ask.format("bf16", "bf16") + ask.format("fp8", "fp8")).configure()
    assert (shown(run, "bf16"), shown(run, "fp8"), shown(run)) == (
        "TRUE 80-real;90",
        "FALSE 90",
        "80-real;90",
    )
    assert "fp8" not in project.macros()["BUILD"]


@pytest.mark.slow
def test_the_list_for_an_optional_path_gets_no_warning(project):
    text = """gpuprobe_require(FEATURES fp8 RESULT_VARIABLE ok ARCHITECTURES_VARIABLE some)
add_library(fp8 STATIC main.cu)
set_property(TARGET fp8 PROPERTY CUDA_ARCHITECTURES ${some})"""
    assert (
        project.write(FIND_CUDA + text).configure(GPUPROBE_TARGETS="A100;H100").succeeded().err
        == ""
    )


def test_without_a_compiler_no_feature_is_met(project):
    text = 'gpuprobe_require(FEATURES fp8 RESULT_VARIABLE ok)\nmessage(STATUS "ok=<${ok}>")'
    assert (
        shown(project.write(FIND + text).configure(CMAKE_CUDA_COMPILER="NOTFOUND"), "ok") == "FALSE"
    )


def test_no_list_for_an_optional_path_whose_toolkit_is_missing(project):
    text = 'gpuprobe_require(FEATURES fp8 CUDA 99 RESULT_VARIABLE ok ARCHITECTURES_VARIABLE some)\nmessage(STATUS "some=<${some}>")'
    assert shown(project.write(FIND + text).configure(GPUPROBE_TARGETS="H100"), "some") == ""


@pytest.mark.slow
def test_code_under_a_required_features_macro_compiles(world, project):
    text = "gpuprobe_require(FEATURES fp4 SHARED_MEMORY 128KiB)\nadd_executable(app main.cu)\ngpuprobe_attach(app STARTUP_CHECK ERROR)"
    source = f"#include <gpu_config.h>\n#if GPUPROBE_ALL_HAVE_FP4\n{FP4}int main() {{}}\n#endif\n"
    project.write(FIND_CUDA + text, main_cu=source).make(GPUPROBE_TARGETS="portable")
    assert project.holds() == "sm_100f compute_100f"
    world.gpus({"capability": 100, "shared_optin": 232448})
    project.start().succeeded()
    world.gpus({"capability": 100, "shared_optin": 101376})
    assert "has 99 KiB of shared memory for a block where 128 KiB" in project.start().err
