"""Libraries that use GpuProbe, and the projects that use those."""

import shutil

import pytest

from support import tools
from support.project import (
    shown,
)


def test_install_export_works_for_a_consumer_without_gpuprobe(world, project):
    library = """add_library(core STATIC core.cpp)
gpuprobe_attach(core)
install(TARGETS core EXPORT core)
install(EXPORT core DESTINATION lib/cmake/core FILE core-config.cmake)"""
    project.write(
        "project(core CXX)\nfind_package(GpuProbe REQUIRED)\n" + library,
        core_cpp="#include <gpu_config.h>\nint cuda() { return GPUPROBE_HAS_CUDA; }",
    ).make()
    world.run(project.cmake, "--install", project.binary, "--prefix", "prefix").succeeded()
    shutil.rmtree(project.binary)
    project.find = f"-DCMAKE_PREFIX_PATH={world.folder}/prefix"
    project.write(
        "project(app CXX)\nfind_package(core REQUIRED)\nadd_executable(app main.cpp)\ntarget_link_libraries(app core)",
        main_cpp="int cuda();\nint main() { return cuda() - 1; }",
    ).make()
    project.start().succeeded()


def test_an_installed_static_library_keeps_its_startup_check(world, project):
    library = """add_library(core STATIC core.cpp)
gpuprobe_attach(core STARTUP_CHECK ERROR)
install(TARGETS core EXPORT core)
install(EXPORT core DESTINATION lib/cmake/core FILE core-config.cmake)"""
    project.write(
        "project(core CXX)\nfind_package(GpuProbe REQUIRED)\n" + library,
        core_cpp="int zero() { return 0; }",
    )
    project.make(GPUPROBE_TARGETS="H100")
    world.run(project.cmake, "--install", project.binary, "--prefix", "prefix").succeeded()
    text = "project(app CXX)\nfind_package(GpuProbe REQUIRED Libraries)\nfind_package(core REQUIRED)\nadd_executable(app main.cpp)\ntarget_link_libraries(app core)"
    project.anew().write(text, main_cpp="int zero();\nint main() { return zero(); }")
    project.make(core_DIR=world.folder / "prefix/lib/cmake/core")
    assert [world.gpus(gpu) and project.start().status for gpu in (90, 80)] == [0, 1]


def test_the_component_libraries_touches_nothing_else(world, project):
    world.gpus(90)
    text = 'project(app NONE)\nfind_package(GpuProbe REQUIRED Libraries cuDNN)\nget_target_property(type GpuProbe::cudnn TYPE)\nmessage(STATUS "compiler=<${CMAKE_CUDA_COMPILER}>")\n'
    run = project.write(text).configure(env={"GPUPROBE_TARGETS": "junk"})
    assert (shown(run), shown(run, "compiler"), run.err, world.calls()) == ("", "", "", [])
    assert "GpuProbe:" not in run.out and not project.header.exists()
    assert project.anew().write(text + "find_package(GpuProbe REQUIRED)").list() == "90"


def test_a_missing_library_says_why_under_that_component_too(world, project):
    project.write("project(app NONE)\nfind_package(GpuProbe REQUIRED Libraries TensorRT)")
    run = project.configure(TENSORRT_ROOT=world.folder / "absent")
    assert run.status == 1 and "absent, which does not exist" in run.text


@pytest.mark.slow
def test_the_header_only_example_is_configured_for_its_users_gpus(world, project):
    shutil.copytree(tools.SOURCE / "examples/header-only", project.source)
    project.configure().succeeded()
    world.run(project.cmake, "--install", project.binary, "--prefix", "prefix").succeeded()
    project.source = project.source / "user"
    for targets, kind in (("A100", "bf16"), ("T4", "fp32")):
        project.anew().make(
            GPUPROBE_TARGETS=targets, saxpy_DIR=world.folder / "prefix/share/cmake/saxpy"
        )
        assert project.start().succeeded().out == f"saxpy computes in {kind}\n"


@pytest.mark.slow
def test_the_superbuild_example_hands_its_list_to_each_project(world, project):
    project.source = tools.SOURCE / "examples/superbuild"
    world.gpus(80, 90)
    project.make()
    assert project.holds("minimal/app") == "sm_80 sm_90 compute_90"
