"""What the compiler finally gets, when the project has lists and flags of its own."""

import pytest

from support import tools
from support.project import (
    FIND,
    FIND_CUDA,
    shown,
)

APP = "add_executable(app main.cu)\n"


@pytest.mark.slow
def test_a_targets_list_owes_nothing_to_an_images_torch_list(world, project):
    world.gpus(90)
    target = (
        "add_executable(app main.cu)\nset_property(TARGET app PROPERTY CUDA_ARCHITECTURES ${OWN})"
    )
    project.write(FIND_CUDA + target)
    env = {"TORCH_CUDA_ARCH_LIST": "7.5 8.0+PTX"}
    assert project.configure(env=env, OWN="90").succeeded().err == ""
    assert "(80-real) has no code for NVIDIA H100" in project.configure(env=env, OWN="80-real").text


@pytest.mark.slow
@pytest.mark.parametrize(
    "overwrite",
    [
        "set(CMAKE_CUDA_ARCHITECTURES 80-real)\n" + APP,
        APP + "set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 80-real)",
    ],
)
def test_a_later_overwrite_is_noticed(world, project, overwrite):
    world.gpus(90)
    run = project.write(FIND_CUDA + overwrite).configure().succeeded()
    assert "[no-kernel-image] target app's" in run.text


@pytest.mark.slow
def test_a_target_may_choose_what_was_cmakes_default(project):
    project.write(
        f"project(app CXX CUDA)\nfind_package(GpuProbe REQUIRED)\n{APP}set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 75)"
    )
    project.configure(GPUPROBE_TARGETS="H100").succeeded()
    assert "compute_75" in (project.binary / "build.ninja").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("own", "flag", "lowest", "warns"),
    [
        ("OFF", "-gencode=arch=compute_86,code=sm_86", 86, True),
        ("90", "SHELL:-gencode arch=compute_75,code=[sm_75,compute_75]", 75, False),
        ("OFF", "-O2", 0, False),
    ],
)
def test_architectures_in_flags_count(project, own, flag, lowest, warns):
    text = f'set_property(TARGET app PROPERTY CUDA_ARCHITECTURES {own})\ntarget_compile_options(app PRIVATE "{flag}")\ngpuprobe_attach(app)'
    run = project.write(FIND_CUDA + APP + text).configure(GPUPROBE_TARGETS="H100").succeeded()
    (header,) = project.binary.glob("gpuprobe/*/include/gpu_config.h")
    assert (
        f"MIN_COMPUTE_CAPABILITY {lowest}\n" in header.read_text()
        and ("[no-kernel-image]" in run.err) == warns
    )


@pytest.mark.parametrize(
    "flags",
    [
        "set(CMAKE_CUDA_FLAGS -arch=native)",
        "set(CMAKE_BUILD_TYPE Release)\nset(CMAKE_CUDA_FLAGS_RELEASE -arch=native)",
        "target_compile_options(app PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-arch=native>)",
        "add_library(flags INTERFACE)\ntarget_compile_options(flags INTERFACE -gencode=arch=compute_75,code=sm_75)\ntarget_link_libraries(app flags)",
    ],
)
@pytest.mark.slow
def test_flags_that_leave_the_targets_out(world, project, flags):
    world.gpus(75)
    project.write(
        f"{FIND_CUDA}{APP}set_property(TARGET app PROPERTY CUDA_ARCHITECTURES OFF)\n{flags}"
    )
    run = project.configure(GPUPROBE_TARGETS="H100").succeeded()
    assert "(75-real) has no code for" in run.text and "change it there" in run.text


@pytest.mark.slow
def test_flags_that_never_reach_nvcc_cover_nothing(project):
    text = """add_library(flags INTERFACE)
target_compile_options(flags INTERFACE -arch=sm_80)
add_library(middle STATIC middle.cpp)
target_link_libraries(middle PRIVATE flags)
target_link_libraries(app middle)
target_compile_options(app PRIVATE $<$<CONFIG:Release>:-arch=all> $<$<COMPILE_LANGUAGE:CXX>:-arch=sm_80>)
set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 90)"""
    run = project.write(FIND_CUDA + APP + text, middle_cpp="").configure(GPUPROBE_TARGETS="A100")
    assert "(90) has no code for" in run.succeeded().text


@pytest.mark.slow
def test_the_configure_ends_with_what_each_target_gets(project):
    text = f"{APP}add_library(old STATIC main.cu)\nset_property(TARGET old PROPERTY CUDA_ARCHITECTURES 75 86)"
    run = project.write(FIND_CUDA + text).configure(GPUPROBE_TARGETS="A100;RTX 5090").succeeded()
    assert "compiling for 80-real;120: app" in run.out and "compiling for 75;86: old" in run.out
    assert "[list-not-applied] the project compiles old for 75;86" in run.text and "JIT" in run.text
    assert '"75;80-real;86;120"' in run.text  # The fix keeps the project's own GPUs.


@pytest.mark.slow
def test_one_cause_gives_one_message_with_one_fix_and_a_short_call_stack(project):
    text = """set(CMAKE_CUDA_ARCHITECTURES OFF)
foreach(i RANGE 9)
  add_library(part${i} STATIC main.cu)
  target_compile_options(part${i} PRIVATE -DPART=${i} -gencode=arch=compute_75,code=sm_75)
endforeach()"""
    run = project.write(FIND_CUDA + text).configure(GPUPROBE_TARGETS="A100;H100").succeeded()
    counted = ("CMake Warning", "[list-not-applied]", "[no-kernel-image]", "fix:")
    assert [run.err.count(text) for text in counted] == [1, 1, 1, 1]
    stack = run.err.partition("Call Stack (most recent call first):")[2]
    assert stack.split() == ["CMakeLists.txt:DEFERRED"]


@pytest.mark.slow
def test_portable_without_its_ptx_leaves_later_gpus_out(project):
    own = "set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 75-real 80-real 90-real 100-real 120-real)"
    run = project.write(FIND_CUDA + APP + own).configure(GPUPROBE_TARGETS="portable").succeeded()
    assert "[list-not-applied]" in run.err and "leaves out later GPUs" in run.text


@pytest.mark.slow
def test_a_sources_own_flags_count(project):
    text = """add_library(lib STATIC main.cu other.cu)
set_property(TARGET lib PROPERTY CUDA_ARCHITECTURES OFF)
set_property(SOURCE main.cu PROPERTY COMPILE_OPTIONS -arch=sm_80)
set_property(SOURCE other.cu PROPERTY COMPILE_FLAGS "-gencode arch=compute_90,code=sm_90")"""
    run = (
        project.write(FIND_CUDA + text, other_cu="").configure(GPUPROBE_TARGETS="A100").succeeded()
    )
    assert "compiling for 80: lib (main.cu)" in run.out
    assert "compiles lib (other.cu) for 90-real in place of 80" in run.text


@pytest.mark.slow
def test_a_generated_source_is_left_where_it_is(project):
    text = 'file(WRITE "${CMAKE_BINARY_DIR}/made.cu" "")\nadd_library(lib STATIC made.cu)'
    run = project.write(FIND_CUDA + text).configure(GPUPROBE_TARGETS="A100").succeeded()
    assert "compiling for 80: lib" in run.out


@pytest.mark.slow
def test_nvccs_variables_count(project):
    env = {"NVCC_APPEND_FLAGS": "-gencode=arch=compute_75,code=sm_75"}
    run = project.write(FIND_CUDA + APP).configure(GPUPROBE_TARGETS="H100", env=env).succeeded()
    assert "compiling for 75-real;90: app" in run.out
    assert project.macros()["MIN_COMPUTE_CAPABILITY"] == "75"


@pytest.mark.parametrize(("language", "warns"), [("CXX", True), ("CUDA", False)])
def test_architectures_among_cxx_flags_count_as_with_kokkos(project, language, warns):
    text = f"""project(app CXX)
find_package(GpuProbe REQUIRED)
add_library(core INTERFACE)
target_compile_options(core INTERFACE $<$<COMPILE_LANGUAGE:{language}>:-arch=sm_90>)
add_library(user OBJECT user.cpp)
target_link_libraries(user core)"""
    run = project.write(text, user_cpp="").configure(GPUPROBE_TARGETS="A100").succeeded()
    assert ("compiles user for 90 in place of 80" in run.text) == warns == bool(run.err)


def test_find_cudas_flags_count(project):
    text = """project(app CXX)
find_package(GpuProbe REQUIRED)
find_package(CUDA REQUIRED)
list(APPEND CUDA_NVCC_FLAGS -gencode arch=compute_86,code=sm_86)
cuda_add_library(old main.cu)"""
    root = tools.nvcc("12.9").parents[1]
    project.write(text)
    options = {
        "CUDA_TOOLKIT_ROOT_DIR": root / "targets/x86_64-linux",
        "CUDA_NVCC_EXECUTABLE": tools.nvcc("12.9"),
    }
    run = project.configure(GPUPROBE_TARGETS="H100", **options).succeeded()
    assert "compiling for 86-real: old" in run.out and "[list-not-applied]" in run.err


@pytest.mark.slow
@pytest.mark.parametrize(("how", "status"), [("", 1), ("EXCLUDE_FROM_ALL", 0)])
def test_a_list_that_the_compiler_rejects_stops_only_if_it_would_be_built(project, how, status):
    project.file(
        "old/CMakeLists.txt",
        "add_library(old STATIC ../main.cu)\nset_property(TARGET old PROPERTY CUDA_ARCHITECTURES 70 90)",
    )
    run = project.write(f"{FIND_CUDA}add_subdirectory(old {how})").configure(
        GPUPROBE_TARGETS="H100"
    )
    assert run.status == status and run.err.count("[gpu-too-old]") == 1


def test_the_plan_in_other_spellings(project):
    project.configure(GPUPROBE_TARGETS="A100;H100").succeeded()
    assert project.cached("GpuProbe_TORCH_CUDA_ARCH_LIST") == "8.0;9.0+PTX"
    codes = [flag.split("code=")[-1] for flag in project.cached("GpuProbe_NVCC_FLAGS").split(";")]
    assert codes == ["sm_80", "sm_90", "compute_90"]


def test_torchs_variable_follows_the_plan_until_the_user_sets_it(world, project):
    project.write(FIND + 'message(STATUS "torch=<${TORCH_CUDA_ARCH_LIST}>")')
    stale = {"TORCH_CUDA_ARCH_LIST": "7.0 7.5 8.0+PTX"}
    for gpu, torch in ((90, "9.0+PTX"), (80, "8.0+PTX")):
        world.gpus(gpu)
        assert shown(project.configure(), "torch") == torch
    assert shown(project.configure(env=stale), "torch") == "7.5;8.0+PTX"
    assert shown(project.configure(GPUPROBE_TARGETS="L4"), "torch") == "8.9+PTX"
    assert shown(project.configure(TORCH_CUDA_ARCH_LIST="8.9+PTX"), "torch") == "8.9+PTX"
    assert shown(project.configure(GPUPROBE_TARGETS="H100"), "torch") == "8.9+PTX"
