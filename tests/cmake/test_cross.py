"""Cross builds."""

import pytest

from support import tools
from support.project import FIND, FIND_CUDA

pytestmark = pytest.mark.no_shortcuts

APP = "add_executable(app main.cu)\ngpuprobe_attach(app STARTUP_CHECK ERROR)\n"


@pytest.mark.parametrize("early", [False, True])
def test_a_cross_build_ignores_the_host(world, project, early):
    world.gpus(90)
    cudnn = world.cudnn("sysroot/usr", "8.9.7", lib="lib/aarch64-linux-gnu")
    library = cudnn / "lib/aarch64-linux-gnu/libcudnn.so.8.9.7"
    compiler = tools.program("aarch64-linux-gnu-g++")
    world.run(compiler, "-shared", world.write("empty.cpp", ""), "-o", library).succeeded()
    toolchain = world.write(
        "arm.cmake",
        f"set(CMAKE_SYSTEM_NAME Linux)\nset(CMAKE_SYSTEM_PROCESSOR aarch64)\nset(CMAKE_FIND_ROOT_PATH {world.folder}/sysroot)\n",
    )
    project.write("find_package(GpuProbe REQUIRED)\nproject(app NONE)" if early else FIND)
    assert "87-real" in project.list(CMAKE_TOOLCHAIN_FILE=toolchain)
    assert project.cached("GpuProbe_cuDNN_VERSION") == "8.9.7" and world.calls() == []


def test_a_cross_build_finds_no_cuda_that_cannot_build_for_it(project):
    arm = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "GPUPROBE_TARGETS": "8.7",
    }
    assert "Set CMAKE_CUDA_HOST_COMPILER" in project.configure(**arm).succeeded().text
    assert project.cached("GpuProbe_CUDA_FOUND") == "FALSE"
    run = project.configure(CMAKE_CUDA_HOST_COMPILER=tools.program("aarch64-linux-gnu-g++"))
    assert "cuda-cross-aarch64" in run.text and project.cached("GpuProbe_CUDA_FOUND") == "FALSE"


@pytest.mark.slow
def test_a_cross_build_for_a_named_jetson_runs_under_qemu(world, project):
    compiler, qemu = tools.program("aarch64-linux-gnu-g++"), tools.program("qemu-aarch64")
    # The toolkit has no Arm runtime, so one that does nothing stands in for it.
    calls = "RegisterFatBinary RegisterFatBinaryEnd UnregisterFatBinary RegisterFunction InitModule PopCallConfiguration GetKernel LaunchKernel"
    source = world.write(
        "runtime.cpp",
        "".join(f'extern "C" void* __cuda{name}() {{ return 0; }}\n' for name in calls.split()),
    )
    world.run(compiler, "-c", source, "-o", "runtime.o").succeeded()
    for name in ("cudart_static", "cudadevrt"):
        world.run("aarch64-linux-gnu-ar", "rcs", f"lib{name}.a", "runtime.o").succeeded()
    flags = f"-target-dir x86_64-linux -L{world.folder}"  # The headers are the same for Arm.
    project.write(FIND_CUDA + APP.replace("ERROR", "ERROR CHECK_BINARY")).make(
        CMAKE_SYSTEM_NAME="Linux",
        CMAKE_SYSTEM_PROCESSOR="aarch64",
        CMAKE_CXX_COMPILER=compiler,
        CMAKE_CUDA_HOST_COMPILER=compiler,
        CMAKE_CUDA_FLAGS=flags,
        CMAKE_EXE_LINKER_FLAGS=f"-L{world.folder}",
        GPUPROBE_TARGETS="Jetson AGX Orin",
    )
    assert project.holds() == "sm_87 compute_87"
    world.write("headers/cuda.h", tools.toolkit_file("include/cuda.h").read_bytes())
    (world.folder / "headers/nlohmann").symlink_to(tools.need("/usr/include/nlohmann"))
    standin = [tools.SOURCE / f"tests/standin/{name}.cpp" for name in ("cuda", "machine")]
    world.run(
        compiler,
        "-shared",
        "-fPIC",
        "-Iheaders",
        *standin,
        "-o",
        world.write("arm/libcuda.so.1", ""),
    ).succeeded()
    for gpu, status in ((87, 0), (72, 1)):
        world.gpus(gpu, load=[world.folder / "arm"])
        assert (
            world.run(qemu, "-L", "/usr/aarch64-linux-gnu", project.binary / "app").status == status
        )
