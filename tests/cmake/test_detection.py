"""Which GPUs a configure finds, and the list that it chooses for them."""

import os

import pytest

from support import tools
from support.project import FIND, FIND_CUDA, shown

PORTABLE = "75-real;80-real;90-real;100-real;120"

APP = "add_executable(app main.cu)\n"


def test_mixed_machine_in_a_few_lines(world, project):
    world.gpus(90, 80)
    run = project.configure()
    assert shown(run) == "80-real;90" and run.err == ""
    assert len([line for line in run.out.splitlines() if "GpuProbe" in line]) == 3
    assert "detected through the CUDA driver" in run.out
    assert world.initialisations() == ["cuInit"]


def test_no_gpu(project):
    run = project.configure()
    assert shown(run) == PORTABLE and run.err.count("CMake Warning") == 1
    assert "[no-gpu-fallback]" in run.err and "-DGPUPROBE_TARGETS=" in run.err
    assert project.list(GPUPROBE_FALLBACK="T4") == "75"
    assert project.configure(GPUPROBE_FALLBACK="error").status == 1


@pytest.mark.parametrize(
    ("fault", "code"),
    [(999, "uvm-unavailable"), ("hang", "probe-timeout"), ("crash", "probe-crashed")],
)
def test_the_next_source_answers(world, project, fault, code):
    world.gpus(90, faults={"cuInit": fault})
    run = project.configure(GPUPROBE_TIMEOUT=3)
    assert shown(run) == "90" and "through NVML" in run.out and f"[{code}]" in run.err
    world.gpus(90)
    assert project.configure().err == ""  # A failure is never cached.


def test_the_pci_bus_answers_last(world, project):
    world.pci_card(0x2684)
    run = project.configure()
    assert shown(run) == "89" and "the PCI bus" in run.out and "[no-driver]" in run.err


def test_hidden_gpus_are_left_out(world, project):
    world.gpus(80, 90)
    assert project.list(env={"CUDA_VISIBLE_DEVICES": "0"}) == "80"
    assert project.list(env={"CUDA_VISIBLE_DEVICES": ""}) == "80-real;90"


@pytest.mark.parametrize(
    ("gpus", "driver", "nvcc", "expected", "said"),
    [
        (
            [120],
            580,
            "12.4",
            "90-virtual",
            ["[compiler-too-old]", "JIT", "12.8", "nvcc 13.0 is installed"],
        ),
        ([107], 580, "13.0", "103", []),
        ([86, 61], 580, "13.0", "86", ["[gpu-too-old]", "12.9"]),
        ([70], 580, "13.0", PORTABLE, ["[gpu-too-old]", "[no-gpu-fallback]"]),
        ([70], 580, "12.9", "70", []),
        ([80, 86], 535, "12.9", "80-real;86", []),
        ([130], 535, "12.9", "121-virtual", ["[ptx-too-new]"]),
        ([80], 535, "13.0", "80", ["[driver-too-old]", "nvcc 13.0", "CUDA 12.2"]),
    ],
)
def test_gpus_compilers_and_drivers(world, project, gpus, driver, nvcc, expected, said):
    world.gpus(*gpus, driver=driver)
    run = project.configure(CMAKE_CUDA_COMPILER=tools.nvcc(nvcc))
    assert shown(run) == expected and [text for text in said if text not in run.text] == []
    assert bool(run.err) == bool(said)


@pytest.mark.parametrize("targets", ["V100", "8", "8.0a", "H10O", "13.0"])
def test_a_target_that_cannot_be_built_is_an_error(project, targets):
    run = project.configure(GPUPROBE_TARGETS=targets)
    assert run.status == 1 and "fix:" in run.err


@pytest.mark.slow
def test_card_swap_rebuilds_and_nothing_else_does(world, project):
    world.gpus(86)
    project.write(FIND_CUDA + APP + "gpuprobe_attach(app STARTUP_CHECK WARN CHECK_BINARY)").make()
    stamp = project.header.stat().st_mtime_ns
    assert "no work to do" in project.make().out and project.header.stat().st_mtime_ns == stamp
    world.gpus(89)
    assert "changed from 86 to 89" in project.configure().out
    project.build().succeeded()
    assert (
        project.holds() == "sm_89 compute_89" and project.macros()["MIN_COMPUTE_CAPABILITY"] == "89"
    )


@pytest.mark.parametrize(
    ("version", "specialize", "gpu", "image"),
    [
        ("3.24", "ARCH", 90, "90a"),
        ("system", "FAMILY", 100, "100f"),
        ("newest", "FAMILY", 100, "100f"),
    ],
)
@pytest.mark.slow
def test_suffixes_survive_cmakes_check(world, project, version, specialize, gpu, image):
    project.cmake = tools.cmake(version)
    world.gpus(gpu)
    project.write(FIND_CUDA + APP)
    for _ in range(2):
        project.make(GPUPROBE_SPECIALIZE=specialize)
        assert project.holds() == f"sm_{image} compute_{image}"
    os.rename(project.binary / "CMakeFiles", project.binary / "removed")
    assert project.list() == image


@pytest.mark.slow
def test_editing_a_profile_reconfigures(world, project):
    profile = project.file("fleet/node.json", world.gpus(80, 80).gpuprobe("--json").out)
    world.gpus(120).calls()
    assert project.write(FIND).list(GPUPROBE_TARGETS="fleet") == "80"
    assert project.macros()["DEVICE_COUNT"] == "2" and world.calls() == []
    later = profile.stat().st_mtime + 5
    profile.write_text("name\nNVIDIA L4\n")
    os.utime(profile, (later, later))
    assert "changed from 80 to 89" in project.build().out
