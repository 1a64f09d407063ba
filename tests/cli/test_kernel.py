"""gpuprobe test, which runs a kernel on each GPU."""

import re

import pytest

from support import tools


def test_kernel_runs_on_each_gpu(world):
    run = world.gpus(80, {"capability": 90, "miscomputes": True}, 86).gpuprobe("test", "--json")
    assert [device["passed"] for device in run.json["devices"]] == [True, False, True]
    assert (run.status, run.codes) == (1, ["kernel-failed"])
    assert world.gpus(90).gpuprobe("test").succeeded().out.endswith("passed\n")
    assert world.gpus().gpuprobe("test").status == 1


@pytest.mark.parametrize(
    ("version", "arch"), [("12.4", "sm_50"), ("13.0", "sm_75"), ("13.0", "sm_121")]
)
def test_ptxas_accepts_the_embedded_ptx(world, version, arch):
    ptx = re.search(rb"\n\.version [^\0]*gpuprobe_trial[^\0]*", tools.GPUPROBE.read_bytes())[0]
    world.run(
        tools.nvcc(version).with_name("ptxas"), f"-arch={arch}", world.write("trial.ptx", ptx)
    ).succeeded()


def test_the_kernel_test_fails_when_a_gpu_is_lost(world):
    run = world.gpus(90, {"capability": 90, "lost": True}).gpuprobe("test")
    assert run.status == 1 and "[gpu-lost]" in run.err
