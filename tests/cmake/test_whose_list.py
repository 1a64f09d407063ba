"""Whose word a list is: the user's, the project's, or that of a container image."""

import re

import pytest

from support.project import FIND, FIND_CUDA, INJECT, KERNEL, shown

pytestmark = pytest.mark.slow

NARROWED = """project(app CUDA)
add_library(plain STATIC main.cu)
add_library(fragile STATIC main.cu)
set_property(TARGET fragile PROPERTY CUDA_ARCHITECTURES "80-real;90-virtual")"""


def test_a_project_that_caches_the_list_again_follows_new_targets(project):
    text = """project(app NONE)
set(CMAKE_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CACHE STRING "Ours" FORCE)"""
    project.write(text)
    assert [project.list(INJECT, GPUPROBE_TARGETS=gpu) for gpu in ("A100", "H100")] == ["80", "90"]
    assert [project.list(CMAKE_CUDA_ARCHITECTURES="75"), project.list()] == ["75", "75"]


@pytest.mark.parametrize("way_out", ["-DCMAKE_CUDA_ARCHITECTURES=", "-DGPUPROBE_FORCE=ON"])
def test_a_projects_default_does_not_beat_named_gpus_in_silence(project, way_out):
    project.write('set(CMAKE_CUDA_ARCHITECTURES "90;100" CACHE STRING "Ours")\nproject(app NONE)')
    for _ in range(2):
        run = project.configure(INJECT, GPUPROBE_TARGETS="H100")
        assert shown(run) == "90;100" and "[list-not-applied]" in run.err
    assert [project.list(way_out), project.list(GPUPROBE_TARGETS="A100")] == ["90", "80"]


@pytest.mark.parametrize("kind", ["", ' CACHE STRING ""'])
def test_a_list_from_the_toolchain_file_is_the_users(world, project, kind):
    gpus = world.write("gpus.cmake", f'set(CMAKE_CUDA_ARCHITECTURES "80;90"{kind})')
    toolchain = world.write("toolchain.cmake", f'include("{gpus}")')
    project.write("project(app NONE)")
    for _ in range(2):
        run = project.configure(
            INJECT, CMAKE_TOOLCHAIN_FILE=toolchain, GPUPROBE_TARGETS="H100", GPUPROBE_FORCE="ON"
        )
        assert shown(run) == "80;90" and run.err == ""


def test_a_toolchain_file_that_only_mentions_the_list_has_not_set_it(world, project):
    toolchain = world.write("toolchain.cmake", "# CMAKE_CUDA_ARCHITECTURES is left alone.")
    project.write("set(CMAKE_CUDA_ARCHITECTURES 80)\nproject(app NONE)")
    settings = {"CMAKE_TOOLCHAIN_FILE": toolchain, "GPUPROBE_FORCE": "ON"}
    assert project.list(INJECT, GPUPROBE_TARGETS="H100", **settings) == "90"


def test_force_is_not_advised_against_a_narrowed_list_and_names_what_it_changes(project):
    run = project.write(NARROWED).configure(INJECT, GPUPROBE_TARGETS="A100;RTX 5090").succeeded()
    assert "narrowed this list itself" in run.text and "GPUPROBE_FORCE" not in run.text
    out = project.configure(GPUPROBE_FORCE="ON").succeeded().out
    assert "GPUPROBE_FORCE replaces the list 80-real;90-virtual in: fragile\n" in out


@pytest.mark.parametrize(
    ("setting", "avoided", "expected"),
    [
        ("GPUPROBE_TARGETS=A100;RTX 5090", "Blackwell", "80-real;90-virtual"),
        ("GPUPROBE_TARGETS=RTX 3090;H100", '"RTX 3090"', "80-real;90"),
        ("GPUPROBE_TARGETS=A100", "12.0", "80"),
        ("CMAKE_CUDA_ARCHITECTURES=80-real;120-real", "B200 B300 12.0", "80-real;90-virtual"),
    ],
)
def test_an_avoided_gpu_gets_older_code_even_under_force(project, setting, avoided, expected):
    text = f"add_library(lib STATIC k.cu)\ngpuprobe_set_architectures(lib AVOID {avoided})"
    run = project.write(FIND_CUDA + text, k_cu=KERNEL).configure(
        f"-D{setting}", GPUPROBE_FORCE="ON"
    )
    assert f"compiling for {expected}: lib\n" in run.succeeded().out and run.err == ""


@pytest.mark.parametrize(
    ("avoided", "said"), [("T4", "no older code"), ("H10O", "(in AVOID)"), ("native", "Name them")]
)
def test_what_cannot_be_avoided_is_an_error(project, avoided, said):
    text = f"add_library(lib STATIC k.cu)\ngpuprobe_set_architectures(lib AVOID {avoided})"
    run = project.write(FIND_CUDA + text, k_cu=KERNEL).configure(GPUPROBE_TARGETS="T4")
    assert run.status == 1 and said in run.text


def test_a_list_for_some_gpus_is_specialized_for_each_of_them(project):
    text = """gpuprobe_require(FEATURES fp4 RESULT_VARIABLE all ARCHITECTURES_VARIABLE some)
add_library(lib STATIC k.cu)
gpuprobe_set_architectures(lib TARGETS ${some} SPECIALIZE ARCH)"""
    run = project.write(FIND_CUDA + text, k_cu=KERNEL).configure(GPUPROBE_TARGETS="H100;B300;12.0")
    assert "lib is built for 103a-real;120a\n" in run.succeeded().out


def test_an_images_torch_list_chooses_architectures_and_nothing_else(world, project):
    env = {"TORCH_CUDA_ARCH_LIST": "8.0 9.0"}
    text = 'gpuprobe_require(DEVICE_COUNT 2 RESULT_VARIABLE two)\nmessage(STATUS "two=<${two}>")'
    run = project.write(FIND + text).configure(env=env, GPUPROBE_FALLBACK="error")
    assert run.status == 1 and "GPUPROBE_FALLBACK is error" in run.text
    world.gpus(86)
    run = project.configure(env=env)
    assert (shown(run), shown(run, "two")) == ("80-real;90", "FALSE")
    assert project.macros()["SHARED_MEMORY_PER_BLOCK_OPTIN"] == "101376"
    assert "TORCH_CUDA_ARCH_LIST" in world.gpuprobe("arch", TORCH_CUDA_ARCH_LIST="9.0").err


def test_the_inputs_show_in_the_cache_and_the_environment_still_counts(project):
    assert project.list(GPUPROBE_SPECIALIZE="ARCH", env={"GPUPROBE_TARGETS": "H100"}) == "90a"
    cache = (project.binary / "CMakeCache.txt").read_text()
    assert "//GpuProbe: GPUs, architectures" in cache and "GPUPROBE_TARGETS:STRING=\n" in cache
    assert "GPUPROBE_SPECIALIZE-STRINGS:INTERNAL=;OFF;FAMILY;ARCH" in cache
    assert project.list(env={"GPUPROBE_TARGETS": "B200"}) == "100a"


@pytest.mark.no_shortcuts
def test_a_projects_list_that_stops_cmake_is_explained_first(project):
    project.write('set(CMAKE_CUDA_ARCHITECTURES "52;86")\nproject(app CUDA)')
    run = project.configure(INJECT, GPUPROBE_TARGETS="H100")
    assert run.status == 1 and "rejects 52 in the project's own list" in run.text
    assert project.list(GPUPROBE_FORCE="ON") == "90"


def test_findcuda_without_architectures_gets_the_flags_that_mend_it(project):
    text = "project(app CXX)\nfind_package(CUDA REQUIRED)\ncuda_add_library(lib main.cu)"
    run = project.write(text).configure(INJECT, GPUPROBE_TARGETS="H100")
    flags = re.search(r'-DCUDA_NVCC_FLAGS="(.*)"', run.text)[1]
    run = project.configure(CUDA_NVCC_FLAGS=flags).succeeded()
    assert "compiling for 90: lib" in run.out and run.err == ""


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("-gencode=arch=compute_90a,code=sm_90a", "sm_90a compute_90a"),
        ("$<1:-gencode=arch=compute_75$<COMMA>code=sm_75>", "sm_90 compute_90"),
        ("$<IF:$<CONFIG:Debug>,-G;-arch=sm_75,-O3;-arch=sm_86>", "sm_90 compute_90"),
        ("$<IF:$<CONFIG:Debug>,-arch=sm_75,-arch=sm_86>", "sm_90 compute_90"),
    ],
)
def test_force_takes_architectures_out_of_options_and_keeps_a_suffix(project, option, expected):
    text = f'project(app CUDA)\nadd_library(lib main.cu)\ntarget_compile_options(lib PRIVATE "{option}")'
    out = project.write(text).configure(INJECT, GPUPROBE_TARGETS="H100", GPUPROBE_FORCE="ON").out
    assert "among the options in: lib" in out and project.compiled_for() == expected
