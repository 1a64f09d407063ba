"""The target gpuprobe-check, and when the checks after the link run."""

import os

import pytest

from support import tools
from support.binaries import compile_cuda, gencode
from support.project import FIND, FIND_CUDA, INJECT, KERNEL
from support.wheels import Environment

pytestmark = pytest.mark.slow

GENERATORS = ["Ninja", "Unix Makefiles", "Ninja Multi-Config"]
H100 = "name, compute_cap\nNVIDIA H100 80GB HBM3, 9.0\n"


@pytest.mark.parametrize("output", ["k.o", "k.fatbin"])
def test_what_a_custom_command_compiles_is_settled_by_the_build(project, output):
    form = "-c" if output == "k.o" else "-fatbin"
    text = f"""project(app CXX)
add_custom_command(OUTPUT {output} COMMAND nvcc {form} -gencode arch=compute_80,code=sm_80 "${{CMAKE_SOURCE_DIR}}/k.cu" -o {output})
add_library(lib STATIC empty.cpp {output})"""
    project.write(text, k_cu=KERNEL, empty_cpp="")
    for gpu, status, answer in (("A100", 0, "A100 (8.0): yes"), ("H100", 1, "H100 (9.0): no, ")):
        out = project.configure(INJECT, GPUPROBE_TARGETS=gpu).succeeded().out
        assert "not checked until you build gpuprobe-check" in out and "compiling for" not in out
        run = project.build("--target", "gpuprobe-check")
        assert run.status == status and "lib holds sm_80" in run.out and answer in run.out


def test_a_project_without_gpu_code_does_not_pass(project):
    project.write("project(app CXX)\nadd_library(lib STATIC empty.cpp)", empty_cpp="")
    project.make(INJECT, GPUPROBE_TARGETS="H100")
    run = project.build("--target", "gpuprobe-check")
    assert run.status == 1 and "[cpu-only-build]" in run.out


def test_each_target_is_held_against_the_gpus_that_it_is_for(project):
    text = """add_library(common OBJECT k.cu)
add_library(hopper STATIC k.cu)
gpuprobe_set_architectures(hopper TARGETS H100)
add_library(own STATIC k.cu)
set_property(TARGET own PROPERTY CUDA_ARCHITECTURES ${OWN})
add_library(broken STATIC EXCLUDE_FROM_ALL broken.cu)"""
    project.write(FIND_CUDA + text, k_cu=KERNEL, broken_cu="typo")
    for own, status in (("80;90", 0), ("80-real", 1)):
        project.configure(GPUPROBE_TARGETS="A100;H100", OWN=own).succeeded()
        run = project.build("--target", "gpuprobe-check")
        assert run.status == status and "hopper holds sm_90 compute_90" in run.out
        assert "common holds sm_80 sm_90 compute_90" in run.out


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_library_is_checked_again_when_the_plan_changes(world, project, generator):
    old = compile_cuda(world, "k.o", "-c", *gencode("sm_80"), source=KERNEL, version="13.0")
    text = f'project(app CXX)\nfind_package(GpuProbe REQUIRED)\nadd_library(lib STATIC empty.cpp "{old}")\n'
    project.generator = generator
    project.write(text + "gpuprobe_attach(lib CHECK_BINARY NO_RUNTIME)", empty_cpp="")
    for gpu, passes in (("A100", True), ("T4", False), ("T4", False), ("A100", True)):
        project.configure(GPUPROBE_TARGETS=gpu).succeeded()
        assert (project.build().status == 0) == passes


@pytest.mark.parametrize("generator", GENERATORS)
def test_an_object_library_is_checked_before_its_users_are_linked(project, generator):
    text = """add_subdirectory(sub)
gpuprobe_attach(objects CHECK_BINARY NO_RUNTIME)
add_library(user STATIC $<TARGET_OBJECTS:objects>)"""
    project.file("sub/k.cu", KERNEL)
    project.file("sub/host.cpp", "")
    project.file(
        "sub/CMakeLists.txt",
        "add_library(objects OBJECT k.cu host.cpp)\nset_property(TARGET objects PROPERTY CUDA_ARCHITECTURES 80-real)",
    )
    project.generator = generator
    project.write(FIND_CUDA + text).make(GPUPROBE_TARGETS="A100")
    assert "Checking" not in project.build().out
    project.configure(GPUPROBE_TARGETS="H100").succeeded()
    run = project.build("--target", "user")
    assert run.status != 0 and "error [no-kernel-image]" in run.text


@pytest.mark.parametrize("generator", GENERATORS[:2])
@pytest.mark.parametrize("name", ['rack "a"', "a;b[", "a\\b ${c} #|:"])
def test_a_changed_profile_reconfigures_whatever_its_name(project, generator, name):
    profile = project.file(f"fleet/{name}.csv", H100)
    project.generator = generator
    project.write(FIND).configure(GPUPROBE_TARGETS="./fleet").succeeded()
    assert "GpuProbe" not in project.build().succeeded().text
    profile.write_text("name, compute_cap\nTesla T4, 7.5\n")
    os.utime(profile, (profile.stat().st_mtime + 1,) * 2)
    assert "list=<75>" in project.build().succeeded().out


def test_all_that_a_plain_build_makes_is_checked(project):
    text = """add_library(excluded STATIC EXCLUDE_FROM_ALL k.cu)
add_library(user STATIC empty.cpp)
target_link_libraries(user PRIVATE excluded)
foreach(arch IN ITEMS 80 90)
  add_custom_command(OUTPUT k_${arch}.cubin COMMAND nvcc -cubin -arch=sm_${arch} "${CMAKE_SOURCE_DIR}/k.cu" -o k_${arch}.cubin)
endforeach()
add_custom_target(cubins ALL SOURCES k_80.cubin k_90.cubin)"""
    project.write(FIND_CUDA + text, k_cu=KERNEL, empty_cpp="")
    for gpus, status in (("A100;H100", 0), ("T4", 1)):
        out = project.configure(GPUPROBE_TARGETS=gpus).succeeded().out
        assert "a custom command decides the GPU code of cubins" in out
        run = project.build("--target", "gpuprobe-check")
        assert run.status == status and "excluded holds" in run.out
        assert "cubins holds sm_80 sm_90" in run.out


@pytest.mark.parametrize("kind", ["libold.so", "libold.a"])
def test_a_ready_made_library_is_checked_with_the_cxx_program_that_links_it(world, project, kind):
    source = world.write("old.cu", KERNEL + "void old() { twice<<<1, 1>>>(nullptr); }")
    form = ["-shared", "-Xcompiler=-fPIC"] if kind.endswith(".so") else ["-lib"]
    world.run(
        tools.nvcc(), *form, "-gencode=arch=compute_80,code=sm_80", source, "-o", kind
    ).succeeded()
    text = f"""find_package(CUDAToolkit REQUIRED)
add_executable(app main.cu)
add_library(hopper STATIC main.cu)
gpuprobe_set_architectures(hopper TARGETS H100)
add_executable(viewer viewer.cpp)
target_link_libraries(viewer "{world.folder / kind}" hopper CUDA::cudart_static)
add_executable(tool broken.cpp)"""
    project.write(FIND_CUDA + text, viewer_cpp="void old(); int main() { old(); }", broken_cpp="x")
    for gpus, fails in (("A100", False), ("A100;H100", True)):
        project.configure(GPUPROBE_TARGETS=gpus).succeeded()
        run = project.build("--target", "gpuprobe-check")
        assert (run.status != 0, "has no code for H100" in run.text) == (fails, fails)


@pytest.mark.parametrize(
    ("kind", "separable"), [("STATIC", "OFF"), ("SHARED", "OFF"), ("SHARED", "ON")]
)
def test_a_cxx_program_may_link_a_library_for_some_gpus(project, kind, separable):
    text = f"""add_library(hopper {kind} k.cu)
set_target_properties(hopper PROPERTIES CUDA_SEPARABLE_COMPILATION {separable} POSITION_INDEPENDENT_CODE ON)
gpuprobe_set_architectures(hopper TARGETS H100)
add_library(plugin SHARED viewer.cpp)
target_link_libraries(plugin hopper)
add_executable(viewer viewer.cpp)
target_link_libraries(viewer hopper)"""
    source = KERNEL + "void start() { twice<<<1, 1>>>(nullptr); }"
    project.write(FIND_CUDA + text, k_cu=source, viewer_cpp="void start(); int main() { start(); }")
    project.configure(GPUPROBE_TARGETS="A100;H100").succeeded()
    assert "hopper holds sm_90" in project.build("--target", "gpuprobe-check").succeeded().out


def test_a_check_makes_no_cycle_of_libraries_that_need_each_other(project):
    project.file(
        "sub/CMakeLists.txt",
        "add_library(a STATIC ../main.cu)\nadd_library(b STATIC ../main.cu)\ntarget_link_libraries(a b)\ntarget_link_libraries(b a)",
    )
    project.write(FIND_CUDA + "add_subdirectory(sub)\ngpuprobe_attach(a CHECK_BINARY NO_RUNTIME)")
    assert "Checking the GPU code of a" in project.make(GPUPROBE_TARGETS="H100").out


@pytest.mark.parametrize("linked", ["${old}", "imported", "built"])
def test_a_stale_library_is_caught_where_no_rpath_leads_to_it(world, project, linked):
    old = Environment(world).library("libk.so", "void k(void) {}", kernels=["sm_80"])
    text = f"""set(CMAKE_SKIP_BUILD_RPATH ON)
add_library(imported SHARED IMPORTED)
set_property(TARGET imported PROPERTY IMPORTED_LOCATION "${{old}}")
add_library(built SHARED k.cpp)
target_link_libraries(built PUBLIC -Wl,--no-as-needed "${{old}}")
add_executable(app main.cu)
target_link_libraries(app -Wl,--no-as-needed {linked})
gpuprobe_attach(app CHECK_BINARY)"""
    project.write(FIND_CUDA + text, k_cpp="").configure(
        GPUPROBE_TARGETS="A100;H100", old=old
    ).succeeded()
    run = project.build()
    assert run.status != 0
    assert "libk.so (sm_80) has no code for H100" in run.text
