"""What the configure says of generator expressions is what CMake then gives the compiler."""

import json
import re

import pytest

from support import tools
from support.project import FIND_CUDA, KERNEL

pytestmark = pytest.mark.slow

# Each target gets its own architecture under a condition, beside the build's 75.
CONDITIONS = {
    80: "$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>",
    86: "$<COMPILE_LANG_AND_ID:CUDA,Clang>",
    87: "$<AND:$<CONFIG:Release>,$<PLATFORM_ID:Linux>>",
    89: "$<VERSION_LESS:$<CUDA_COMPILER_VERSION>,12.0>",
    90: "$<BOOL:$<TARGET_PROPERTY:WANTED>>",
    100: "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,STATIC_LIBRARY>",
    103: "$<TARGET_EXISTS:absent>",
    110: "$<IN_LIST:b,$<TARGET_PROPERTY:settings,LETTERS>>",
    120: "$<COMPILE_LANGUAGE:CXX>",
}
TARGETS = """add_library(settings INTERFACE)
set_property(TARGET settings PROPERTY LETTERS a b)
function(with name condition arch)
  set(flag -gencode=arch=compute_${arch}$<COMMA>code=sm_${arch})
  foreach(way IN ITEMS own given linked)
    add_library(${way}${name} STATIC k.cu)
    set_property(TARGET ${way}${name} PROPERTY WANTED ON)
  endforeach()
  target_compile_options(own${name} PRIVATE "$<${condition}:${flag}>")
  add_library(gives${name} INTERFACE)
  target_compile_options(gives${name} INTERFACE "$<${condition}:${flag}>")
  target_link_libraries(given${name} PRIVATE gives${name})
  if(NOT condition MATCHES "COMPILE_LANG")
    add_library(always${name} INTERFACE)
    target_compile_options(always${name} INTERFACE ${flag})
    target_link_libraries(linked${name} PRIVATE "$<${condition}:always${name}>")
  endif()
endfunction()
"""


@pytest.mark.parametrize("cmake", ["3.22", "newest"])
def test_each_condition_gives_what_cmake_makes_of_it(project, cmake):
    project.cmake = tools.cmake(cmake)
    calls = "".join(f'with({arch} "{text}" {arch})\n' for arch, text in CONDITIONS.items())
    project.write(FIND_CUDA + TARGETS + calls, k_cu=KERNEL)
    settings = {"CMAKE_BUILD_TYPE": "Release", "CMAKE_EXPORT_COMPILE_COMMANDS": "ON"}
    out = project.configure(GPUPROBE_TARGETS="T4", **settings).succeeded().out
    really = {}
    for entry in json.loads((project.binary / "compile_commands.json").read_text()):
        for arch in set(re.findall(r"sm_(\d+)", entry["command"])) - {"75"}:
            really[arch] = really.get(arch, 0) + 1
    said = {
        arch: len(names.replace(" and ", ", ").split(", ")) - bool(more) + int(more or 0)
        for arch, names, more in re.findall(
            r"compiling for 75;(\d+)-real: (.*?(?:(\d+) more)?)$", out, re.M
        )
    }
    assert said == really == {"80": 2, "87": 3, "90": 3, "100": 3, "110": 3}


def test_a_library_that_another_injects_gives_its_flags(project):
    project.cmake = tools.cmake("newest")
    text = """add_library(flags INTERFACE)
target_compile_options(flags INTERFACE -gencode=arch=compute_80,code=sm_80)
add_library(plugin INTERFACE)
set_property(TARGET plugin PROPERTY INTERFACE_LINK_LIBRARIES_DIRECT flags)
add_executable(app main.cu)
target_link_libraries(app PRIVATE plugin)"""
    out = project.write(FIND_CUDA + text).configure(GPUPROBE_TARGETS="T4").succeeded().out
    assert "compiling for 75;80-real: app" in out
    assert project.compiled_for() == "sm_75 sm_80 compute_75"


def test_each_configuration_is_told_apart(project):
    text = """add_executable(app main.cu)
set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 80-real)
target_compile_options(app PRIVATE $<$<CONFIG:Release>:-gencode=arch=compute_90$<COMMA>code=sm_90>)"""
    project.generator = "Ninja Multi-Config"
    run = project.write(FIND_CUDA + text).configure(
        GPUPROBE_TARGETS="A100;H100", CMAKE_CONFIGURATION_TYPES="Debug;Release"
    )
    assert "compiling for 80-real: app (Debug)" in run.succeeded().out
    assert "compiling for 80-real;90-real: app (Release)" in run.out
    assert "That leaves out H100" in run.text


def test_what_cmake_cannot_evaluate_yet_is_not_announced(project):
    text = """add_executable(app main.cu)
add_library(other STATIC main.cu)
target_compile_options(app PRIVATE "-DWHERE=$<TARGET_FILE_NAME:later>" -arch=sm_80)
cmake_language(DEFER CALL cmake_language DEFER CALL cmake_language DEFER CALL add_executable later main.cu)"""
    out = project.write(FIND_CUDA + text).configure(GPUPROBE_TARGETS="H100").succeeded().out
    assert "a generator expression decides the GPU code of app" in out
    assert "compiling for 90: other" in out


def test_a_trial_has_the_options_of_this_compiler_in_every_configuration(project):
    text = """add_library(headers INTERFACE)
target_include_directories(headers INTERFACE $<TARGET_PROPERTY:headers,SOURCE_DIR>/include)
add_executable(app main.cu)
target_link_libraries(app PRIVATE $<$<CUDA_COMPILER_ID:NVIDIA>:headers>)
target_compile_options(app PRIVATE $<$<CUDA_COMPILER_ID:NVIDIA>:--extended-lambda> $<$<CUDA_COMPILER_ID:Clang>:-fno-such>)
target_compile_definitions(app PRIVATE $<$<CONFIG:Debug>:CHECKED>)
gpuprobe_add_kernels(app NAME LAMBDA SOURCES lambda.cu IF_COMPILES lambda.cu)
gpuprobe_add_kernels(app NAME FAST SOURCES fast.cu IF_COMPILES fast.cu)"""
    project.file("include/own.h", "template <class F> __global__ void k(F f) { f(); }")
    project.generator = "Ninja Multi-Config"
    project.write(
        FIND_CUDA + text,
        lambda_cu="#include <own.h>\nvoid go() { k<<<1, 1>>>([] __device__() {}); }",
        fast_cu="#if defined(CHECKED) && __CUDA_ARCH__ == 800\n#error\n#endif\n",
    )
    run = project.configure(GPUPROBE_TARGETS="A100;H100", CMAKE_CONFIGURATION_TYPES="Release;Debug")
    assert "app LAMBDA: compiles for 80-real;90\n" in run.succeeded().out
    assert "app FAST: compiles for 90\n" in run.out


def test_sources_are_those_that_cmake_compiles(project):
    text = """add_library(switched_off STATIC host.cpp $<$<BOOL:OFF>:k.cu>)
set_property(TARGET switched_off PROPERTY CUDA_ARCHITECTURES 60)
add_library(gives INTERFACE)
target_sources(gives INTERFACE "${CMAKE_SOURCE_DIR}/main.cu")
add_library(heir STATIC host.cpp)
target_link_libraries(heir PRIVATE gives)
add_library(switched_on STATIC $<$<BOOL:ON>:k.cu>)
set_property(SOURCE k.cu PROPERTY COMPILE_OPTIONS -arch=sm_80)"""
    run = project.write(FIND_CUDA + text, k_cu=KERNEL, host_cpp="").configure(GPUPROBE_TARGETS="90")
    said = re.findall("compiling for (.*)", run.succeeded().out)
    assert said == ["90: heir", "80;90: switched_on (k.cu)"]


def test_a_trial_has_what_the_directory_and_the_kind_of_target_add(project):
    text = """add_library(lib SHARED main.cu)
add_compile_definitions(OF_DIRECTORY)
set(CMAKE_INCLUDE_CURRENT_DIR ON)
gpuprobe_add_kernels(lib NAME K SOURCES k.cu IF_COMPILES k.cu)"""
    source = "#include <own.h>\nstatic_assert(OF_DIRECTORY && lib_EXPORTS);"
    run = project.write(FIND_CUDA + text, k_cu=source, own_h="").configure(GPUPROBE_TARGETS="H100")
    assert "lib K: compiles for 90" in run.succeeded().out
