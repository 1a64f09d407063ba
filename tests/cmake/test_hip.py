"""HIP, alone and beside CUDA."""

import re

import pytest

from support import tools


def configure_for_hip(project, variable="CMAKE_HIP_COMPILER", **more):
    libraries = "/usr/lib/x86_64-linux-gnu"
    compiler = next(tools.need("/usr/bin").glob("clang++-1[57]"), None) or tools.need("clang++-15")
    flags = f"--rocm-path=/usr --rocm-device-lib-path={libraries}/amdgcn/bitcode --hip-version=5.2.21153"
    return project.configure(
        env={"CMAKE_PREFIX_PATH": f"{libraries}/cmake"},
        CMAKE_HIP_FLAGS=flags,
        **{variable: compiler},
        **more,
    )


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["STATIC", "SHARED"])
def test_a_hip_library_for_some_gpus_is_not_taken_for_stale(world, project, kind):
    project.cmake = tools.cmake("newest")
    text = f"""project(app CXX)
find_package(GpuProbe REQUIRED HIP)
enable_language(HIP)
add_library(fast {kind} fast.hip)
gpuprobe_set_architectures(fast TARGETS MI250X)
add_executable(app main.hip)
target_link_libraries(app fast)
gpuprobe_attach(app CHECK_BINARY NO_RUNTIME)"""
    source = "#include <hip/hip_runtime.h>\nstatic __global__ void k() {}\n"
    project.write(
        text,
        fast_hip=source + "void fast() { k<<<1, 1>>>(); }",
        main_hip=source + "void fast();\nint main() { k<<<1, 1>>>(); fast(); }",
    )
    configure_for_hip(project, GPUPROBE_TARGETS="gfx90a;gfx1030").succeeded()
    project.build().succeeded()
    run = world.gpuprobe("check", project.binary / "app", "--targets", "gfx1030").succeeded()
    assert "gfx1030: yes, without" in run.out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("component", "variable"), [("HIP", "CMAKE_HIP_COMPILER"), ("", "LATE_COMPILER")]
)
def test_a_hip_program_from_configure_to_start(world, project, component, variable):
    project.cmake = tools.cmake("newest")
    world.amd_gpus(100300)
    source = "#include <hip/hip_runtime.h>\n#include <gpu_config.h>\n#include <cstdio>\n__global__ void k() {}\nint main() { std::puts(GPUPROBE_HIP_ARCHITECTURES); }\n"
    project.write(
        f"project(app CXX)\nfind_package(GpuProbe REQUIRED {component})\nif(LATE_COMPILER)\nset(CMAKE_HIP_COMPILER ${{LATE_COMPILER}})\nendif()\nenable_language(HIP)\nadd_executable(app main.hip)\ngpuprobe_attach(app STARTUP_CHECK ERROR CHECK_BINARY)",
        main_hip=source,
    )
    run = configure_for_hip(project, variable)
    assert " hip=gfx1030" in project.header.read_text(), run.text
    assert "CMAKE_HIP_ARCHITECTURES=gfx1030 (detected through KFD)" in run.succeeded().out
    project.make(GPUPROBE_TARGETS="MI250X;native")
    assert project.start().succeeded().out == "gfx90a;gfx1030\n"
    world.amd_gpus(110000)
    run = project.start()
    assert run.status == 1 and re.search(r'HIP_ARCHITECTURES="gfx90a;gfx1030;gfx1100"', run.err)


def test_installed_rocm_does_not_make_a_cuda_program_fit_amd(world, project):
    tools.program("hipcc")
    project.write(
        "project(app CXX)\nfind_package(GpuProbe REQUIRED)\nadd_executable(app main.cpp)\ngpuprobe_attach(app STARTUP_CHECK ERROR)",
        main_cpp="int main() {}",
    )
    world.gpus(90).amd_gpus(100306)
    project.make()
    assert project.macros()["DEVICE_COUNT"] == "1" and project.start().status == 0
    world.amd_gpus(90010).load()
    run = project.start()
    assert run.status == 1 and "needs an NVIDIA GPU" in run.err


def test_a_list_for_hip_alone_draws_no_warning_about_nvidia(project):
    run = project.write("project(app CXX)\nfind_package(GpuProbe REQUIRED)").configure(
        CMAKE_HIP_ARCHITECTURES="gfx908"
    )
    assert "GpuProbe" not in run.succeeded().err
