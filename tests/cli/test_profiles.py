"""Saved machines as targets, in the forms that people keep them in."""

import json

import pytest

from support import tools
from support.saved import SAVED

CSV = "name, compute_cap, memory.total [MiB], driver_version\nNVIDIA A100-SXM4-40GB, 8.0, 40960 MiB, 535.54.03\nNVIDIA H100 80GB HBM3, 9.0, 81559 MiB, 535.54.03\n"


def arch(world, *options, **env):
    return world.gpuprobe("arch", *options, **env).succeeded().out.strip()


@pytest.mark.parametrize("kind", ["json", "csv"])
@pytest.mark.parametrize("saved", SAVED)
def test_files_as_people_save_them(world, kind, saved):
    text = CSV if kind == "csv" else world.gpus(80, 90, driver=535).gpuprobe("--json").out
    world.load()
    run = world.gpuprobe(
        "arch", "--json", "--targets", world.write(f"node.{kind}", SAVED[saved](text))
    )
    assert (run.json["cmake"], set(run.codes), run.json["newest_toolkit"]) == (
        "80-real;90",
        {"driver-too-old"},
        "12.9",
    )


def test_a_spreadsheets_export(world):
    text = '"name";"compute_cap";"memory.total [MiB]"\r\n"NVIDIA A40";8,6;46068\r\n;;\r\n'
    assert arch(world, "--targets", world.write("gpus.csv", text)) == "86"


def test_our_own_csv_is_a_profile(world):
    text = (
        world.machine("workstation")
        .gpuprobe("--query-gpu=timestamp,name,uuid,memory.total", "--format=csv")
        .out
    )
    assert (
        arch(world.gpus(120), "--targets", f"{world.write('node.csv', text)};L4")
        == "75-real;89-real;90"
    )


def test_fleet_report(world):
    for name, capability, driver in (
        ("a1", "8.0", "535.54.03"),
        ("a2", "8.0", "580.65.06"),
        ("h1", "9.0", "580.65.06"),
    ):
        world.write(
            f"fleet/{name}.json",
            json.dumps(
                {
                    "schema": 1,
                    "driver": {"version": driver},
                    "devices": [{"vendor": "nvidia", "compute_capability": capability}],
                }
            ),
        )
    world.write("fleet/README", "Recorded in March.")
    options = ["arch", "--targets", "fleet", "--nvcc", tools.nvcc("12.9")]
    run = world.gpuprobe(*options, "--explain").succeeded()
    assert run.out == "80-real;90\n"
    assert "2 machines: a1.json, a2.json" in run.err and "1 machine: h1.json" in run.err
    assert (
        "Newest toolkit for all of them: 12.9, because" in run.err
        and "a1.json has driver 535" in run.err
    )
    assert [entry["machines"] for entry in world.gpuprobe(*options, "--json").json["entries"]] == [
        ["a1.json", "a2.json"],
        ["h1.json"],
    ]


def test_a_broken_file_in_a_fleet_is_named(world):
    world.write("fleet/good.csv", CSV)
    world.write("fleet/cut.json", '{"schema": 1,\n "devices": [{"arch": "sm_')
    run = world.gpuprobe("arch", "--targets", "fleet")
    assert run.status == 2 and "cut.json:2:" in run.err and "the text ends" in run.err


def test_a_task_that_failed_is_not_lost_in_silence(world):
    text = "0: name\n0: Tesla T4\n1: NVIDIA-SMI has failed because it couldn't communicate\n"
    run = world.gpuprobe("arch", "--targets", world.write("all.csv", text)).succeeded()
    assert run.out == "75\n" and "all.csv:1 has no" in run.err


def test_no_row_of_a_csv_is_dropped_in_silence(world):
    path = world.write("a.csv", "NVIDIA Z999, 24576 MiB\nNVIDIA H100, 81559 MiB\n")
    run = world.gpuprobe("arch", "--targets", path)
    assert run.status == 2 and "a.csv:1:1" in run.err
    world.write(
        "a.csv",
        f"{CSV}== node2, rack 3 ==\nNVIDIA-SMI has failed because it couldn't communicate\n",
    )
    run = world.gpuprobe("arch", "--targets", path).succeeded()
    assert run.out == "80-real;90\n" and "driver's error" in run.err


@pytest.mark.parametrize("row", ["{}", "0, {}", "{}, 81559"])
def test_an_unknown_first_row_without_a_header(world, row):
    rows = "".join(row.format(name) + "\n" for name in ("NVIDIA Z900", "NVIDIA A100-SXM4-40GB"))
    run = world.gpuprobe("arch", "--targets", world.write("a.csv", rows))
    assert run.status == 2 and "a.csv:1:1" in run.err


def test_a_drivers_error_after_a_json_report(world):
    path = world.write("a.json", world.gpus(80).gpuprobe("--json").out + "No devices were found\n")
    assert "driver's error" in world.gpuprobe("arch", "--targets", path).succeeded().err
