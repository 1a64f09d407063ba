"""HIP, alone and beside CUDA."""

import pytest

from support import tools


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
    libraries = "/usr/lib/x86_64-linux-gnu"
    compiler = next(tools.need("/usr/bin").glob("clang++-1[57]"), None) or tools.need("clang++-15")
    flags = f"--rocm-path=/usr --rocm-device-lib-path={libraries}/amdgcn/bitcode --hip-version=5.2.21153"
    run = project.configure(
        env={"CMAKE_PREFIX_PATH": f"{libraries}/cmake"},
        CMAKE_HIP_FLAGS=flags,
        **{variable: compiler},
    )
    assert " hip=gfx1030" in project.header.read_text(), run.text
    assert "CMAKE_HIP_ARCHITECTURES=gfx1030 (detected through KFD)" in run.succeeded().out
    project.make(GPUPROBE_TARGETS="MI250X;native")
    assert project.start().succeeded().out == "gfx90a;gfx1030\n"
    world.amd_gpus(110000)
    run = project.start()
    assert run.status == 1 and "-DCMAKE_HIP_ARCHITECTURES=gfx1100" in run.err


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
