"""Drivers that fail, hang, crash, print and return junk, at every call in turn."""

import csv
import json
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import tools
from support.world import World

COMMANDS = [
    ["--json"],
    ["test", "--json"],
    ["ps", "--json"],
    ["--json", "--query-gpu=name,serial,pstate,power.draw,memory.used,compute_mode,pci.bus_id"],
]
# Without these the answer is wrong or missing. The others only fill a field that may be unknown.
ESSENTIAL = (
    "cuInit",
    "cuDeviceGetCount",
    "cuDeviceGet",
    "cuModuleLoadData",
    "cuLaunchKernel",
    "cuMemAlloc_v2",
)
NASTY = b"a\"b';${HOME}$(touch pwned)`touch pwned`*/ ]==] @X@ \\ \n\x1b[2J,\xff\xfe"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.slow
@pytest.mark.parametrize("fault", [999, "hang", "crash", "exit", "print", "junk"])
def test_every_call_in_turn(world, fault):
    cases = {}
    for command in COMMANDS:
        world.gpus({"capability": 90, "processes": [{"pid": 1, "name": "init"}]}).gpuprobe(
            *command
        ).succeeded()
        for function, _ in world.calls():
            cases.setdefault(function, command)
    assert len(cases) > 35

    def attempt(function):
        (world.folder / function).mkdir()
        own = World(world.folder / function).gpus(
            {"capability": 90, "processes": [{"pid": 1, "name": "init"}]}, faults={function: fault}
        )
        run = own.gpuprobe(*cases[function], GPUPROBE_TIMEOUT="2" if fault == "hang" else "60")
        assert run.status >= 0 and run.err == "", function
        expected = {"hang": "probe-timeout", "crash": "probe-crashed", "exit": "probe-crashed"}
        named = [f["code"] for f in run.json["findings"] if function in f["message"]]
        if fault in expected:
            assert expected[fault] in named, function
        elif fault == "print":
            assert (run.status, run.codes) == (0, []), function
        elif fault == 999 and function in ESSENTIAL:
            assert named, function
        assert not [pid for _, pid in own.calls() if is_running(pid)], function

    with ThreadPoolExecutor(16 if fault == "hang" else 2) as pool:
        list(pool.map(attempt, cases))


def test_killing_gpuprobe_takes_its_hung_child_along(world):
    world.gpus(90, faults={"cuInit": "hang"})
    with world.start(tools.GPUPROBE) as process:
        log = world.folder / "calls"
        while not log.exists() or "cuInit" not in log.read_text():
            time.sleep(0.01)
        process.kill()
    children = {pid for _, pid in world.calls()}
    for _ in range(2000):
        if not any(map(is_running, children)):
            return
        time.sleep(0.01)
    pytest.fail("a child outlived gpuprobe")


def test_a_devices_text_stays_text(world, project):
    text = "hex:" + NASTY.hex()
    world.gpus(
        {
            "capability": 90,
            "name": text,
            "uuid": "hex:" + (b"GPU-" + NASTY[:30]).hex(),
            "serial": "=1+1",
        },
        faults={"cuDeviceGetUuid_v2": 1, "cuDeviceGetUuid": 1},
    )
    profile = world.gpuprobe("--json")
    assert profile.json["devices"][0]["name"] == NASTY.decode(errors="replace")
    assert "\x1b" not in world.gpuprobe().out
    rows = list(
        csv.reader(
            world.gpuprobe("--query-gpu=name,serial", "--format=csv,noheader").out.splitlines()
        )
    )
    assert [len(row) for row in rows] == [2] and not rows[0][1].strip().startswith("=")

    line = world.gpuprobe("select", "--format", "env").succeeded().out
    shell = world.run("sh", "-c", 'eval "$1"; printf %s "$CUDA_VISIBLE_DEVICES"', "sh", line)
    assert shell.out == "GPU-" + NASTY[:30].decode()

    for targets in ("native", world.write("node.json", profile.out)):
        run = project.configure(GPUPROBE_TARGETS=targets, CMAKE_CUDA_ARCHITECTURES="80-real")
        assert (
            "${HOME}$(touch pwned)" in run.succeeded().err
            and "pwned" not in project.header.read_text()
        )
    assert not list(world.folder.rglob("pwned"))


@pytest.mark.parametrize("limit", ["16 MiB", "64 levels", "4096 devices"])
@pytest.mark.without_asan
def test_limits_are_refused_under_a_memory_cap(world, inflate, limit):
    path = world.write(
        "big.json",
        {
            "16 MiB": "{",
            "64 levels": '{"a":' + "[" * 10**7,
            "4096 devices": json.dumps({"devices": [{"arch": "sm_80"}] * 500000}),
        }[limit],
    )
    if limit == "16 MiB":
        inflate(path, 1 << 36)

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    run = world.run(tools.GPUPROBE, "arch", "--targets", path, preexec_fn=cap)
    assert run.status == 2 and limit in run.err and "big.json" in run.err
