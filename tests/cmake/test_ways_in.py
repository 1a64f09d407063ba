"""Installed, fetched and vendored, and what a find leaves behind."""

import re

import pytest

from support import tools
from support.project import FIND, FIND_CUDA, copy_of_sources, shown

pytestmark = pytest.mark.no_shortcuts

APP = "add_executable(app main.cu)\ngpuprobe_attach(app STARTUP_CHECK ERROR)\n"


@pytest.mark.parametrize(
    ("version", "generator", "nvcc"),
    [
        ("3.22", "Unix Makefiles", "12.4"),
        ("system", "Ninja", "12.9"),
        ("newest", "Ninja Multi-Config", "13.0"),
    ],
)
def test_from_configure_to_a_verified_start(world, project, version, generator, nvcc):
    project.cmake, project.generator = tools.cmake(version), generator
    world.gpus(80)
    project.write(FIND_CUDA + APP).make(CMAKE_CUDA_COMPILER=tools.nvcc(nvcc))
    app = "Debug/app" if "Multi" in generator else "app"
    assert project.holds(app) == "sm_80 compute_80"
    assert not list(project.binary.glob("CMakeFiles/GpuProbe/host-*"))
    run = project.start(app)
    assert (run.status, run.out, run.err) == (0, "main ran\n", "")
    world.gpus(75)
    assert project.start(app).status == 1


@pytest.mark.slow
def test_before_project(world, project):
    world.gpus(89)
    project.write("find_package(GpuProbe REQUIRED)\nproject(app CUDA)\n" + APP).make()
    assert project.holds() == "sm_89 compute_89" and project.list() == "89"


@pytest.mark.slow
def test_fetched_from_git_after_cuda_is_enabled(world, project):
    copy = copy_of_sources(world, "gpuprobe")
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init", "-b", "main"], ["add", "."], [*identity, "commit", "-m", "All"]):
        world.run(tools.program("git"), "-C", copy, *command).succeeded()
    fetch = f"include(FetchContent)\nFetchContent_Declare(GpuProbe GIT_REPOSITORY file://{copy} GIT_TAG main)\nFetchContent_MakeAvailable(GpuProbe)\n"
    project.find = "-DUNUSED=1"
    world.gpus(100)
    project.write(
        f"project(app CXX CUDA)\n{fetch}find_package(GpuProbe REQUIRED CUDA)\n{APP}"
    ).make(GPUPROBE_SPECIALIZE="FAMILY")
    assert project.holds() == "sm_100f compute_100f" and project.start().out == "main ran\n"


def test_two_copies_in_one_build(world, project):
    world.gpus(90)
    copy = copy_of_sources(world, "newer")
    (copy / "cmake/version.txt").write_text("99.0.0\n")
    run = project.write(
        f'{FIND}add_subdirectory("{copy}" newer)\nfind_package(GpuProbe REQUIRED)'
    ).configure()
    assert shown(run) == "90" and "99.0.0" in run.err and world.initialisations() == ["cuInit"]


def test_a_full_disk_loses_no_header(world, project):
    world.gpus(90)
    project.configure().succeeded()
    header = project.header.read_text()
    world.gpus(80)
    draft = project.binary / "CMakeFiles/GpuProbe/main/gpu_config.h"
    draft.unlink()
    draft.symlink_to("/dev/full")
    run = project.configure()
    draft.unlink()
    assert run.status != 0 and "[write-failed]" in run.err
    assert project.header.read_text() == header and project.list() == "80"


def test_the_callers_state_is_untouched(world, project):
    world.gpus(90)
    dump = """
function(dump file)
  get_cmake_property(names VARIABLES)
  list(FILTER names EXCLUDE REGEX "^(ARG|file$|CMAKE_CURRENT_FUNCTION)")
  foreach(name IN LISTS names)
    file(APPEND "${CMAKE_BINARY_DIR}/${file}" "${name}=${${name}}\\n")
  endforeach()
endfunction()
cmake_policy(SET CMP0126 OLD)
dump(before)
find_package(GpuProbe REQUIRED)
dump(after)
cmake_policy(GET CMP0126 policy)
message(STATUS "policy=<${policy}>")
"""
    assert shown(project.write("project(app CXX)" + dump).configure(), "policy") == "OLD"
    before, after = (
        {*(project.binary / name).read_text().splitlines()} for name in ("before", "after")
    )
    assert [
        line
        for line in before ^ after
        if not re.match(
            "_?GpuProbe_|_GPUPROBE_|GPUPROBE_[A-Z_]+=$|CMAKE_(CUDA|HIP)_ARCHITECTURES|CMAKE_CUDA_COMPILER=|TORCH_CUDA_ARCH_LIST=|CMAKE_MATCH",
            line,
        )
    ] == []


def test_components(world, project):
    project.write(
        "project(app NONE)\nfind_package(GpuProbe REQUIRED COMPONENTS GPU TensorRT OPTIONAL_COMPONENTS cuDNN)"
    )
    run = project.configure()
    assert run.status == 1 and "GPU: no usable GPU" in run.text and "TENSORRT_ROOT" in run.text
    world.gpus(80, 80)
    project.write(FIND).configure().succeeded()
    results = {
        "CUDA_FOUND": "TRUE",
        "GPU_FOUND": "TRUE",
        "NCCL_FOUND": "TRUE",
        "TensorRT_FOUND": "FALSE",
        "CUDA_VERSION": "13.0",
        "DEVICE_COUNT": "2",
        "CUDA_ARCHITECTURES": "80",
        "CONFIG_HEADER": str(project.header),
    }
    assert {name: project.cached(f"GpuProbe_{name}") for name in results} == results


@pytest.mark.parametrize(
    "env",
    [
        {"GPUPROBE_TARGETS": "H10O"},
        {"GPUPROBE_FALLBACK": "error"},
        {"GPUPROBE_TIMEOUT": "soon"},
    ],
    ids=lambda env: next(iter(env)),
)
def test_a_find_that_is_not_required_fails_without_stopping(project, env):
    text = 'project(app NONE)\nfind_package(GpuProbe QUIET)\nmessage(STATUS "found=<${GpuProbe_FOUND} ${GpuProbe_CUDA_FOUND}>")\n'
    run = project.write(text).configure(env=env)
    assert shown(run, "found") == "0 FALSE" and run.err == ""
    run = project.write(text + "gpuprobe_require(FEATURES bf16)").configure()
    assert (
        run.status == 1
        and "gpuprobe_require: GpuProbe was not found" in run.text
        and "fix:" in run.err
    )


@pytest.mark.parametrize(
    "env",
    [
        {"TORCH_CUDA_ARCH_LIST": "3.7 5.0"},
        {"TORCH_CUDA_ARCH_LIST": "junk"},
        {"CUDAARCHS": "52"},
        {"CUDACXX": "/gone/nvcc"},
    ],
    ids=lambda env: "=".join(*env.items()),
)
def test_an_images_stale_variable_only_warns(world, project, env):
    world.gpus(90)
    assert next(iter(env)) in project.configure(env=env).succeeded().err


@pytest.mark.slow
def test_required_components_hold_when_fetch_content_answers_the_find(project):
    text = f"""project(app NONE)
include(FetchContent)
FetchContent_Declare(GpuProbe SOURCE_DIR "{tools.SOURCE}" OVERRIDE_FIND_PACKAGE)
find_package(GpuProbe REQUIRED ${{PART}})"""
    project.write(text).configure(GPUPROBE_TARGETS="H100", PART="CUDA").succeeded()
    run = project.configure(PART="TensorRT")
    assert run.status == 1 and "TENSORRT_ROOT" in run.text


def test_one_profile_in_two_spellings_keeps_ninja_working(project):
    project.file("fleet/a.csv", "NVIDIA H100, 9.0\n")
    text = "project(app C)\nfind_package(GpuProbe REQUIRED)\nadd_library(lib STATIC a.c)\ngpuprobe_set_architectures(lib TARGETS ${CMAKE_SOURCE_DIR}/fleet/a.csv)"
    project.write(text, a_c="int a;").make(GPUPROBE_TARGETS="./fleet/")


@pytest.mark.parametrize("injected", [False, True])
@pytest.mark.slow
def test_a_vendored_copy_uses_no_uninitialised_variable(world, project, injected):
    copy = copy_of_sources(world, f"{project.source.name}/vendor")
    text = f"""project(Kokkos CXX)
find_package(GpuProbe REQUIRED cuDNN)
enable_language(CUDA)
enable_testing()
gpuprobe_require(FEATURES bf16)
gpuprobe_require(FEATURES fp8 RESULT_VARIABLE ok REASON_VARIABLE why)
add_library(fast STATIC main.cu)
gpuprobe_set_architectures(fast TARGETS H100)
{APP}target_link_libraries(app fast)
gpuprobe_add_test(NAME app COMMAND app)"""
    project.find = f"-DGpuProbe_DIR={copy}/cmake"
    inject = [f"-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES={copy}/cmake/Inject.cmake"] * injected
    for _ in range(2):
        run = project.write(text).configure(
            "--warn-uninitialized", *inject, GPUPROBE_TARGETS="A100;H100"
        )
        assert run.succeeded().err == ""


def test_a_script_gets_the_list_and_the_header(world):
    config = tools.PREFIX / "share/cmake/GpuProbe/GpuProbeConfig.cmake"
    world.run(tools.cmake(), "-DGPUPROBE_TARGETS=H100", "-P", config).succeeded()
    assert 'ARCHITECTURES "90"' in (world.folder / "gpuprobe/include/gpu_config.h").read_text()
