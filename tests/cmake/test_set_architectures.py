"""Targets with a list of their own, which leaves some GPUs out on purpose."""

import pytest

from support import tools
from support.project import FIND, FIND_CUDA, KERNEL


@pytest.mark.slow
def test_one_library_for_hopper_beside_a_portable_program(world, project):
    text = """add_library(hopper SHARED hopper.cu)
gpuprobe_set_architectures(hopper TARGETS H100 SPECIALIZE ARCH)
gpuprobe_attach(hopper CHECK_BINARY)
add_executable(app main.cu)
gpuprobe_attach(app CHECK_BINARY)"""
    check = (
        "#include <gpu_config.h>\nstatic_assert(gpuprobe::config::min_compute_capability == {});\n"
    )
    project.write(
        FIND_CUDA + text,
        hopper_cu=check.format(90) + KERNEL,
        main_cu=check.format(75) + KERNEL + "int main() {}",
    ).make(GPUPROBE_TARGETS="T4;H100")
    assert (project.holds("libhopper.so"), project.holds()) == (
        "sm_90a compute_90a",
        "sm_75 sm_90 compute_90",
    )


@pytest.mark.parametrize(
    "narrow",
    [
        "gpuprobe_set_architectures(fast TARGETS H100 SPECIALIZE ARCH)",
        "gpuprobe_require(FEATURES fp8 RESULT_VARIABLE ok ARCHITECTURES_VARIABLE some)\nset_property(TARGET fast PROPERTY CUDA_ARCHITECTURES ${some})",
    ],
)
@pytest.mark.slow
def test_code_for_some_gpus_is_not_stale_but_stale_code_is(world, project, narrow):
    world.run(
        tools.nvcc(),
        "-c",
        "-gencode=arch=compute_90,code=sm_90",
        world.write("old.cu", KERNEL.replace("twice", "old")),
    ).succeeded()
    text = f"""add_library(fast OBJECT fast.cu)
{narrow}
add_executable(app main.cu ${{STALE}})
target_link_libraries(app PRIVATE fast)
gpuprobe_attach(app STARTUP_CHECK ERROR CHECK_BINARY)"""
    project.write(FIND_CUDA + text, fast_cu=KERNEL.replace("twice", "fast")).make(
        GPUPROBE_TARGETS="A100;H100"
    )
    world.gpus(80)
    assert project.start().succeeded().err == ""
    project.configure(STALE=world.folder / "old.o").succeeded()
    assert "error [partial-coverage]" in project.build().out


@pytest.mark.slow
def test_an_unrelated_targets_list_excuses_nothing(world, project):
    world.run(
        tools.nvcc(), "-c", "-arch=sm_90", world.write("old.cu", KERNEL.replace("twice", "old"))
    ).succeeded()
    text = f"""add_library(other STATIC EXCLUDE_FROM_ALL main.cu)
gpuprobe_set_architectures(other TARGETS H100)
add_executable(app main.cu {world.folder}/old.o)
gpuprobe_attach(app CHECK_BINARY)"""
    project.write(FIND_CUDA + text).configure(GPUPROBE_TARGETS="A100;H100").succeeded()
    assert "error [partial-coverage]" in project.build().out


def test_the_users_own_list_is_not_specialised(project):
    text = "add_library(fast STATIC main.cu)\ngpuprobe_set_architectures(fast SPECIALIZE ARCH)"
    run = project.write(FIND + text).configure(CMAKE_CUDA_ARCHITECTURES="80-real;90-real")
    assert "fast is built for 80-real;90-real" in run.out and "SPECIALIZE has no effect" in run.text


@pytest.mark.slow
def test_a_targets_own_gpus_meet_later_requirements_too(project):
    text = "add_library(old STATIC main.cu)\ngpuprobe_set_architectures(old TARGETS T4)\ngpuprobe_require(FEATURES bf16)"
    run = project.write(FIND_CUDA + text).configure(GPUPROBE_TARGETS="H100")
    assert run.status == 1 and "lacks bf16" in run.text


@pytest.mark.parametrize(
    "calls",
    [
        "gpuprobe_set_architectures(fast TARGETS ${some} SPECIALIZE ARCH)",
        "set_property(TARGET fast PROPERTY CUDA_ARCHITECTURES ${some})\ngpuprobe_set_architectures(fast SPECIALIZE ARCH)",
    ],
)
def test_specialize_reaches_every_entry_of_a_list_for_some_gpus(project, calls):
    text = f"gpuprobe_require(FEATURES tma RESULT_VARIABLE ok ARCHITECTURES_VARIABLE some)\nadd_library(fast STATIC main.cu)\n{calls}"
    run = project.write(FIND + text).configure(GPUPROBE_TARGETS="A100;H100;B200")
    assert "fast is built for 90a-real;100a" in run.out
