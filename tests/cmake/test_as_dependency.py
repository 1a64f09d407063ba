"""A library that uses GpuProbe changes nothing for those who use the library."""

import json
import re

import pytest

from support import tools
from support.project import FIND_CUDA, FROM_SOURCE, KERNEL, Project
from support.world import World

pytestmark = pytest.mark.slow

FETCH = f'add_subdirectory("{tools.SOURCE}" gpuprobe)'
PLAIN = "find_package(GpuProbe REQUIRED)"
IN_FUNCTION = f"function(get)\n{PLAIN}\nendfunction()\nget()"


def lists(project, gpu):
    """What each target is compiled for."""
    project.configure(GPUPROBE_TARGETS=gpu, CMAKE_EXPORT_COMPILE_COMMANDS="ON").succeeded()
    commands = json.loads((project.binary / "compile_commands.json").read_text())
    return {
        re.search(r"(\w+)\.dir", entry["command"])[1]: " ".join(archs)
        for entry in commands
        if (archs := re.findall(r"sm_(\d+)", entry["command"]))
    }


def library(name):
    return f'\nadd_library({name} STATIC "${{CMAKE_SOURCE_DIR}}/main.cu")\n'


@pytest.mark.parametrize(
    "way", [PLAIN, IN_FUNCTION, pytest.param(FETCH, marks=pytest.mark.slow)], ids=range(3)
)
def test_a_find_in_a_subproject_changes_only_that(project, way):
    project.file("lib/CMakeLists.txt", "project(lib)" + library("early") + way + library("late"))
    project.write(f"project(app CUDA){library('before')}add_subdirectory(lib){library('after')}")
    for gpu in ("80", "90"):
        assert lists(project, gpu) == {"before": "75", "early": gpu, "late": gpu, "after": "75"}
    assert "TORCH_CUDA_ARCH_LIST:STRING" not in (project.binary / "CMakeCache.txt").read_text()


def test_a_parent_that_enables_cuda_after_the_subproject_has_cmakes_default(project):
    project.file("lib/CMakeLists.txt", f"{PLAIN}\nproject(lib CUDA){library('own')}")
    project.write(
        f"project(app NONE)\nadd_subdirectory(lib)\nenable_language(CUDA){library('app')}"
    )
    for gpu in ("80", "90"):
        assert lists(project, gpu) == {"own": gpu, "app": "75"}


@pytest.mark.parametrize(
    ("inside", "parent"),
    [
        (PLAIN, ""),
        (f"project(lib)\n{PLAIN}", PLAIN),
        (f"project(lib)\n{PLAIN}", "gpuprobe_attach(before NO_RUNTIME)"),
    ],
    ids=["a folder that only finds", "its own find", "a command"],
)
def test_a_parent_that_asks_gets_the_plan(project, inside, parent):
    project.file("lib/CMakeLists.txt", inside)
    project.write(
        f"project(app CUDA){library('before')}add_subdirectory(lib)\n{parent}{library('after')}"
    )
    for gpu in ("80", "90"):
        assert lists(project, gpu) == {"before": gpu, "after": gpu}


def test_a_parents_device_link_finds_its_architecture_in_the_library(project):
    separable = "set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)\n"
    project.file("lib/CMakeLists.txt", f"project(lib)\n{PLAIN}{library('used')}{library('alone')}")
    project.write(
        f"project(app CUDA)\n{separable}add_subdirectory(lib){library('app')}target_link_libraries(app used)"
    )
    assert lists(project, "80") == {"used": "80 75", "alone": "80", "app": "75"}


LIBRARY = """foreach(kind IN ITEMS STATIC SHARED)
  add_library(pick_${kind} ${kind} pick.cpp k.cu)
  set_target_properties(pick_${kind} PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS OFF CXX_STANDARD 17)
  gpuprobe_attach(pick_${kind} STARTUP_CHECK WARN)
  install(TARGETS pick_${kind} EXPORT pick)
endforeach()
install(EXPORT pick DESTINATION lib/cmake/pick FILE pickConfig.cmake)"""
PICK = """#include <gpu_config.h>
#include <gpuprobe/gpuprobe.hpp>
int pick() { return int(gpuprobe::probe().devices.size()) + 10 * gpuprobe::verify().ok; }
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    project = Project(World(tmp_path_factory.mktemp("library")))
    project.write(FIND_CUDA + LIBRARY, pick_cpp=PICK, k_cu=KERNEL)
    prefix = project.world.folder / "installed"
    project.make(FROM_SOURCE, GPUPROBE_TARGETS="H100", CMAKE_INSTALL_PREFIX=prefix)
    project.build("--target", "install").succeeded()
    project.anew()
    return prefix


@pytest.mark.parametrize("kind", ["STATIC", "SHARED"])
def test_a_library_that_fetched_the_runtime_links_without_gpuprobe(world, project, installed, kind):
    text = f"project(app CXX CUDA)\nfind_package(pick REQUIRED)\nadd_executable(app app.cpp k.cu)\ntarget_link_libraries(app pick_{kind})"
    project.find = f"-DCMAKE_PREFIX_PATH={installed}"
    project.write(text, app_cpp="int pick(); int main() { return pick(); }", k_cu="")
    project.make(CMAKE_CUDA_ARCHITECTURES="90")
    assert "cannot use a GPU here" in project.start().err
    world.gpus(90)
    assert project.start().status == 11


def test_a_shared_library_exports_none_of_our_symbols(world, installed):
    symbols = world.run("nm", "-DC", "--defined-only", installed / "lib/libpick_SHARED.so").out
    assert "pick()" in symbols
    assert [line for line in symbols.splitlines() if "gpuprobe" in line] == []
