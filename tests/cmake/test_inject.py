"""Inject.cmake, on projects that have never heard of GpuProbe."""

import pytest

from support import tools
from support.project import INJECT, PROGRAM, shown

pytestmark = [pytest.mark.slow, pytest.mark.no_shortcuts]


@pytest.mark.parametrize("own", ["", "set(CMAKE_CUDA_ARCHITECTURES native)\n"])
@pytest.mark.parametrize("before", [True, False])
def test_the_targets_replace_cmakes_default_and_a_projects_native(world, project, own, before):
    lines = [own, "project(app CXX CUDA)\n"]
    project.write("".join(lines if before else lines[::-1]) + "add_executable(app main.cu)")
    project.find = INJECT
    for _ in range(2):
        project.make(GPUPROBE_TARGETS="A100;H100")
        assert project.holds() == "sm_80 sm_90 compute_90"


def test_inject_warns_of_the_projects_own_list(project):
    project.write(
        "project(app CXX CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 80-real)\nadd_executable(app main.cu)"
    )
    run = project.configure(INJECT, GPUPROBE_TARGETS="H100")
    assert "[no-kernel-image] target app's" in run.succeeded().text


APP = "add_executable(app main.cu)\n"
BOTH = "A100;RTX 5090"


@pytest.mark.parametrize(
    "text",
    [
        "set(CMAKE_CUDA_ARCHITECTURES 75 86)\nproject(app CUDA)\n" + APP,
        'project(app NONE)\nset(CMAKE_CUDA_ARCHITECTURES 75 86 CACHE STRING "" FORCE)\nenable_language(CUDA)\n'
        + APP,
        f"project(app CUDA)\n{APP}set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 75 86)",
    ],
    ids=["variable", "cache", "property"],
)
def test_a_projects_list_is_reported_each_time_and_can_be_forced(project, text):
    project.write(text)
    for _ in range(2):
        run = project.configure(INJECT, GPUPROBE_TARGETS=BOTH).succeeded()
        assert "[list-not-applied]" in run.err and "-DGPUPROBE_FORCE=ON" in run.text
        assert project.compiled_for() == "sm_75 sm_86 compute_75 compute_86"
    assert project.configure(GPUPROBE_FORCE="ON").succeeded().err == ""
    assert project.compiled_for() == "sm_80 sm_120 compute_120"


def test_force_gets_past_what_the_compiler_would_reject(project):
    flags = '-gencode arch=compute_52,code=sm_52 "SHELL:-arch sm_60" $<$<COMPILE_LANGUAGE:CUDA>:--generate-code=arch=compute_61,code=[sm_61,compute_61]> -DKEPT'
    text = f"project(app NONE)\nset(CMAKE_CUDA_ARCHITECTURES 50)\nenable_language(CUDA)\n{APP}target_compile_options(app PRIVATE {flags})"
    project.write(text, main_cu=f"#ifdef KEPT\n{PROGRAM}#endif\n").make(
        INJECT, GPUPROBE_TARGETS="H100", GPUPROBE_FORCE="ON"
    )
    assert project.holds() == "sm_90 compute_90"


def test_force_leaves_the_users_own_list_alone(project):
    project.write("project(app NONE)").configure(
        INJECT, GPUPROBE_FORCE="ON", CMAKE_CUDA_ARCHITECTURES="86"
    )
    assert project.list(GPUPROBE_TARGETS="A100") == "86"


@pytest.mark.parametrize(
    ("name", "filled"),
    [
        ("AMReX", {"AMReX_CUDA_ARCH": "80"}),
        ("bitsandbytes", {"COMPUTE_CAPABILITY": "80;120"}),
        (
            "ctranslate2",
            {
                "CUDA_ARCH_LIST": "8.0",
                "CUDA_NVCC_FLAGS": "-gencode=arch=compute_120,code=sm_120;-gencode=arch=compute_120,code=compute_120",
            },
        ),
        ("CUTLASS", {"CUTLASS_NVCC_ARCHS": "80;120a"}),
        ("Gromacs", {"GMX_CUDA_ARCHITECTURES": "80-real;120"}),
        ("Kokkos", {"Kokkos_ARCH_AMPERE80": "ON"}),
        ("OpenCV", {"CUDA_ARCH_BIN": "8.0;12.0", "CUDA_ARCH_PTX": "12.0"}),
        ("tiny-cuda-nn", {"TCNN_CUDA_ARCHITECTURES": "80;120"}),
        ("stranger", {"COMPUTE_CAPABILITY": ""}),
    ],
)
def test_a_known_project_gets_the_plan_in_its_own_variable(project, name, filled):
    shows = "".join(f'message(STATUS "{key}=<${{{key}}}>")\n' for key in filled)
    project.write(f"project({name} NONE)\n{shows}")
    run = project.configure(INJECT, GPUPROBE_TARGETS=BOTH, Kokkos_ENABLE_CUDA="ON")
    assert {key: shown(run, key) for key in filled} == filled


@pytest.mark.parametrize("version", ["3.22", "newest"])
def test_a_known_subprojects_variable_follows_the_targets_until_the_user_sets_it(project, version):
    project.cmake = tools.cmake(version)
    inject = INJECT.replace("TOP_LEVEL_INCLUDES", "INCLUDE_BEFORE") if version == "3.22" else INJECT
    text = 'project(CUTLASS NONE)\nset(CUTLASS_NVCC_ARCHS 70 CACHE STRING "")\nmessage(STATUS "own=<${CUTLASS_NVCC_ARCHS}>")'
    project.file("cutlass/CMakeLists.txt", text)
    project.write("project(app NONE)\nadd_subdirectory(cutlass)")
    for targets, expected in (("A100", "80"), ("H100", "90a")):
        assert shown(project.configure(inject, GPUPROBE_TARGETS=targets), "own") == expected
    for options in ({"CUTLASS_NVCC_ARCHS": "90"}, {"GPUPROBE_TARGETS": "A100"}):
        run = project.configure(**options)
        assert (shown(run, "own"), shown(run)) == ("90", "") and "the project chooses" in run.out


def test_the_projects_own_option_wins_and_is_held_against_the_targets(project):
    text = "project(xgboost NONE)\nif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\nset(CMAKE_CUDA_ARCHITECTURES ${GPU_COMPUTE_VER})\nendif()\nenable_language(CUDA)\n"
    run = project.write(text + APP).configure(INJECT, GPU_COMPUTE_VER="86", GPUPROBE_TARGETS="A100")
    assert project.compiled_for() == "sm_86 compute_86"
    assert "[no-kernel-image]" in run.err and "-UGPU_COMPUTE_VER" in run.text
    project.configure().succeeded()
    assert project.configure("-UGPU_COMPUTE_VER").succeeded().err == ""
    assert project.compiled_for() == "sm_80 compute_80"


def test_a_redistributable_ggml_build_is_not_narrowed_to_this_machine(world, project):
    world.gpus(89)
    assert project.write("project(ggml NONE)").list(INJECT, GGML_NATIVE="OFF") == ""
    assert project.list(GGML_NATIVE="ON") == "89"
    assert project.list(GGML_NATIVE="OFF") == ""
    assert project.list(GPUPROBE_TARGETS="H100") == "90"


@pytest.mark.parametrize(("language", "status"), [("C", 0), ("CUDA", 1)])
def test_bad_targets_stop_only_a_project_with_gpu_code(project, language, status):
    run = project.write(f"project(app {language})").configure(
        INJECT, env={"GPUPROBE_TARGETS": "V100"}
    )
    assert run.status == status and "[gpu-too-old]" in run.text


def test_force_keeps_a_suffix_that_the_project_adds(project):
    project.write(
        f"project(app CUDA)\n{APP}set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 75 90a-real)"
    )
    project.configure(INJECT, GPUPROBE_TARGETS="A100;H100", GPUPROBE_FORCE="ON").succeeded()
    assert project.compiled_for() == "sm_80 sm_90a"


def test_cmakes_default_does_not_become_the_users_list_while_the_project_chooses(project):
    project.write("project(bitsandbytes CUDA)").configure(
        INJECT, COMPUTE_CAPABILITY="86", GPUPROBE_TARGETS="H100"
    )
    project.configure().succeeded()
    assert project.list("-UCOMPUTE_CAPABILITY") == "90"


def test_the_users_other_flags_for_find_cuda_stay(project):
    project.write('project(ctranslate2 NONE)\nmessage(STATUS "flags=<${CUDA_NVCC_FLAGS}>")')
    run = project.configure(INJECT, GPUPROBE_TARGETS="100-real", CUDA_NVCC_FLAGS="-lineinfo")
    assert shown(run, "flags") == "-lineinfo;-gencode=arch=compute_100,code=sm_100"
    assert shown(project.configure(GPUPROBE_TARGETS="A100"), "flags") == "-lineinfo"


def test_find_cudas_toolkit_is_the_one_to_plan_for(project):
    root = tools.nvcc("12.9").parents[1]
    assert (
        project.write("project(app NONE)").list(
            INJECT, GPUPROBE_TARGETS="V100", CUDA_TOOLKIT_ROOT_DIR=root
        )
        == "70"
    )


def test_kokkos_gets_a_switch_that_it_has(project):
    project.file("cmake/kokkos_arch.cmake", "kokkos_arch_option(BLACKWELL120)")
    project.write("project(Kokkos NONE)").configure(
        INJECT, GPUPROBE_TARGETS="12.1", Kokkos_ENABLE_CUDA="ON"
    )
    assert project.cached("Kokkos_ARCH_BLACKWELL120") == "ON"
