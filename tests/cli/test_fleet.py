"""Fleets: every machine is accounted for, in whatever form it was recorded."""

import json

import pytest

HEADER = "name, compute_cap, memory.total [MiB], driver_version\n"
A100 = "NVIDIA A100-SXM4-40GB, 8.0, 40960 MiB, 535.54.03\n"
TABLE = """\
Tue Mar  4 09:12:40 2025
+-----------------------------------------------------------------------------+
| NVIDIA-SMI 525.85.12    Driver Version: 525.85.12    CUDA Version: 12.0     |
|-------------------------------+----------------------+----------------------+
| GPU  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |
| Fan  Temp  Perf  Pwr:Usage/Cap|         Memory-Usage | GPU-Util  Compute M. |
|===============================+======================+======================|
|   0  Tesla T4            Off  | 00000000:00:04.0 Off |                    0 |
| N/A   34C    P0    26W /  70W |      2MiB / 15360MiB |      0%      Default |
+-------------------------------+----------------------+----------------------+
|   1  {:<18}  On   | 00000000:00:05.0 Off |                    0 |
| 30%   31C    P8    11W / 300W |      0MiB / 23028MiB |      0%      Default |
+-------------------------------+----------------------+----------------------+

+-----------------------------------------------------------------------------+
| Processes:                                                                  |
|    0   N/A  N/A      1234      C   python                           100MiB |
+-----------------------------------------------------------------------------+
"""


def node(name, ready="True", allocatable=None, **labels):
    status = {"conditions": [{"type": "Ready", "status": ready}], "allocatable": {"cpu": "8"}}
    if allocatable is not None:
        status["allocatable"]["nvidia.com/gpu"] = allocatable
    labels = {f"nvidia.com/{key.replace('_', '.')}": value for key, value in labels.items()}
    return {"kind": "Node", "metadata": {"name": name, "labels": labels}, "status": status}


def groups(world, *paths):
    report = world.gpuprobe("fleet", "--json", *paths).json
    return [
        (
            [(gpu["count"], gpu["arch"]) for gpu in group["gpus"]],
            group["driver"]["cuda"],
            len(group["machines"]),
        )
        for group in report["groups"]
    ]


@pytest.fixture
def fleet(world):
    """Three sound machines, one whose driver was upgraded under it, and a recording that failed."""
    for name, capability in (("a1", 80), ("a2", 80), ("t1", 75)):
        world.write(
            f"fleet/{name}.json",
            json.dumps({**world.gpus(capability).gpuprobe("--json").json, "hostname": name}),
        )
    broken = world.gpus(80, faults={"cuInit": 803}).gpuprobe("--json").json
    world.write("fleet/a3.json", json.dumps({**broken, "hostname": "a3"}))
    world.write(
        "fleet/a4.txt", "NVIDIA-SMI has failed because it couldn't communicate with the driver.\n"
    )
    world.write("fleet/record.sh", f"nvidia-smi --query-gpu=name,compute_cap --format=csv\n{A100}")
    world.write("fleet/README.md", HEADER + A100)
    world.write("fleet/job.log", "step 12, loss 8.6\n" * 10000)
    world.load()


def test_groups_and_broken_machines(world, fleet):
    world.write("fleet/a5.json", "")
    assert groups(world, "fleet") == [([(1, "sm_80")], "13.0", 2), ([(1, "sm_75")], "13.0", 1)]
    run = world.gpuprobe("fleet", "fleet", COLUMNS="80")
    assert (
        run.status == 1
        and run.out.endswith("6 machines, 3 broken\n")
        and max(map(len, run.out.splitlines())) <= 80
    )
    for words in (
        "[driver-mismatch]: a3.json",
        "a4.txt: NVIDIA-SMI has failed",
        "the file is empty",
    ):
        assert words in run.text
    assert (
        world.gpuprobe("fleet", "fleet/a1.json")
        .succeeded()
        .out.endswith("1 machine, none broken\n")
    )


def test_check_names_every_machine(world, fleet):
    world.write(
        "k.ptx",
        ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k()\n{\nbar.sync 0;\nret;\n}\n",
    )
    run = world.gpuprobe("check", "k.ptx", "--targets", "./fleet")
    assert run.status == 1
    assert "It runs on 2 of 5 machines" in run.out
    machines = world.gpuprobe("check", "--json", "k.ptx", "--targets", "./fleet").json["machines"]
    assert {machine["host"]: machine["verdict"] for machine in machines} == {
        "a1": "jit",
        "a2": "jit",
        "a3": "unknown",
        "a4": "unknown",
        "t1": "fails",
    }


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: f"$ nvidia-smi\n```\n{text}```\n".encode(),
    ],
)
def test_the_plain_table_and_the_list(world, save):
    listing = "GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-a)\n  MIG 1g.5gb Device 0: (UUID: MIG-b)\nGPU 0: NVIDIA L4 (UUID: GPU-c)\n"
    world.write("fleet/table.txt", save(TABLE.format("NVIDIA A10G") * 2))
    world.write("fleet/list", save(listing))
    assert groups(world, "fleet") == [
        ([(1, "sm_75"), (1, "sm_86")], "12.0", 2),
        ([(1, "sm_80")], None, 1),
        ([(1, "sm_89")], None, 1),
    ]
    assert world.gpuprobe("fleet", "--json", "fleet").codes == []
    assert "MIN_MEMORY_MIB 15360" in world.gpuprobe("header", "--targets", "fleet/table.txt").out


def test_a_name_that_is_cut_short(world):
    run = world.gpuprobe("fleet", world.write("a.txt", TABLE.format("NVIDIA A100-SXM...")))
    assert run.status == 0 and "[ambiguous-name]" in run.out and "taken for 8.0" in run.out
    run = world.gpuprobe("fleet", world.write("a.txt", TABLE.format("NVIDIA GeForce ...")))
    assert run.status == 2 and "a.txt:11:1" in run.err and "cut short" in run.err


def test_kubernetes_nodes(world):
    h100 = {
        "gpu_product": "NVIDIA-H100-80GB-HBM3",
        "gpu_count": "8",
        "cuda_driver_major": "535",
        "cuda_driver_minor": "54",
    }
    nodes = [
        node("control"),
        node("h1", allocatable="8", **h100),
        node("h2", allocatable="7", **h100),
        node("h3", ready="Unknown", allocatable="8", **h100),
        node("h4", gpu_present="true"),
        node(
            "x1",
            gpu_product="NVIDIA-Z900-SHARED",
            gpu_compute_major="12",
            gpu_compute_minor="0",
            allocatable="1",
        ),
    ]
    path = world.write("nodes.json", json.dumps({"kind": "List", "items": nodes}))
    assert groups(world, path) == [
        ([], None, 1),
        ([(8, "sm_90")], "12.2", 1),
        ([(1, "sm_120")], None, 1),
    ]
    assert [
        machine["host"]
        for machine in world.gpuprobe("fleet", "--json", path).json["machines"]
        if not machine["ok"]
    ] == ["h2", "h3", "h4"]
    pods = world.write("pods.json", '{"kind": "List", "items": [{"kind": "Pod"}]}')
    assert "kubectl get nodes" in world.gpuprobe("fleet", pods).err


@pytest.mark.parametrize(
    "line",
    [
        'Field "compute_cap" is not a valid field to query.',
        "bash: nvidia-smi: command not found",
        "ssh: connect to host n2 port 22: No route to host",
    ],
)
@pytest.mark.parametrize("labels", [("", ""), ("n1: ", "n2: ")])
def test_a_node_that_gave_an_error_is_a_broken_machine(world, line, labels):
    path = world.write("all.csv", f"{labels[0]}{HEADER}{labels[0]}{A100}{labels[1]}{line}\n")
    assert [
        machine["ok"] for machine in world.gpuprobe("fleet", "--json", path).json["machines"]
    ] == [True, False]
    assert line in world.gpuprobe("arch", "--targets", path).err


def test_a_stray_line_gets_a_warning_with_its_place(world):
    path = world.write(
        "all.csv", f"Our GPUs\n{HEADER}{A100}# rack two\nKilled\n{A100}Connection to n1 closed.\n"
    )
    (finding,) = world.gpuprobe("fleet", "--json", path).succeeded().json["findings"]
    assert finding["code"] == "line-not-read" and finding["message"].endswith(
        'all.csv:5:1: "Killed" was not understood'
    )


def test_no_folder_is_walked_that_was_not_meant(world):
    world.write("outside.csv", HEADER + A100)
    (world.write("fleet/t.csv", "name\nTesla T4\n").parent / "up").symlink_to("..")
    assert groups(world, "fleet") == [([(1, "sm_75")], None, 1)]
    for targets in ("/", "RTX 4095 / 4096"):
        assert world.gpuprobe("arch", "--targets", targets).status == 2


@pytest.mark.parametrize(
    "variable", ["GPUPROBE_TARGETS", "GPUPROBE_FALLBACK", "TORCH_CUDA_ARCH_LIST"]
)
def test_a_bad_words_message_names_its_variable(world, variable):
    assert f"(in {variable})" in world.gpuprobe("arch", **{variable: "cpu"}).err


def hosts(world, path):
    return [
        (machine["host"], machine["ok"])
        for machine in world.gpuprobe("fleet", "--json", path).json["machines"]
    ]


@pytest.mark.parametrize(
    "heading", ["=== {} ===", "==> fleet/{}.csv <==", "{} | CHANGED | rc=0 >>"]
)
def test_a_heading_names_its_machine(world, heading):
    text = "".join(
        f"{heading.format(host)}\n{rows}" for host, rows in (("n1", A100), ("n2", ""), ("n3", A100))
    )
    assert hosts(world, world.write("all.txt", text)) == [("n1", True), ("n2", False), ("n3", True)]


def test_hosts_from_file_names_and_files_that_a_failed_ssh_left(world):
    for name, text in (
        ("10.0.0.11", A100),
        ("n2.txt", ""),
        ("n3/nvidia-smi.txt", "Segmentation fault\n"),
        ("job.err", ""),
    ):
        world.write(f"fleet/{name}", text)
    assert hosts(world, "fleet") == [("10.0.0.11", True), ("n2", False), ("n3", False)]
    world.write("fleet/n4.json", "{")
    run = world.gpuprobe("check", "--json", "/bin/true", "--targets", "./fleet")
    assert run.status == 2 and len(run.json["machines"]) == 4


@pytest.mark.parametrize(
    "text",
    [
        TABLE.format("ERR!"),
        TABLE.format("NVIDIA A10G").replace("| 30%   31C    P8", "|ERR!  ERR!  ERR!"),
        "Unable to determine the device handle for GPU2: Unknown Error\n"
        + TABLE.format("NVIDIA A10G"),
        "name, pstate\nTesla T4, [GPU requires reset]\n",
        "name, index\nTesla T4, 0\n[Unknown Error], 1\n",
    ],
)
def test_a_gpu_that_shows_an_error_makes_its_one_machine_broken(world, text):
    assert hosts(world, world.write("n1.txt", text)) == [("n1", False)]


def test_a_log_of_samples_is_one_machine_and_a_power_limit_no_driver(world):
    samples = "".join(f"2025/03/04 09:12:4{second}, 0, Tesla T4\n" for second in range(3))
    assert groups(world, world.write("log.csv", f"timestamp, index, name\n{samples}")) == [
        ([(1, "sm_75")], None, 1)
    ]
    assert groups(world, world.write("power.csv", "NVIDIA H100 PCIe, 81559, 700.00\n")) == [
        ([(1, "sm_90")], None, 1)
    ]


@pytest.mark.parametrize(
    "name",
    [
        "gpu:a100:2(IDX:0,2),shard:a100:16",
        "gres/gpu:a100=4",
        "NVIDIA Corporation GA100 [A100 SXM4 40GB] (rev a1)",
    ],
)
def test_names_with_commas_slashes_and_brackets(world, name):
    assert world.gpuprobe("arch", "--targets", name).out == "80\n"
