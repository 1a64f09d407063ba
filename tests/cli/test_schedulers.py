"""Clusters as Slurm and Kubernetes list them, and the answer in their words."""

import json
import shlex

import pytest

from support.saved import SAVED
from support.wheels import Environment

FORMS = {
    "sinfo": "NODELIST GRES STATE\nnew[1,3] gpu:h100:2(S:0,1) idle\nold1 gpu:t4:1 mix\ncpu1 (null) idle\n",
    "scontrol": "".join(
        f"NodeName={name} Arch=x86_64\n   Gres={gres}\n   State=IDLE\n\n"
        for name, gres in (
            ("new1", "gpu:h100:2"),
            ("new3", "gpu:h100:2"),
            ("old1", "gpu:t4:1"),
            ("cpu1", "(null)"),
        )
    ),
    "describe": "".join(
        f"Name:    {name}\nRoles:   <none>\nLabels:  kubernetes.io/arch=amd64\n         {label}\n"
        f"Allocatable:\n  cpu: 8\n  nvidia.com/gpu:  {count}\nEvents: <none>\n\n\n"
        for name, label, count in (
            ("new1", "nvidia.com/gpu.product=NVIDIA-H100-PCIe", 2),
            ("new3", "nvidia.com/gpu.product=NVIDIA-H100-PCIe", 2),
            ("old1", "nvidia.com/gpu.product=Tesla-T4", 1),
            ("cpu1", "pool=plain", 0),
        )
    ),
}
LOGS = {
    "query": "\n==============NVSMI LOG==============\n\nDriver Version     : 535.54.03\nCUDA Version   : 12.2\n\n"
    "Attached GPUs   : 1\nGPU 00000000:00:04.0\n    Product Name    : Tesla T4\n    FB Memory Usage\n        Total   : 15360 MiB\n",
    "xml": '<?xml version="1.0" ?>\n<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">\n<nvidia_smi_log>\n'
    '\t<driver_version>535.54.03</driver_version>\n\t<gpu id="00000000:00:04.0">\n\t\t<product_name>Tesla T4</product_name>\n\t</gpu>\n</nvidia_smi_log>\n',
}


@pytest.fixture
def library(world):
    return Environment(world).library("libk.so", kernels=["sm_90"])


def test_a_node_goes_by_its_name_unless_another_cluster_has_that_too(world, library):
    world.write("fleet/east.txt", "NODELIST GRES\nn[1-2] gpu:h100:1\n")
    world.write("fleet/west.txt", "NODELIST GRES\nn[2-3] gpu:h100:1\n")
    machines = world.gpuprobe("check", "--json", library, "--targets", "./fleet").json["machines"]
    assert [machine["name"] for machine in machines] == ["n1", "n2", "west.txt:n2", "n3"]


def test_a_type_that_stands_for_two_generations_earns_no_yes(world):
    nodes = world.write("nodes.txt", "NODELIST GRES\nn1 gpu:titanx:4\nn2 gpu:titanxp:4\n")
    pascal = Environment(world).library("libk.so", kernels=["sm_61"], toolkit="12.4")
    run = world.gpuprobe("check", pascal, "--targets", nodes)
    assert run.status == 3 and run.out.endswith("It runs on 1 of 2 machines. Cannot tell for n1.\n")


def test_a_program_without_gpu_code_is_not_said_to_run_nowhere(world):
    run = world.gpuprobe(
        "check", "/bin/true", "--targets", world.write("nodes.txt", FORMS["sinfo"])
    )
    assert run.succeeded().out.endswith("There is no GPU code to run on any of the machines.\n")


@pytest.mark.parametrize("form", [*FORMS, *LOGS])
@pytest.mark.parametrize("saved", ["bom", "powershell", "big-endian", "banner", "empty-rows"])
def test_files_as_people_save_them(world, form, saved):
    text = {**FORMS, **LOGS}[form]
    reports = []
    for content in (text, SAVED[saved](text)):
        reports.append(
            world.gpuprobe("fleet", "--json", world.write("nodes.txt", content)).succeeded().json
        )
    assert reports[0] == reports[1] and not reports[0]["findings"]
    assert "sm_75" in json.dumps(reports[0]["groups"])


@pytest.mark.parametrize("form", FORMS)
def test_the_answer_in_the_schedulers_words(world, library, form):
    check = ["check", library, "--targets", world.write("nodes.txt", FORMS[form])]
    run = world.gpuprobe(*check)
    assert run.status == 1 and "2 of 3 machines" in run.out
    assert world.gpuprobe(*check, "--format", "slurm").succeeded().out == "--exclude=old1\n"
    affinity = world.gpuprobe(*check, "--format", "kubernetes").succeeded().out
    assert [line.split('"')[1] for line in affinity.splitlines() if "metadata.name" in line] == [
        "new1",
        "new3",
    ]


def test_nodes_without_a_sure_yes_are_excluded(world, library):
    nodes = world.write(
        "nodes.txt", "NODELIST GRES STATE\na gpu:h100:1 idle\nb gpu:2 idle\nc gpu:h100:1 down\n"
    )
    assert shlex.split(
        world.gpuprobe("check", library, "--targets", nodes, "--format", "slurm").out
    ) == ["--exclude=b,c"]


@pytest.mark.parametrize("scheduler", ["slurm", "kubernetes"])
def test_no_answer_is_made_up(world, library, scheduler):
    def check(targets):
        return world.gpuprobe("check", library, "--targets", targets, "--format", scheduler)

    assert check(world.write("old.txt", "NODELIST GRES\nn1 gpu:t4:1\n")).status == 1
    assert check("H100").status == 2
    run = check(world.write("odd.csv", 'host,name\n"a;touch b",H100\n"c $(d)",T4\n'))
    assert (run.status, run.out) == (2, "")


def test_a_file_that_is_passed_over_and_names_gpus_is_reported(world):
    world.write("fleet/a.csv", "name\nTesla T4\n")
    world.write("fleet/b.txt", "rack 2 has four NVIDIA H100\n")
    world.write("fleet/README", "Recorded on Monday.\n")
    run = world.gpuprobe("fleet", "./fleet")
    assert "b.txt" in run.text and "README" not in run.text
