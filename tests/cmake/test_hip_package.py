"""Projects that compile HIP as C++, with real hipcc and ROCm's own CMake package."""

import json
import re

import pytest

from support import tools
from support.project import INJECT

pytestmark = pytest.mark.slow
FIND = "find_package(hip REQUIRED)\n"
APP = "add_executable(app main.cpp)\ntarget_link_libraries(app PRIVATE hip::device)\n"
KERNEL = "#include <hip/hip_runtime.h>\n__global__ void k(int* p) { *p = 1; }\nint main() {}"


def configure(project, text, sub="", inject=True, **more):
    project.write(f"project(app CXX)\n{text}", main_cpp=KERNEL, host_cpp="void host() {}")
    (project.source / "sub").mkdir(exist_ok=True)
    (project.source / "sub/CMakeLists.txt").write_text(sub)
    # Each of CMake's trials takes seconds with hipcc. Only a test that builds needs one of them.
    if project.shortcuts:
        project.shortcuts = [
            "-DCMAKE_CXX_ABI_COMPILED=TRUE",
            "-DCMAKE_LIBRARY_ARCHITECTURE=x86_64-linux-gnu",
        ]
    return project.configure(
        *([INJECT] if inject else []),
        "-Wno-dev",
        CMAKE_HAVE_LIBC_PTHREAD="TRUE",
        HIP_CLANG_SUPPORTS_PARALLEL_JOBS="FALSE",
        CMAKE_CXX_COMPILER=tools.program("hipcc"),
        CMAKE_EXPORT_COMPILE_COMMANDS="ON",
        **more,
    )


def compiled_for(project, target="app"):
    entries = json.loads((project.binary / "compile_commands.json").read_text())
    command = next(entry["command"] for entry in entries if f"/{target}.dir/" in entry["command"])
    return ";".join(re.findall(r"--offload-arch=(\S+)", command))


@pytest.mark.no_shortcuts
def test_the_plan_reaches_rocms_own_package_from_configure_to_check(project):
    for gpus, expected in (("MI100", "gfx908"), ("MI250X;RX 6800", "gfx90a;gfx1030")):
        run = configure(project, FIND + APP, GPUPROBE_TARGETS=gpus).succeeded()
        assert f"compiling for {expected}: app" in run.out and "GpuProbe" not in run.err
    assert "app holds gfx90a gfx1030" in project.build("--target", "gpuprobe-check").succeeded().out
    run = project.configure(GPU_TARGETS="gfx908").succeeded()
    assert "compiling for gfx908: app" in run.out and "GPU_TARGETS (gfx908) has no code" in run.text


@pytest.mark.parametrize("targets", ["portable", ""])
def test_portable_and_the_fallback_reach_the_package(project, targets):
    for _ in range(2):
        run = configure(project, FIND + APP, GPUPROBE_TARGETS=targets).succeeded()
        assert "gfx90a;gfx1030" in compiled_for(project) and "list-not-applied" not in run.text
        assert f"compiling for {compiled_for(project)}: app" in run.out


@pytest.mark.parametrize("variable", ["GPU_TARGETS", "AMDGPU_TARGETS"])
def test_a_projects_own_list_is_kept_with_a_warning_unless_forced(project, variable):
    text = f"set({variable} gfx906)\n{FIND}{APP}"
    run = configure(project, text, GPUPROBE_TARGETS="MI250X").succeeded()
    assert compiled_for(project) == "gfx906" and "(gfx906) has no code" in run.text
    run = project.configure(GPUPROBE_FORCE="ON").succeeded()
    assert compiled_for(project) == "gfx90a" and f"replaces the project's {variable}" in run.out


def test_the_fix_for_a_list_with_a_mode_is_one_that_clang_takes(project):
    run = configure(project, FIND + APP, GPUPROBE_TARGETS="MI250X", GPU_TARGETS="gfx90a:xnack+")
    assert 'GPU_TARGETS to "gfx90a".' in run.succeeded().text


def test_a_subproject_gets_the_plan_and_its_parent_does_not(project):
    sub = f"cmake_policy(VERSION 3.18)\nproject(dep CXX)\nfind_package(GpuProbe REQUIRED)\n{FIND}"
    sub += "add_executable(dep ../main.cpp)\ntarget_link_libraries(dep hip::device)"
    text = f"add_subdirectory(sub)\n{FIND}{APP}"
    configure(project, text, sub, inject=False, GPUPROBE_TARGETS="MI250X").succeeded()
    assert (compiled_for(project, "dep"), compiled_for(project)) == ("gfx90a", "")


@pytest.mark.parametrize(
    ("kind", "scope"), [("STATIC ../host.cpp", "PUBLIC"), ("INTERFACE", "INTERFACE")]
)
@pytest.mark.no_shortcuts
def test_hip_device_is_followed_through_a_library_of_a_subdirectory(project, kind, scope):
    sub = f"{FIND}add_library(lib {kind})\ntarget_link_libraries(lib {scope} hip::device)"
    text = "add_subdirectory(sub)\nadd_executable(app main.cpp)\ntarget_link_libraries(app lib)"
    run = configure(project, text, sub, GPUPROBE_TARGETS="MI250X").succeeded()
    assert re.search("compiling for gfx90a: .*app", run.out) and "GpuProbe" not in run.err
    assert "app holds gfx90a" in project.build("--target", "gpuprobe-check").succeeded().out


@pytest.mark.no_shortcuts
def test_a_kernel_that_is_left_to_hipcc_is_named_and_checked(project):
    text = f"{FIND}{APP}add_executable(other main.cpp)\ntarget_link_libraries(other hip::host)"
    run = configure(project, text, GPUPROBE_TARGETS="MI250X").succeeded()
    assert "hipcc decides the GPU code of other" in run.out
    run = project.build("--target", "gpuprobe-check")
    assert run.status != 0 and "other holds gfx803" in run.text


def test_a_hipcc_that_gets_no_architecture_is_not_announced_as_planned(project):
    run = configure(project, "add_executable(app main.cpp)", GPUPROBE_TARGETS="MI250X")
    assert "[list-not-applied]" in run.succeeded().err and "guesses from this machine" in run.text
    assert "compiling for gfx90a" not in run.out


def test_a_package_that_was_found_too_early_is_not_announced_as_planned(project):
    text = f"{FIND}find_package(GpuProbe REQUIRED)\n{APP}"
    run = configure(project, text, inject=False, GPUPROBE_TARGETS="MI250X").succeeded()
    assert "Find GpuProbe before find_package(hip)" in run.text and compiled_for(project) == ""


def test_a_gpu_that_the_compiler_lacks_stops_the_configure(project):
    run = configure(project, FIND + APP, GPUPROBE_TARGETS="MI355X;MI250X")
    assert run.status != 0 and "no device library for" in run.err


def test_a_list_of_its_own_cannot_be_given_to_a_target_of_the_package(project):
    text = f"{FIND}{APP}gpuprobe_set_architectures(app TARGETS MI100)"
    run = configure(project, text, GPUPROBE_TARGETS="MI250X").succeeded()
    assert "cannot give gfx908" in run.text and "is built for" not in run.out
    assert "compiling for gfx90a: app" in run.out
