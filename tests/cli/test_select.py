import pytest

from support import tools
from support.world import gpu_uuid

CARDS = [
    {"capability": 80, "load": load, "used_mib": used, "memory_mib": 10000}
    for load, used in ((30, 100), (50, 0), (10, 4000), (0, 5000), (20, 10))
]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "0"),
        ("--limit 9", "0,2,4"),
        ("--order last --limit 2", "4,2"),
        ("--order load --limit 3", "2,4,0"),
        ("--order memory --limit 3", "4,0,2"),
        ("--max-load 0.6 --max-memory 0.6 --limit 9", "0,1,2,3,4"),
        ("--min-free 7GiB --limit 9", "0,4"),
        (f"--exclude 0,{gpu_uuid(2)[:12]}", "4"),
        ("--format torch --order last", "cuda:4"),
        ("--format uuid", gpu_uuid(0)),
        ("--format env --limit 2", f"export CUDA_VISIBLE_DEVICES={gpu_uuid(0)},{gpu_uuid(2)}"),
    ],
)
def test_choices(world, options, expected):
    assert (
        world.gpus(*CARDS).gpuprobe("select", *options.split()).succeeded().out == expected + "\n"
    )


def test_numbering_is_cudas(world):
    assert world.machine("workstation").gpuprobe("select").out == "0\n"  # NVML calls it 1.
    assert (
        world.gpus(*CARDS).gpuprobe("select", "--limit", "9", CUDA_VISIBLE_DEVICES="3,4,1").out
        == "1\n"
    )


def test_none_free(world):
    world.gpus({"capability": 80, "load": 99})
    run = world.gpuprobe("select")
    assert (run.status, run.out) == (1, "") and "cuda:0 is 99% busy" in run.err
    assert world.gpuprobe("select", "--format", "torch").succeeded().out == "cpu\n"
    assert world.gpuprobe("select", "--format", "env").out == "export CUDA_VISIBLE_DEVICES=''\n"


def test_unknown_load_or_memory(world):
    assert world.machine("mig").gpuprobe("select", "--format", "uuid").out.endswith("0b\n")
    assert world.machine("gb10").gpuprobe("select").out == "0\n"
    assert world.gpuprobe("select", "--exclude-unknown").status == 1
    assert world.gpuprobe("select", "--min-free", "1GiB").status == 1


def test_wait(world):
    world.gpus({"capability": 80, "load": 99})
    assert world.gpuprobe("select", "--wait", "0.05").status == 3
    assert [world.gpuprobe("select", f"--wait={time}").status for time in (0, -1, "x")] == [1, 2, 2]
    with world.start(tools.GPUPROBE, "select", "--wait", "--interval", "0.02") as process:
        assert process.stderr.readline().startswith(b"Waiting")
        world.gpus(80)
        assert process.communicate(timeout=30)[0] == b"0\n"


def test_wait_ends_when_there_is_nothing_to_wait_for(world):
    run = world.gpuprobe("select", "--wait")
    assert run.status == 1 and "[no-gpu]" in run.err
    assert world.gpus(80).gpuprobe("select", "--wait", "--min-free", "500GiB").status == 1


@pytest.mark.parametrize(
    ("fault", "status", "code"),
    [("hang", 3, "probe-timeout"), ("crash", 3, "probe-crashed"), (18, 3, "driver-mismatch")],
)
def test_a_fault_of_nvml_is_never_silent(world, fault, status, code):
    world.gpus({"capability": 80, "load": 99}, faults={"nvmlInit_v2": fault})
    run = world.gpuprobe("select", "--timeout", "2")
    assert run.status == status and f"[{code}]" in run.err and not run.out
    assert code in world.gpuprobe("doctor", "--json", "--timeout", "2").codes


@pytest.mark.parametrize("function", ["nvmlDeviceGetUtilizationRates", "nvmlInit_v2"])
def test_a_gpu_whose_load_could_not_be_asked_is_not_free(world, function):
    run = world.gpus({"capability": 80, "load": 99}, faults={function: 999}).gpuprobe("select")
    assert (run.status, run.out) == (3, "") and "[load-unknown]" in run.err
    assert world.gpuprobe("select", "--max-load", "1.1", "--max-memory", "1.1").out == "0\n"


def test_a_gpu_that_is_held_exclusively_is_not_free(world):
    world.gpus(*({"capability": 80, "compute_mode": 3, "used_mib": used} for used in (400, 1)))
    assert world.gpuprobe("select").out == "1\n"


def test_exclusion_by_device_name_and_of_a_split_gpu(world):
    assert world.gpus(80, 80).gpuprobe("select", "--exclude", "cuda:0").out == "1\n"
    assert world.gpuprobe("select", "--exclude", "hip:0").out == "0\n"
    devices = world.machine("mig").gpuprobe("--json").json["devices"]
    parent = next(device["parent_uuid"] for device in devices if device["parent_uuid"])
    assert world.gpuprobe("select", "--exclude", parent).status == 1


def test_only_gpus_that_meet_a_requirement_or_run_a_program(world):
    world.gpus(75, 80, 90).write(
        "k.ptx", ".version 8.0\n.target sm_90a\n.address_size 64\n.visible .entry k()\n{\nret;\n}\n"
    )
    select = ["select", "--limit", "3"]
    run = world.gpuprobe(*select, "--require", "FEATURES=bf16")
    assert (run.out, run.err) == ("1,2\n", "")
    assert world.gpuprobe(*select, "--runs", "k.ptx").out == "2\n"
    run = world.gpuprobe(*select, "--require", "COMPUTE_CAPABILITY=10.0", "--wait")
    assert run.status == 1 and "[requirement-unmet]" in run.err
    for options in (["--require", "CUDNN=9"], ["--runs", "absent"], ["--runs", "machine.json"]):
        assert world.gpuprobe(*select, *options).status == 2
