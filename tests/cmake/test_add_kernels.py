"""gpuprobe_add_kernels()."""

import shutil

import pytest

from support import tools
from support.kernels import AMPERE, HOPPER, kernel
from support.project import FIND, FIND_CUDA

pytestmark = pytest.mark.slow

# Prints, for each group, whether it was built and on which of some GPUs it runs.
SHOWS = """#include <gpu_config.h>
#include <cstdio>
#define SHOW(NAME) \\
  std::printf(#NAME " %d:", GPUPROBE_KERNELS_##NAME); \\
  for (int cc : gpus) if (GPUPROBE_KERNELS_##NAME##_RUN_ON(cc)) std::printf(" %d", cc); \\
  std::puts("")
const int gpus[] = {75, 80, 86, 89, 90, 100};
int main() { SHOW(AMPERE); SHOW(HOPPER); }
"""


def containers(world, path):
    """The images of each source's code, as cuobjdump lists them."""
    listing = (
        world.run(tools.need(tools.TOOLS / "cuobjdump/bin/cuobjdump"), "-lelf", path)
        .succeeded()
        .out
    )
    return sorted(line.rsplit(".", 2)[1] for line in listing.splitlines())


def test_the_example_compiles_each_kernel_only_where_it_is_of_use(world, project):
    shutil.copytree(tools.SOURCE / "examples/kernel-groups", project.source)
    run = project.configure(GPUPROBE_TARGETS="A100;RTX 3090;L4;H100").succeeded()
    assert (
        run.err == ""
        and "8.0 8.6 8.9 9.0 -- GpuProbe: AMPERE 80 80 80 - -- GpuProbe: HOPPER - - - 90a"
        in run.text
    )
    assert "warning" not in project.build().succeeded().out
    assert containers(world, project.binary / "app") == [
        "sm_80",
        "sm_80",
        "sm_86",
        "sm_89",
        "sm_90",
        "sm_90a",
    ]
    assert "no work to do" in project.make().out
    project.configure(GPUPROBE_TARGETS="L4").succeeded()
    assert "sum_hopper" not in (project.binary / "build.ninja").read_text()


@pytest.mark.parametrize(
    ("version", "generator", "kind"),
    [("3.22", "Unix Makefiles", "SHARED"), ("newest", "Ninja Multi-Config", "STATIC")],
)
def test_a_group_is_compiled_as_its_library_is(world, project, version, generator, kind):
    project.cmake, project.generator = tools.cmake(version), generator
    project.file(
        "lib/CMakeLists.txt",
        f"""add_library(lib {kind} lib.cpp)
gpuprobe_add_kernels(lib NAME ampere SOURCES ampere.cu COMPUTE_CAPABILITY 8.0)
gpuprobe_add_kernels(lib NAME HOPPER SOURCES hopper.cu IF_COMPILES hopper.cu)
add_library(flags INTERFACE)
target_compile_definitions(flags INTERFACE LINKED)
target_link_libraries(lib PRIVATE $<BUILD_INTERFACE:flags>)
target_include_directories(lib PRIVATE include ${{CMAKE_CURRENT_BINARY_DIR}})
target_compile_options(lib PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-DOPTION>)
set_target_properties(lib PROPERTIES POSITION_INDEPENDENT_CODE ON CUDA_STANDARD 17)
add_custom_command(OUTPUT made.h COMMAND ${{CMAKE_COMMAND}} -E touch made.h)
target_sources(lib PRIVATE made.h)
install(TARGETS lib EXPORT lib)
install(EXPORT lib DESTINATION lib/cmake/lib FILE lib-config.cmake)""",
    )
    project.file("lib/include/own.h", "#if !defined(LINKED) || !defined(OPTION)\n#error\n#endif\n")
    project.file(
        "lib/ampere.cu",
        f'#include <own.h>\n#include "made.h"\n#ifndef LATER\n#error\n#endif\n{AMPERE}',
    )
    project.file("lib/hopper.cu", f"#include <own.h>\n{HOPPER}")
    project.file(
        "lib/lib.cpp",
        "void ampere(), hopper();\n"
        + SHOWS.replace("int main() {", "void show(bool run) { if (run) ampere(), hopper();"),
    )
    text = """add_subdirectory(lib)
target_compile_definitions(lib PRIVATE LATER)
add_library(plugin SHARED plugin.cpp)
target_link_libraries(plugin PRIVATE lib)
gpuprobe_attach(plugin CHECK_BINARY NO_RUNTIME)
add_executable(app main.cpp)
target_link_libraries(app plugin)"""
    project.write(
        FIND_CUDA + text,
        plugin_cpp="void show(bool);\nvoid plugin() { show(false); }",
        main_cpp="void plugin();\nint main() { plugin(); }",
    )
    project.make(GPUPROBE_TARGETS="T4;RTX 3090;H100")
    run = project.start("Debug/app" if "Multi" in generator else "app")
    assert run.succeeded().out == "AMPERE 1: 86 89 90 100\nHOPPER 1: 90\n"
    world.run(
        project.cmake, "--install", project.binary, "--config", "Debug", "--prefix", "prefix"
    ).succeeded()
    assert "kernels_" not in (world.folder / "prefix/lib/cmake/lib/lib-config.cmake").read_text()


@pytest.mark.parametrize(
    "enable", ["", "enable_language(CUDA)\n"], ids=["no-cuda", "no-gpu-takes-it"]
)
def test_a_group_that_is_left_out_still_has_its_macros(project, enable):
    text = """add_executable(app main.cpp)
gpuprobe_add_kernels(app NAME AMPERE SOURCES main.cu WRITTEN_FOR 8.0)
gpuprobe_add_kernels(app NAME HOPPER SOURCES main.cu FEATURES wgmma)"""
    project.write(FIND.replace("NONE", "CXX") + enable + text, main_cpp=SHOWS).make(
        GPUPROBE_TARGETS="T4"
    )
    assert project.start().out == "AMPERE 0:\nHOPPER 0:\n"


def test_the_checks_excuse_a_group_but_not_a_stale_object_with_its_list(world, project):
    world.run(
        tools.nvcc(),
        "-c",
        "-gencode=arch=compute_80,code=sm_80",
        world.write("old.cu", kernel("old", "")),
    ).succeeded()
    text = """add_executable(app main.cu ${STALE})
gpuprobe_add_kernels(app NAME AMPERE SOURCES ampere.cu WRITTEN_FOR 8.0)
gpuprobe_attach(app STARTUP_CHECK ERROR CHECK_BINARY ${LENIENT})"""
    project.write(FIND_CUDA + text, ampere_cu=AMPERE).make(GPUPROBE_TARGETS="A100;H100")
    world.gpus(90)
    assert project.start().succeeded().err == ""
    project.configure(STALE=world.folder / "old.o").succeeded()
    assert "error [partial-coverage]" in project.build().out
    project.make(LENIENT="ALLOW_PARTIAL")
    assert "[partial-coverage]" in project.start().err


def test_a_group_has_a_header_of_its_own_and_escapes_the_directorys_architectures(project):
    """find_package(Torch) puts its architectures into CMAKE_CUDA_FLAGS."""
    text = """set(CMAKE_CUDA_ARCHITECTURES OFF)
string(APPEND CMAKE_CUDA_FLAGS " -gencode arch=compute_80,code=sm_80 -DKEPT -gencode arch=compute_90,code=sm_90")
add_executable(app main.cu)
gpuprobe_add_kernels(app NAME HOPPER SOURCES hopper.cu FEATURES wgmma)"""
    check = "#include <gpu_config.h>\nstatic_assert(GPUPROBE_ALL_HAVE_WGMMA && GPUPROBE_KERNELS_HOPPER && KEPT);\n"
    project.write(FIND_CUDA + text, hopper_cu=check + HOPPER).make(GPUPROBE_TARGETS="A100;H100")
    assert project.holds() == "sm_80 sm_90 sm_90a"


def test_a_group_follows_its_targets_own_gpus(project):
    text = """add_library(lib STATIC main.cu)
gpuprobe_add_kernels(lib NAME FAST SOURCES fast.cu FEATURES setmaxnreg)
gpuprobe_set_architectures(lib TARGETS B200)"""
    project.write(FIND_CUDA + text, fast_cu="").configure(GPUPROBE_TARGETS="H100").succeeded()
    assert project.compiled_for() == "sm_100 sm_100f compute_100 compute_100f"


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("gpuprobe_add_kernels()", "Write, for example"),
        ("gpuprobe_add_kernels(app SOURCES main.cu FEATURES fp8)", "Write, for example"),
        ("gpuprobe_add_kernels(app NAME A SOURCES main.cu)", "exactly one condition"),
        (
            "gpuprobe_add_kernels(app NAME A SOURCES main.cu FEATURES fp8 WRITTEN_FOR 8.0)",
            "exactly one",
        ),
        ("gpuprobe_add_kernels(app NAME a-b SOURCES main.cu FEATURES fp8)", "macro's name"),
        ("gpuprobe_add_kernels(absent NAME A SOURCES main.cu FEATURES fp8)", "is not a target"),
        (
            "gpuprobe_add_kernels(app NAME A SOURCES absent.cu FEATURES fp8)",
            "absent.cu does not exist",
        ),
        ("gpuprobe_add_kernels(app NAME A SOURCES main.cu FEATURES magic)", "The features are"),
        ("gpuprobe_add_kernels(app NAME A SOURCES main.cu WRITTEN_FOR soon)", "WRITTEN_FOR 8.0"),
        (
            "gpuprobe_add_kernels(app NAME A SOURCES main.cu FEATURES fp8)\n" * 2,
            "has a group A already",
        ),
        (
            "gpuprobe_add_kernels(app NAME A SOURCES main.cu FEATURES fp8)\nset_property(TARGET app PROPERTY CUDA_SEPARABLE_COMPILATION ON)",
            "Put the groups into a static library",
        ),
    ],
)
def test_bad_arguments_get_the_right_call(project, call, said):
    run = project.write(f"{FIND}add_executable(app main.cu)\n{call}").configure(
        GPUPROBE_TARGETS="H100"
    )
    assert run.status == 1 and said in run.text


def test_a_trial_has_the_build_types_flags_and_a_library_may_end_up_empty(project):
    text = (
        FIND_CUDA
        + """
add_library(only STATIC)
gpuprobe_add_kernels(only NAME CHECKS SOURCES checks.cu IF_COMPILES checks.cu)
add_library(old STATIC)
gpuprobe_add_kernels(old NAME VOLTA SOURCES main.cu WRITTEN_FOR 7.0+PTX)"""
    )
    project.write(text, checks_cu="#ifdef NDEBUG\n#error only for debugging\n#endif\n")
    project.make(GPUPROBE_TARGETS="H100", CMAKE_BUILD_TYPE="Release")
    assert (project.holds("libonly.a"), project.holds("libold.a")) == ("", "compute_75")
