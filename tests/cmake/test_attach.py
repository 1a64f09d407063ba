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
        "gpuprobe_attach(app NO_RUNTIME STARTUP_CHECK WARN)",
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
