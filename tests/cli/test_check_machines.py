"""What a machine, and not a file's code, does to the answer of gpuprobe check."""

import json
import shutil

import pytest

from support.binaries import verdict
from support.wheels import Environment

HEALTHY = "name, driver_version\nNVIDIA H100 PCIe, 580.65.06\n"
AMD = {"vendor": "amd", "name": "MI300X", "arch": "gfx942", "usable": True, "hip_index": 0}
H100 = {"vendor": "nvidia", "name": "H100", "compute_capability": "9.0", "usable": True}


@pytest.fixture
def library(world):
    return Environment(world).library("libk.so", kernels=["sm_90"])


@pytest.mark.parametrize("fault", ["crash", "hang", 999, 803])
def test_a_driver_that_does_not_start_is_no_yes(world, library, fault):
    assert verdict(world.gpus(90), library) == "runs"
    world.gpus(90, faults={"cuInit": fault})
    assert verdict(world, library, None, "--timeout", "1" if fault == "hang" else "60") == "unknown"
    assert verdict(world, library, "H100") == "runs"


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("Failed to initialize NVML: Driver/library version mismatch\n", "unknown"),
        (json.dumps({"schema": 1, "devices": [AMD]}), "fails"),
        (json.dumps({"schema": 1, "devices": []}), "fails"),
        (json.dumps({"schema": 1, "devices": [H100, AMD]}), "runs"),
        (json.dumps({"schema": 1, "devices": [H100], "cpu": {"architecture": "aarch64"}}), "fails"),
    ],
    ids=["broken", "other-vendor", "no-gpu", "both-vendors", "other-processor"],
)
def test_each_machine_of_a_fleet_counts(world, library, second, expected):
    world.write("fleet/a.csv", HEALTHY)
    world.write("fleet/b.json" if second[0] == "{" else "fleet/b.csv", second)
    assert verdict(world, library, "./fleet") == expected


@pytest.mark.parametrize(("architecture", "expected"), [("amd64", "runs"), ("arm64", "fails")])
def test_the_processor_of_a_kubernetes_node(world, library, architecture, expected):
    labels = {"nvidia.com/gpu.product": "NVIDIA-H100-PCIe", "kubernetes.io/arch": architecture}
    node = {"kind": "Node", "metadata": {"name": "n", "labels": labels}}
    assert verdict(world, library, world.write("node.json", json.dumps(node))) == expected


def test_another_vendors_gpu_in_this_machine_does_not_count(world, library):
    assert verdict(world.gpus(90).amd_gpus(100300), library) == "runs"


def test_a_driver_without_its_ptx_compiler(world):
    library = Environment(world).library("libk.so", kernels=["compute_80"])
    folder = world.gpus(90).folder / "driver"
    folder.mkdir()
    shutil.copy(world.gpuprobe("--json").json["driver"]["library"], folder / "libcuda.so.580.65.06")
    (folder / "libcuda.so.1").symlink_to("libcuda.so.580.65.06")
    world.gpus(90, load=[folder, "nvml"])
    run = world.gpuprobe("check", library)
    assert run.status == 1
    assert "libnvidia-ptxjitcompiler" in run.out
    world.library("driver/libnvidia-ptxjitcompiler.so.580.65.06", "")
    assert verdict(world, library) == "jit"
