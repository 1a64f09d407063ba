"""Whose word decides the list."""

import pytest

from support import tools
from support.project import FIND, FIND_CUDA, shown

APP = "add_executable(app main.cu)\n"


def test_precedence(world, project):
    world.gpus(90)
    env = {}
    for name, value, expected in (
        ("TORCH_CUDA_ARCH_LIST", "7.5 8.0 8.6+PTX", "75-real;80-real;86"),
        ("GPUPROBE_TARGETS", "L4", "89"),
        ("CUDAARCHS", "86", "86"),
    ):
        env[name] = value
        assert project.list(env=env) == expected
    assert project.list(env=env, CMAKE_CUDA_ARCHITECTURES="80") == "80"
    assert project.list(env=env) == "80"


def test_an_images_torch_list_is_checked_against_this_machine(world, project):
    world.gpus(75)
    run = project.configure(env={"TORCH_CUDA_ARCH_LIST": "9.0a"})
    assert shown(run) == "90a"
    assert "[no-kernel-image] TORCH_CUDA_ARCH_LIST (90a) has no code for Tesla T4" in run.text
    assert project.configure(env={"TORCH_CUDA_ARCH_LIST": "7.5 9.0a"}).succeeded().err == ""


def test_a_users_list_owes_nothing_to_an_images_torch_list(world, project):
    world.gpus(75)
    env = {"TORCH_CUDA_ARCH_LIST": "8.0 9.0"}
    assert project.configure(env=env, CMAKE_CUDA_ARCHITECTURES="75-real").succeeded().err == ""
    run = project.configure(env=env, CMAKE_CUDA_ARCHITECTURES="80")
    assert "[no-kernel-image] CMAKE_CUDA_ARCHITECTURES (80) has no code for Tesla T4" in run.text


def test_a_users_list_is_kept_and_checked(world, project):
    world.gpus(90)
    run = project.configure(env={"CUDAARCHS": "86-real"})
    assert shown(run) == "86-real" and "[no-kernel-image]" in run.err
    run = project.configure(CMAKE_CUDA_ARCHITECTURES="61")
    assert run.status == 1 and "[gpu-too-old]" in run.err


def test_a_user_who_repeats_our_answer_owns_it(world, project):
    world.gpus(86)
    assert project.list() == project.list(CMAKE_CUDA_ARCHITECTURES="86") == "86"
    world.gpus(89)
    assert project.list() == "86"


def test_native_follows_the_card(world, project):
    project.cmake = tools.cmake("3.22")
    world.gpus(86)
    assert project.write(FIND_CUDA).list(CMAKE_CUDA_ARCHITECTURES="native") == "86"
    world.gpus(89)
    assert project.list() == "89"


@pytest.mark.slow
@pytest.mark.parametrize("version", ["3.22", "system", "newest"])
def test_cmakes_default_is_no_choice(world, project, version):
    project.cmake = tools.cmake(version)
    world.gpus(89)
    project.write(f"project(app CXX CUDA)\n{APP}find_package(GpuProbe REQUIRED)")
    assert project.list() == project.list() == "89"
    assert "compute_89" in (project.binary / "build.ninja").read_text()
    assert project.list(CMAKE_CUDA_ARCHITECTURES="75") == "75"


def test_adoption_in_a_tree_that_has_cmakes_default(project):
    assert project.write("project(app CXX CUDA)").list() == "75"
    assert project.write(FIND_CUDA).list(GPUPROBE_TARGETS="H100") == "90"


def test_native_that_overrules_the_targets_is_held_against_them(world, project):
    world.gpus(90)
    run = project.configure(GPUPROBE_TARGETS="A100", CMAKE_CUDA_ARCHITECTURES="native")
    assert "has no code for" in run.text and "Take native out" in run.text
    assert project.list(CMAKE_CUDA_ARCHITECTURES="") == "80"


def test_a_remembered_input_is_named_and_can_be_forgotten(world, project):
    world.gpus(80)
    assert project.list(env={"GPUPROBE_TARGETS": "H100"}) == "90"
    assert project.configure().out.count("-DGPUPROBE_TARGETS= forgets it") == 1
    assert project.list(GPUPROBE_TARGETS="") == "80"
    assert project.list(env={"GPUPROBE_TARGETS": "H100"}) == project.list() == "90"
    project.write(f'set(GPUPROBE_TARGETS "" CACHE STRING "Ours" FORCE)\n{FIND}')
    assert "-U_GPUPROBE_ENV_GPUPROBE_TARGETS forgets it" in project.configure().out
    assert project.list("-U_GPUPROBE_ENV_GPUPROBE_TARGETS") == "80"


@pytest.mark.parametrize(
    ("word", "expected"), [("NATIVE", "89"), ("RAPIDS", "75-real;80-real;90-real;100-real;120")]
)
def test_rapids_words_hold_from_one_configure_to_the_next(world, project, word, expected):
    world.gpus(89)
    assert project.list(CMAKE_CUDA_ARCHITECTURES=word) == project.list() == expected
