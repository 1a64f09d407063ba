"""The listing and the profile: who is there, under which index, with what unknown."""

import json
import os
import pty
import subprocess
import sys

import jsonschema
import pytest

from support import tools


def devices(world, *options, **env):
    return world.gpuprobe("--json", *options, **env).succeeded().json["devices"]


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def test_nvcc_vouches_for_the_stand_in(world):
    world.gpus(80, 90)
    plan = world.run(tools.nvcc(), "-arch=native", "--dryrun", "-c", world.write("a.cu", ""))
    assert "sm_80" in plan.text and "sm_90" in plan.text and "sm_75" not in plan.text


def test_load_and_memory_belong_to_the_right_card(world):
    world.machine("workstation")
    keys = ("arch", "cuda_index", "nvml_index", "utilization", "memory_used", "pci_bus_id")
    assert pick(devices(world), *keys) == [
        ("sm_90", 0, 1, 9, 214 << 20, "0000:3b:00.0"),
        ("sm_75", 1, 0, 87, 6000 << 20, "0000:0c:00.0"),
    ]
    assert world.initialisations() == ["cuInit", "nvmlInit_v2"]


def test_table(world):
    lines = world.machine("workstation").gpuprobe().succeeded().out.splitlines()
    assert lines[1].split("  ")[0] == "cuda:0"
    for title, cell in (("NAME", "NVIDIA H100"), ("PCI", "0000:3b"), ("TOOLKIT", "supported")):
        assert lines[0].index(title) == lines[1].index(cell)
    assert "580.65.06 (CUDA 13.0)" in lines[4]
    assert not any(name.startswith("cuDevicePrimaryCtx") for name, _ in world.calls())


def test_profile_follows_its_schema(world):
    schema = json.loads((tools.PREFIX / "share/gpuprobe/profile.schema.json").read_text())
    profile = world.machine("workstation").amd_gpus(90010).gpuprobe("--json").json
    jsonschema.validate(profile, schema)
    assert set(profile) == set(schema["properties"])
    assert set(profile["devices"][0]) == set(schema["$defs"]["device"]["properties"])


def test_real_toolkit_and_libraries(world):
    profile = world.gpuprobe("--json").json
    for name, stem, call in (
        ("cudnn", "libcudnn.so.9", "library.cudnnGetVersion()"),
        ("nccl", "libnccl.so.2", "library.ncclGetVersion(byref(n)) or n.value"),
    ):
        path = tools.toolkit_file(f"lib/{stem}")
        code = f"from ctypes import *; n = c_int(); library = CDLL('{path}'); print({call})"
        number = int(world.run(sys.executable, "-c", code).succeeded().out)
        version = f"{number // 10000}.{number // 100 % 100}.{number % 100}"
        assert profile["libraries"][name]["version"] == version
    assert profile["toolkit"]["version"] == "13.0"


def test_listing_loads_no_large_library(world):
    wheel = world.cudnn("wheel", "9.1.0", include=None, wheel=True)
    run = world.gpuprobe("features", LD_DEBUG="files", CUDNN_ROOT=wheel)
    loaded = [line for line in run.err.splitlines() if "calling init" in line]
    assert loaded and not [
        line
        for line in loaded
        if any(name in line for name in ("cudnn", "nccl", "cublas", "nvrtc"))
    ]


@pytest.mark.parametrize("version", ["12.4", "12.9", "13.0"])
def test_the_mark_agrees_with_the_compiler(world, version):
    capabilities = [35, 50, 61, 70, 72, 75, 80, 86, 87, 89, 90, 100, 120]
    listed = world.run(tools.nvcc(version), "--list-gpu-code").out.split()
    marks = [
        gpu["toolkit_support"]
        for gpu in devices(world.gpus(*capabilities), CUDACXX=tools.nvcc(version))
    ]
    assert marks == [
        "supported" if f"sm_{n}" in listed else "jit" if n > 90 else "unsupported"
        for n in capabilities
    ]


def test_hidden_gpus_are_physical_but_not_visible(world):
    world.gpus(80, 90).pci_card(0x2000, 0x1A03, bus=9, kind=0x030000)  # And a server's console.
    assert pick(devices(world, CUDA_VISIBLE_DEVICES="1")[:2], "arch", "cuda_index", "hidden") == [
        ("sm_90", 0, False),
        ("sm_80", None, True),
    ]
    assert world.gpuprobe("count", CUDA_VISIBLE_DEVICES="1").out == "1\n"
    none = world.gpuprobe("count", CUDA_VISIBLE_DEVICES="")
    assert (none.status, none.out) == (1, "0\n")
    assert world.gpuprobe("count", "--physical", CUDA_VISIBLE_DEVICES="").out == "2\n"


def test_unified_memory_is_unknown_and_not_zero(world):
    assert pick(
        devices(world.machine("gb10")), "memory_free", "memory_total", "usable", "integrated"
    ) == [(None, 122570 << 20, True, True)]


def test_without_nvml(world):
    assert pick(devices(world.gpus(87, load=["cuda"])), "nvml_index", "utilization", "usable") == [
        (None, None, True)
    ]


def test_mig_instances_have_their_own_memory(world):
    found = devices(world.machine("mig"))
    assert [
        (gpu["uuid"][:3], gpu["memory_total"] >> 20, gpu["usable"], gpu["utilization"])
        for gpu in found
    ] == [("MIG", 20096, True, None), ("MIG", 4864, True, None), ("GPU", 40960, False, None)]
    assert world.gpuprobe("doctor").status == 0


def test_old_driver_that_lacks_symbols(world):
    world.machine("workstation", load=["old_cuda", "old_nvml"])
    assert pick(devices(world), "nvml_index", "memory_used") == [(1, 694 << 20), (0, 6408 << 20)]
    assert world.gpuprobe("ps", "--json").json["processes"][0]["pid"] == 4001234


def test_pci_ids_are_never_extrapolated(world):
    world.pci_card(0x2330).pci_card(0x3FFF, bus=2).pci_card(0x22A3, bus=3, kind=0x068000)
    assert pick(devices(world), "arch", "usable") == [("sm_90", False), (None, False)]


def test_jetson_from_its_own_files(world):
    world.system_file("/proc/device-tree/compatible", "nvidia,p3737\0nvidia,tegra234\0")
    assert pick(devices(world), "arch", "integrated") == [("sm_87", True)]
    assert world.gpuprobe("arch").out == "87\n"


def test_colour_only_at_a_terminal(world):
    def at_terminal(**env):
        master, slave = pty.openpty()
        world.run(tools.GPUPROBE, env=env, stdout=slave).succeeded()
        return os.read(master, 65536)

    world.gpus(90)
    assert b"\033[" in at_terminal()
    assert b"\033" not in at_terminal(NO_COLOR="1")
    assert "\033" not in world.gpuprobe().out


@pytest.mark.parametrize("ignores_sigpipe", [False, True])
def test_closed_pipe_ends_a_loop_quietly(world, ignores_sigpipe):
    command = [tools.GPUPROBE, "--query-gpu=name", "--format=csv", "-lms", "5"]
    with world.gpus(90).start(*command, restore_signals=not ignores_sigpipe) as process:
        assert process.stdout.readline() == b"name\n"
        process.stdout.close()
        assert process.wait(20) == (3 if ignores_sigpipe else -13)
        assert process.stderr.read() == b""


def test_full_disk_is_reported(world):
    with open("/dev/full", "w") as full:
        run = world.run(tools.GPUPROBE, "--json", stdout=full)
    assert run.status == 2 and "write-failed" in run.err


@pytest.mark.parametrize(
    "arguments",
    [
        "lst",
        "--timeout soon",
        "select --limit 0",
        "select --order best",
        "select --max-load 50",
        "arch --format xml",
        "check",
        "-i 0",
        "watch --interval 0",
        "features nothing",
        "run",
    ],
)
def test_bad_arguments(world, arguments):
    run = world.run(tools.GPUPROBE, *arguments.split(), stdin=subprocess.DEVNULL)
    assert (run.status, run.out) == (2, "") and "[bad-input]" in run.err


def test_a_compiler_that_was_named_and_is_missing(world):
    assert "[compiler-broken]" in world.gpus(90).gpuprobe(CUDACXX="/absent/nvcc").succeeded().err
