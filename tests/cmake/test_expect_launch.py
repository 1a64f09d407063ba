"""gpuprobe_expect_launch()."""

import pytest

from support.kernels import HOLLOW, HOPPER, HUNGRY
from support.project import FIND_CUDA

LIBRARY = FIND_CUDA + "add_library(k STATIC k.cu)\n"


def outcome(project, expected, **more):
    project.configure(EXPECTED=expected, **more).succeeded()
    return project.build()


@pytest.mark.slow
def test_each_expectation_is_checked_again_when_it_changes(project):
    project.write(LIBRARY + "gpuprobe_expect_launch(k ${EXPECTED})", k_cu=HUNGRY)
    fits = "KERNEL;^mix$;THREADS;128;BLOCKS_PER_SM;3;NO_SPILLS"
    assert "launch-fails" not in outcome(project, fits, GPUPROBE_TARGETS="A100;L4").succeeded().text
    for expected, words in {
        "KERNEL;mix;THREADS;512": "registers allow 384",
        "KERNEL;mix;THREADS;128;BLOCKS_PER_SM;4": "registers allow 3",
        "KERNEL;mix;SHARED_MEMORY;110KiB": "mix on L4 (8.9): it needs 112640 bytes",
        "KERNEL;mix;SHARED_MEMORY;110KiB;ON;A100;RTX 5090": "RTX 5090 (12.0)",
        "KERNEL;gemm": 'no kernel of k matches "gemm"',
    }.items():
        run = outcome(project, expected)
        assert run.status != 0 and words in run.text, expected
    for expected, words in {
        "KERNEL;mix;SHARED_MEMORY;110KiB;ON;A100": "",
        "KERNEL;m;SHARED_MEMORY;110KiB;EXCEPT;mix;ON;L4": "",
        "KERNEL;mix;THREADS;512;ON;T4": "not checked on Tesla T4",
        "KERNEL;mix;BLOCKS_PER_SM;2": "Add THREADS",
    }.items():
        assert words in outcome(project, expected).succeeded().text
    run = outcome(project, fits, CMAKE_CUDA_FLAGS="-maxrregcount=64")
    assert run.status != 0 and "error [spills]" in run.text
    assert project.build().status != 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("THREADS 5", "KERNEL is missing"),
        ("KERNEL k THREADS 16x16", 'THREADS is "16x16"'),
        ("KERNEL a THREADS 1 KERNEL b", "KERNEL is given twice"),
        ("KERNEL k EXCEPT ON T4", "has no pattern"),
        ("KERNEL k ON H10O", "H10O"),
    ],
)
def test_a_bad_call_stops_the_configure(project, arguments, words):
    text = f"project(k CXX)\nfind_package(GpuProbe)\nadd_library(k k.cpp)\ngpuprobe_expect_launch(k {arguments})"
    run = project.write(text, k_cpp="").configure(GPUPROBE_TARGETS="A100")
    assert run.status != 0 and words in run.text


@pytest.mark.slow
def test_a_pattern_with_a_bracket_hides_no_argument_and_a_pasted_name_matches(project):
    text = """gpuprobe_attach(k EXCEPT "x[[]4" CHECK_KERNELS NO_RUNTIME)
gpuprobe_expect_launch(k KERNEL "k|x[[]4" EXCEPT "y[[]" THREADS 2048)
gpuprobe_expect_launch(k KERNEL "k(int*, int*)" THREADS 4096)"""
    project.write(LIBRARY + text, k_cu="__global__ void k(int* x, int*) { *x = 1; }")
    run = outcome(project, "", GPUPROBE_TARGETS="A100")
    assert run.status != 0 and "has 2048 threads" in run.text and "has 4096 threads" in run.text


@pytest.mark.slow
def test_a_group_is_held_to_its_own_gpus_unless_others_are_named(project):
    text = "gpuprobe_add_kernels(k NAME HOPPER SOURCES hopper.cu FEATURES wgmma)\n"
    text += "gpuprobe_expect_launch(k KERNEL hopper ${EXPECTED})\ngpuprobe_attach(k NO_RUNTIME CHECK_KERNELS)"
    project.write(LIBRARY + text, k_cu="__global__ void k(int* x) { *x = 1; }", hopper_cu=HOPPER)
    outcome(project, "THREADS;128", GPUPROBE_TARGETS="A100;H100").succeeded()
    assert "no code that this GPU can take" in outcome(project, "ON;A100").text


@pytest.mark.slow
def test_except_excuses_a_kernel_on_the_gpus_that_it_names(project):
    text = (
        "gpuprobe_attach(k NO_RUNTIME CHECK_KERNELS EXCEPT s$ EXCEPT absent empty ON ${EXPECTED})"
    )
    project.write(LIBRARY + text + "\ngpuprobe_expect_launch(k KERNEL . THREADS 32)", k_cu=HOLLOW)
    run = outcome(project, "H100", GPUPROBE_TARGETS="A100;H100;B200")
    assert run.status != 0 and "empty is empty on 10.0" in run.text and "on 9.0" not in run.text
    outcome(project, "H100;B200").succeeded()
