"""CMake's real rules for MSVC, through clang-cl. Nothing is built, and Visual Studio is only its variables."""

import json
import re

import pytest

from support import tools
from support.project import FROM_SOURCE, shown


def configure_for_msvc(world, project, **more):
    clang_cl = world.folder / "clang-cl"
    clang_cl.symlink_to(tools.program("clang-cl-15"))
    nothing = dict.fromkeys(("CMAKE_RC_COMPILER", "CMAKE_MT", "CMAKE_LINKER"), "/bin/true")
    return project.configure(
        CMAKE_SYSTEM_NAME="Windows",
        CMAKE_SYSTEM_PROCESSOR="AMD64",
        CMAKE_CXX_COMPILER=clang_cl,
        CMAKE_CXX_COMPILER_WORKS="ON",
        CMAKE_TRY_COMPILE_TARGET_TYPE="STATIC_LIBRARY",
        CMAKE_AR=tools.program("llvm-lib"),
        CMAKE_BUILD_TYPE="Release",
        CMAKE_EXPORT_COMPILE_COMMANDS="ON",
        GPUPROBE_TARGETS="A100",
        GpuProbe_DIR=tools.PREFIX / "share/cmake/GpuProbe",
        **nothing,
        **more,
    ).succeeded()


def c_runtimes_linked_by(project, program):
    entries = json.loads((project.binary / "compile_commands.json").read_text())
    commands = {re.search(r"(\w+)\.dir", e["command"])[1]: e["command"] for e in entries}
    assert not any("/utf-8" in command for command in commands.values())  # cl refuses both.
    rules = (project.binary / "build.ninja").read_text()
    link = re.search(rf"^build {program}\.exe.*", rules, re.MULTILINE)[0]
    libraries = set(re.findall(r"(gpuprobe_\w+)\.lib", link))
    return [re.findall(r" [-/](M[DT]d?)(?= )", commands[library])[-1] for library in libraries]


def test_each_target_links_a_runtime_for_its_own_c_runtime(world, project):
    text = """project(app CXX)
find_package(GpuProbe REQUIRED)
foreach(name IN ITEMS MultiThreaded MultiThreadedDLL MultiThreadedDebug)
  add_executable(${name} main.cpp)
  set_property(TARGET ${name} PROPERTY MSVC_RUNTIME_LIBRARY ${name})
  gpuprobe_attach(${name} STARTUP_CHECK WARN)
endforeach()
add_library(options INTERFACE)
target_compile_options(options INTERFACE $<$<CONFIG:Release>:/MTd> $<$<CONFIG:Debug>:/MT>)
add_executable(by_options main.cpp)
target_link_libraries(by_options options GpuProbe::runtime)
add_subdirectory(sub)
add_executable(by_import main.cpp)
set_property(TARGET by_import PROPERTY MSVC_RUNTIME_LIBRARY MultiThreadedDebugDLL)
target_link_libraries(by_import wrapper)"""
    project.write(text, main_cpp="")
    (project.source / "sub").mkdir()
    (project.source / "sub/CMakeLists.txt").write_text("""add_library(theirs INTERFACE IMPORTED)
target_link_libraries(theirs INTERFACE GpuProbe::runtime)
add_library(wrapper INTERFACE)
target_link_libraries(wrapper INTERFACE theirs)""")
    run = configure_for_msvc(world, project, CMAKE_CXX_FLAGS="/source-charset:utf-8 /DUNICODE")
    assert "clang-cl" not in run.err and project.cached("GpuProbe_CUDA_FOUND") == "TRUE"
    for program, expected in {
        "MultiThreaded": "MT",
        "MultiThreadedDLL": "MD",
        "MultiThreadedDebug": "MTd",
        "by_options": "MTd",
        "by_import": "MDd",
    }.items():
        assert c_runtimes_linked_by(project, program) == [expected] * 2, program


def under_visual_studio(project, settings, **more):
    text = f"""project(app CXX)
set(real "${{CMAKE_GENERATOR}}")
set(CMAKE_GENERATOR "Visual Studio 17 2022")
{settings}
find_package(GpuProbe REQUIRED)
set(CMAKE_GENERATOR "${{real}}")"""
    return project.write(text).configure(GPUPROBE_TARGETS="portable", **more)


@pytest.mark.parametrize("way", ["installed", "custom"])
def test_the_generators_toolset_decides_the_toolkit(world, project, way):
    toolkit = world.script("v12.4/bin/nvcc.exe", f'exec "{tools.nvcc("12.4")}" "$@"').parents[1]
    settings = "set(CMAKE_VS_PLATFORM_TOOLSET_CUDA 12.4)\n"
    if way == "custom":
        settings += f'set(CMAKE_VS_PLATFORM_TOOLSET_CUDA_CUSTOM_DIR "{toolkit}/")'
    env = {"CUDACXX": tools.nvcc(), "CUDA_PATH_V12_4": toolkit if way == "installed" else ""}
    assert shown(under_visual_studio(project, settings, env=env)).endswith(";90")
    assert project.cached("GpuProbe_CUDA_VERSION") == "12.4"


@pytest.mark.parametrize(
    ("settings", "said"),
    [("", "Visual Studio Integration"), ("set(CMAKE_VS_PLATFORM_TOOLSET_CUDA 11.1)", "CUDA 11.1")],
)
def test_without_the_toolset_cuda_is_not_found(project, settings, said):
    assert said in under_visual_studio(project, settings).succeeded().text
    assert project.cached("GpuProbe_CUDA_FOUND") == "FALSE"


def test_a_named_cl_builds_the_probe(world, project):
    named = world.script("cl.exe", f'touch "{world.folder}/ran"; exit 1')
    run = project.configure(FROM_SOURCE, GPUPROBE_HOST_CXX=named, GPUPROBE_CACHE_DIR="OFF")
    assert "[probe-build-failed]" in run.err and (world.folder / "ran").exists()


@pytest.mark.parametrize(
    "banner",
    [
        "Microsoft (R) C/C++ Optimizing Compiler Version 19.38.33130 for x64",
        "用于 x64 的 Microsoft (R) C/C++ 优化编译器 19.38.33130 版",
    ],
)
def test_the_banner_of_cl_is_read_in_any_language(world, banner):
    cl = world.script("cl", f'echo "{banner}" >&2; exit 2')
    assert "MSVC 1938" in world.gpuprobe("doctor", "--toolkit", CUDAHOSTCXX=cl).out


@pytest.mark.slow
def test_all_that_a_user_compiles_takes_a_second_standard_library(world):
    modules = [path for path in (tools.PREFIX / "share/gpuprobe/src").iterdir() if path.is_dir()]
    files = [
        path
        for module in modules
        for path in sorted(module.rglob("*.cpp"))
        if "windows" not in path.parts[-3:] and path.name != "main.cpp"
    ]
    unit = world.write("all.cpp", "".join(f'#include "{path}"\n' for path in files))
    folders = [f"-I{modules[0].parent}", f"-I{tools.PREFIX}/include"]
    world.run(
        tools.program("clang++"), "-std=c++17", "-stdlib=libc++", "-fsyntax-only", *folders, unit
    ).succeeded()
