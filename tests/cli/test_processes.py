"""gpuprobe ps and run, which see who uses a GPU."""

import json
import os
import pwd
import signal
import sys

import pytest

from support import tools

# Holds memory on a GPU until NVML has been asked twice since.
USE_GPU = """
import ctypes, os, sys, time
cuda = ctypes.CDLL("libcuda.so.1")
context, memory = ctypes.c_void_p(), ctypes.c_ulonglong()
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 1)
cuda.cuCtxSetCurrent(context)
looks = lambda: open(os.environ["STANDIN_LOG"]).read().count("ComputeRunningProcesses")
for mib in (300, 100):
    cuda.cuMemAlloc_v2(ctypes.byref(memory), ctypes.c_size_t(mib << 20))
    start = looks()
    while looks() < start + 8:
        time.sleep(0.01)
"""


def test_ps(world):
    rows = world.machine("workstation").gpuprobe("ps").succeeded().out.splitlines()
    assert rows[1].split() == [
        "cuda:1",
        "0",
        "NVIDIA",
        "GeForce",
        "RTX",
        "2080",
        "SUPER",
        "4001234",
        "5.8",
        "GiB",
        "-",
        "-",
        "python3",
    ]
    with world.start("sleep", "60") as sleeper:
        world.gpus(
            {
                "capability": 90,
                "processes": [{"pid": sleeper.pid, "name": "sleep", "memory_mib": 1}],
            }
        )
        (process,) = world.gpuprobe("ps", "--json").json["processes"]
        sleeper.kill()
    assert (process["user"], process["command"]) == (
        pwd.getpwuid(os.getuid()).pw_name,
        "sleep 60",
    ) and process["age"] < 60
    assert (
        world.gpus({"capability": 90, "refuses": ["RunningProcesses"]}).gpuprobe("ps").status == 3
    )


def test_run_sees_a_grandchild_and_its_peak(world):
    world.machine("workstation")
    script = world.write("use.py", USE_GPU)
    run = world.gpuprobe(
        "run",
        "--require-gpu",
        "--json",
        "--",
        "sh",
        "-c",
        f"echo out; {sys.executable} {script}; exit 7",
    )
    report = json.loads(run.err)
    assert (run.status, run.out, report["used_gpu"]) == (7, "out\n", True)
    assert [(gpu["cuda_index"], gpu["peak_memory"] >> 20) for gpu in report["devices"]] == [
        (1, 300)
    ]


def test_run_does_not_take_a_strangers_use_for_ours(world):
    world.machine("workstation")
    run = world.gpuprobe("run", "--", "echo", "--json", "-lms")
    assert (run.status, run.out, run.err) == (0, "--json -lms\n", "gpuprobe: echo used no GPU\n")
    run = world.gpuprobe("run", "--require-gpu", "--", "true")
    assert run.status == 1 and "[gpu-not-used]" in run.err


def test_run_says_when_it_cannot_tell(world):
    world.gpus({"capability": 90, "refuses": ["RunningProcesses"]})
    run = world.gpuprobe("run", "--require-gpu", "--", "true")
    assert run.status == 3 and "cannot tell" in run.err


def test_run_passes_signals_both_ways(world):
    assert world.gpuprobe("run", "--", "sh", "-c", "kill -TERM $$").status == -signal.SIGTERM
    assert world.gpuprobe("run", "--", "./absent").status == 127
    script = "trap 'exit 42' TERM; echo ready; while :; do sleep 0.01; done"
    with world.start(tools.GPUPROBE, "run", "--", "sh", "-c", script) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(20) == 42


def test_run_passes_arguments_verbatim(world):
    words = ["[0,1]", "[]", "{}", "%%", "", "++", "--", "[ -d x ]"]
    assert world.gpuprobe("run", "--", "printf", "<%s>", *words).out == "".join(
        f"<{word}>" for word in words
    )


def test_a_report_to_stdout_keeps_the_commands_output(world):
    world.run(
        "sh", "-c", '"$0" run -o /dev/stdout -- echo precious >log', tools.GPUPROBE
    ).succeeded()
    assert (world.folder / "log").read_text() == "precious\ngpuprobe: echo used no GPU\n"


@pytest.mark.parametrize("more", [{"load": ["cuda"]}, {"faults": {"nvmlInit_v2": 9}}])
def test_without_nvml_a_working_gpu_may_be_used_unseen(world, more):
    assert world.gpus(90, **more).gpuprobe("run", "--require-gpu", "--", "true").status == 3


def test_run_on_a_mig_instance(world):
    run = world.machine("mig").gpuprobe(
        "run", "--require-gpu", "--", sys.executable, world.write("use.py", USE_GPU)
    )
    assert "used cuda:1, NVIDIA A100-SXM4-40GB MIG 1g.5gb" in run.succeeded().err


def test_ps_avoids_the_function_whose_record_once_grew(world):
    gpu = {"capability": 90, "processes": [{"pid": 7}, {"pid": 8}]}
    world.gpus(gpu, driver=535, faults={"nvmlDeviceGetComputeRunningProcesses_v3": "junk"})
    assert [process["pid"] for process in world.gpuprobe("ps", "--json").json["processes"]] == [
        7,
        8,
    ]


def test_an_empty_value_never_takes_the_next_word(world):
    script = world.write("train.sh", '#!/bin/sh\necho "$@"\n')
    script.chmod(0o755)
    for dashes in ([], ["--"]):
        run = world.gpuprobe(
            "run", "--timeout", "9", "--output=", *dashes, script, "--output=", "x"
        )
        assert (run.status, run.out) == (0, "--output= x\n") and "train.sh" in run.err
    assert "--targets is empty" in world.gpuprobe("check", "run", "--targets=", "x").err


def test_a_report_to_stdout_is_not_overwritten(world):
    script = '{ "$0" run -o /dev/stdout -- true; echo next; } >log'
    world.run("sh", "-c", script, tools.GPUPROBE).succeeded()
    assert (world.folder / "log").read_text() == "gpuprobe: true used no GPU\nnext\n"


def test_after_a_driver_upgrade_old_jobs_may_run_but_no_new_one(world):
    world.gpus(90, faults={"cuInit": 803, "nvmlInit_v2": 18})
    assert world.gpuprobe("ps").status == 3
    assert world.gpuprobe("run", "--require-gpu", "--", "true").status == 1


def test_run_asks_a_hung_driver_once(world):
    world.gpus(90, faults={"cuInit": "hang", "nvmlInit_v2": "hang"})
    assert "cannot tell" in world.gpuprobe("run", "--timeout", ".5", "--", "true").err
    assert world.initialisations() == ["nvmlInit_v2"]


def test_silence_is_not_absence(world):
    world.gpus(90, faults={"cuInit": "hang", "nvmlInit_v2": "hang"}).system_file(
        "/proc/cpuinfo", "flags : avx2\n"
    )
    run = world.gpuprobe("--timeout", "0.5")
    assert run.status == 3 and run.out.startswith("Cannot tell")
    assert (
        world.gpuprobe("doctor", "--json", "--timeout", "0.5").json["checks"][0]["status"]
        == "unknown"
    )
    assert world.gpuprobe("features", "avx2", "--timeout", "0.5").status == 0
