"""gpuprobe_attach(), and the commands' answers to misuse."""

import pytest

from support import tools
from support.project import FIND, FIND_CUDA, KERNEL, PROGRAM


@pytest.mark.slow
def test_check_binary_fails_the_build_until_it_is_mended(world, project):
    world.run(
        tools.nvcc(),
        "-c",
        "-gencode=arch=compute_80,code=sm_80",
        world.write("old.cu", KERNEL.replace("twice", "old")),
    ).succeeded()
    text = f"{FIND_CUDA}add_executable(app main.cu {world.folder}/old.o)\ngpuprobe_attach(app CHECK_BINARY ${{LENIENT}})"
    project.write(text).configure(GPUPROBE_TARGETS="H100").succeeded()
    for _ in range(2):
        run = project.build()
        assert run.status != 0 and "error [partial-coverage]" in run.out
    project.make(LENIENT="ALLOW_PARTIAL")
    project.make(GPUPROBE_TARGETS="A100", LENIENT="")


@pytest.mark.parametrize(
    "call",
    [
        "gpuprobe_attach(absent)",
        "gpuprobe_attach(app STARTUP_CHECK)",
        "gpuprobe_attach(app STARTUP_CHECK LOUD)",
        "gpuprobe_attach(app CHECK)",
        "gpuprobe_attach(app ON_CALL)",
        "gpuprobe_set_architectures(app)",
        "gpuprobe_add_test(NAME x)",
    ],
)
def test_misuse_names_the_command(project, call):
    run = project.write(f"{FIND}add_executable(app main.cu)\n{call}").configure()
    assert run.status == 1 and f"{call.split('(')[0]}:" in run.text


@pytest.mark.slow
def test_no_runtime_gives_the_header_and_the_check_without_cxx(project):
    text = "enable_language(CUDA)\nadd_executable(app main.cu)\ngpuprobe_attach(app NO_RUNTIME CHECK_BINARY)"
    project.write(FIND + text, main_cu=f"#include <gpu_config.h>\n{PROGRAM}")
    project.make(GPUPROBE_TARGETS="H100", GPUPROBE_BUILD_RUNTIME="ON")
    commands = project.build("--", "-t", "commands").out
    assert "gpuprobe-helper" in commands and "runtime_for_build" not in commands


@pytest.mark.slow
@pytest.mark.parametrize("cmake", ["3.22", "newest"])
def test_it_enables_cxx_for_a_project_without(world, project, cmake):
    project.cmake = tools.cmake(cmake)
    project.file("later/CMakeLists.txt", "add_executable(later ../later.cpp)")
    start = FIND + "enable_language(CUDA)\nadd_executable(app main.cu)\n"
    attach = 'gpuprobe_attach(app STARTUP_CHECK ERROR ADVICE "")\n'
    rest = "find_package(Threads REQUIRED)\nadd_subdirectory(later)"
    project.write(start + attach + rest, later_cpp="int main() {}")
    for _ in range(2):  # The second finds the compiler in the cache.
        project.make(GPUPROBE_TARGETS="H100")
    world.gpus(80)
    assert "no-kernel-image" in project.start().err
    run = project.write(f"{start}function(f)\n{attach}endfunction()\nf()").configure()
    assert run.status == 1 and "Add CXX to project()" in run.text


CALLER = """#include <gpuprobe/gpuprobe.h>
#include <stdio.h>
static int run_check(void) { return 0; }
int main(int count, char** words) {
  if (count == 1) gpuprobe_check_or_exit();
  puts(words[count - 1]);
  return run_check();
}
"""


@pytest.mark.slow
@pytest.mark.parametrize("runtime", ["OFF", "ON"])
def test_a_startup_check_that_can_ship(world, project, runtime):
    advice = 'Get "app-é" [for your GPU; 100% at example.org/??/, ${HOME} or \\\\share\\new\\'
    text = f"""add_executable(app main.cpp k.cu)
gpuprobe_attach(app STARTUP_CHECK ON_CALL ADVICE [[{advice}]] NO_RUNTIME)"""
    project.write(FIND_CUDA + text, main_cpp=CALLER, k_cu=KERNEL)
    built = project.make(
        GPUPROBE_TARGETS="H100", CMAKE_UNITY_BUILD="ON", GPUPROBE_BUILD_RUNTIME=runtime
    )
    assert "gpuprobe_runtime" not in built.out
    assert project.start("app", "--help").succeeded().err == ""
    world.gpus(80)
    run = project.start()
    assert (run.status, run.out) == (1, "") and f"fix: {advice}\n" in run.err
    assert "Rebuild" not in run.err
    world.gpus(90)
    assert project.start().succeeded().err == ""
