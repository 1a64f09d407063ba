"""The check before main()."""

import pytest

from support import tools
from support.project import FIND_CUDA, KERNEL, Project
from support.world import World

PROJECT = """
add_executable(app main.cu)
set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 70-real)
gpuprobe_attach(app STARTUP_CHECK ERROR)

add_executable(stale main.cpp stale.o)
target_link_libraries(stale PRIVATE CUDA::cudart_static)
gpuprobe_attach(stale STARTUP_CHECK ERROR)

add_executable(mixed main.cu stale.o)
gpuprobe_attach(mixed STARTUP_CHECK ERROR)

add_library(inner STATIC inner.cu)
gpuprobe_attach(inner STARTUP_CHECK ERROR)
add_executable(outer main.cpp)
target_link_libraries(outer inner)

add_library(plugin SHARED inner.cu)
set_property(TARGET plugin PROPERTY CUDA_ARCHITECTURES 90-virtual)
gpuprobe_attach(plugin STARTUP_CHECK ERROR)
add_executable(host main.cpp)
target_link_libraries(host -Wl,--no-as-needed plugin)
"""
MAIN = '#include <cstdio>\nint main() { std::puts("main ran"); }'


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    project = Project(World(tmp_path_factory.mktemp("programs")))
    project.write(
        FIND_CUDA + "find_package(CUDAToolkit REQUIRED)" + PROJECT, main_cpp=MAIN, inner_cu=KERNEL
    )
    nvcc = tools.nvcc("12.9")
    source = project.file("stale.cu", KERNEL.replace("twice", "stale"))
    project.world.run(
        nvcc, "-c", "-gencode=arch=compute_80,code=sm_80", source, "-o", source.with_suffix(".o")
    ).succeeded()
    project.make(CMAKE_CUDA_COMPILER=nvcc, GPUPROBE_TARGETS="A100;H100")
    return project.binary


def test_it_says_what_was_built_what_was_found_and_what_to_do(world, programs):
    run = world.gpus(50).run(programs / "app")
    assert (run.status, run.out) == (1, "")
    assert all(
        text in run.err
        for text in (
            "[no-kernel-image]",
            "sm_70",
            "GTX 750 (5.0)",
            'ARCHITECTURES="50-real;70-real"',
        )
    )
    assert not any("Launch" in name or "Ctx" in name for name, _ in world.calls())


def test_one_covered_gpu_is_enough(world, programs):
    run = world.gpus(50, 70).run(programs / "app").succeeded()
    assert run.out == "main ran\n" and "warning [no-kernel-image]" in run.err
    assert world.initialisations() == ["cuInit"]


def test_the_override(world, programs):
    world.gpus(50)
    run = world.run(programs / "app", env={"GPUPROBE_STARTUP": "off"}).succeeded()
    assert run.err == "" and world.calls() == []
    assert (
        "warning [no-kernel-image]"
        in world.run(programs / "app", env={"GPUPROBE_STARTUP": "warn"}).succeeded().err
    )
    run = world.run(programs / "app", env={"GPUPROBE_STARTUP": "quiet"})
    assert run.status == 1 and "GPUPROBE_STARTUP" in run.err.splitlines()[0]


def test_it_names_the_cause_that_doctor_names(world, programs):
    assert "[no-gpu]" in world.run(programs / "app").err
    assert (
        "[devices-hidden]"
        in world.gpus(70).run(programs / "app", env={"CUDA_VISIBLE_DEVICES": ""}).err
    )
    assert "[driver-mismatch]" in world.gpus(70, faults={"cuInit": 803}).run(programs / "app").err


def test_the_file_decides(world, programs):
    world.gpus(90)
    assert world.run(programs / "stale").status == 1
    assert "warning [partial-coverage]" in world.run(programs / "mixed").succeeded().err


def test_a_static_library_brings_its_check(world, programs):
    assert [world.gpus(gpu).run(programs / "outer").status for gpu in (90, 75)] == [0, 1]


def test_a_shared_library_checks_its_own_code(world, programs):
    assert world.gpus(90).run(programs / "host").succeeded().err == ""
    run = world.run(programs / "host", env={"CUDA_DISABLE_PTX_JIT": "1"})
    assert run.status == 1 and "CUDA_DISABLE_PTX_JIT" in run.err and "libplugin.so" in run.err
    assert "[ptx-too-new]" in world.gpus(90, driver=535).run(programs / "host").err


def test_requirements_hold_at_startup(world, project):
    text = "project(app CXX)\nfind_package(GpuProbe REQUIRED)\ngpuprobe_require(MEMORY 20GiB DEVICE_COUNT 2 DRIVER 550)\nadd_executable(app main.cpp)\ngpuprobe_attach(app STARTUP_CHECK ERROR)"
    project.write(text, main_cpp=MAIN).make(
        GPUPROBE_TARGETS="A100", CMAKE_CUDA_COMPILER=tools.nvcc("12.9")
    )
    large = {"capability": 80, "memory_mib": 40960}
    for gpus, driver, said in (
        ([large, large], 550, ""),
        ([large, 80], 550, "2 GPUs are required"),
        ([large, large], 535, "driver 550 is required"),
    ):
        world.gpus(*gpus, driver=driver)
        run = project.start()
        assert run.status == bool(said) and said in run.err


def test_the_cudnn_that_really_loads(world, project):
    built = world.cudnn("built", "8.3.2")
    world.library("built/lib/libcudnn_ops_infer.so.8.3.2", "")
    source = 'extern "C" long cudnnGetVersion();\nint main() { return cudnnGetVersion() < 0; }'
    text = "project(app CXX)\nfind_package(GpuProbe REQUIRED cuDNN)\nadd_executable(app main.cpp)\ntarget_link_libraries(app GpuProbe::cudnn)\ngpuprobe_attach(app STARTUP_CHECK ERROR)"
    world.gpus(80)
    project.write(text, main_cpp=source).make(CUDNN_ROOT=built)
    assert project.start().succeeded().err == ""

    world.load("cuda", world.cudnn("newer", "8.9.7") / "lib")
    assert project.start().succeeded().err == ""
    older = world.cudnn("older", "8.0.3") / "lib"
    world.load("cuda", older)
    run = project.start()
    assert run.status == 1 and all(
        text in run.err for text in ("[cudnn-mismatch]", "8.3.2", "8.0.3", str(older))
    )
    world.load("cuda", world.library("stray/libcudnn_ops_infer.so.8.0.3", "").parent)
    run = project.start()
    assert run.status == 1 and "[cudnn-mismatch]" in run.err and "stray" in run.err


@pytest.mark.parametrize("fault", ["hang", "crash"])
def test_a_driver_that_gives_no_answer_does_not_stop_the_program(world, programs, fault):
    run = world.gpus(80, faults={"cuInit": fault}).run(
        programs / "outer", env={"GPUPROBE_TIMEOUT": "1" if fault == "hang" else "60"}
    )
    assert (
        run.succeeded().out == "main ran\n"
        and "warning [probe-" in run.err
        and "cannot tell" in run.err
    )
