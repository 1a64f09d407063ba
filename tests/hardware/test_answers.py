"""Our answers against those of the CUDA runtime, nvidia-smi and real launches.

Each test runs on the real GPU, if there is one, and on the stand-ins for each recorded machine.
"""

import json
import re

import pytest

from hardware import recording
from support import tools
from support.world import World

RECORDED = sorted(path.stem for path in (tools.SOURCE / "tests/machines/recorded").glob("*.json"))
# These differ from one reading to the next, even on an idle GPU.
RESTLESS = re.compile(r"timestamp|temperature|utilization|power\.draw")


@pytest.fixture(
    scope="module", params=[pytest.param("real", marks=pytest.mark.hardware), *RECORDED]
)
def witness(request, tmp_path_factory):
    """A world, and the description of its machine with the answers that are right there."""
    world = World(tmp_path_factory.mktemp(request.param))
    if request.param in RECORDED:
        world.machine(f"recorded/{request.param}")
        return world, json.loads((world.folder / "machine.json").read_text())
    machine = recording.record(world.real())
    (tools.BUILD / "recorded.json").write_text(recording.anonymous_text(machine))
    return world, machine


def test_devices(witness):
    world, machine = witness
    devices = world.gpuprobe("--json").json["devices"]
    ours = [device for device in devices if device["cuda_index"] is not None]
    for device, facts in zip(ours, machine["answers"]["runtime"], strict=True):
        theirs = {**facts, "pci_bus_id": facts["pci_bus_id"].lower()}
        assert theirs.pop("ran") == device["usable"]
        assert {key: device[key] for key in theirs} == theirs
    assert {device["uuid"] for device in ours} == {gpu["uuid"] for gpu in machine["gpus"]}


def test_fields(witness):
    world, machine = witness

    def compared(text):
        header, _, rows = text.partition("\n")
        if RESTLESS.search(header):
            rows = re.sub(r"\d", "0", re.sub(r"(?<![.\d])\d+", "0", rows))
        return header, rows

    def difference(name):
        """A real GPU may have changed its clocks or state since the recording."""
        question = [f"--query-gpu={name}", "--format=csv"]
        theirs = machine["answers"]["fields"][name]
        for _ in range(5):
            ours = world.gpuprobe(*question).out
            if compared(ours) == compared(theirs):
                return None
            if "STANDIN_MACHINE" not in world.env:
                theirs = world.run("nvidia-smi", *question).out
        return ours, theirs

    differences = recording.each(difference, machine["answers"]["fields"])
    assert len(differences) > 50
    assert {name: texts for name, texts in differences.items() if texts} == {}


def test_arguments(witness):
    world, machine = witness
    theirs = machine["answers"]["arguments"]
    ours = recording.each(
        lambda words: recording.ask(world, tools.GPUPROBE, words, machine), theirs
    )
    assert ours == theirs


@pytest.mark.parametrize("with_cuda", [True, False])
def test_masks(witness, with_cuda):
    """Without CUDA, we must work out by ourselves what the mask leaves."""
    world, machine = witness
    hiding = {} if with_cuda else world.hiding("libcuda.so.1")

    def visible(mask):
        run = world.gpuprobe("--json", CUDA_VISIBLE_DEVICES=recording.fill(mask, machine), **hiding)
        gpus = [device for device in run.json["devices"] if device["nvml_index"] is not None]
        count = sum(not gpu["hidden"] for gpu in gpus)
        assert count or not with_cuda or "devices-hidden" in run.codes, mask
        return count

    assert recording.each(visible, machine["answers"]["masks"]) == machine["answers"]["masks"]


@pytest.mark.slow
def test_verdicts(witness):
    world, machine = witness
    answers = machine["answers"]
    if world.gpuprobe("--json").json["toolkit"]["version"] != answers["toolkit"]:
        pytest.skip(f"it was recorded with toolkit {answers['toolkit']}")

    def verdicts(flags):
        program = recording.build_oracle(world, recording.fill(flags, machine))
        runs = {
            variable: world.gpuprobe(
                "check", "--json", program, **recording.jit_environment(variable)
            )
            for variable in answers["launches"][flags]
        }
        return {key: run.json["files"][0]["targets"][0]["verdict"] for key, run in runs.items()}

    def expected(ran):
        """What runs although the JIT is forbidden is machine code."""
        usual = "runs" if ran.get("CUDA_DISABLE_PTX_JIT") else "jit"
        return {
            variable: "fails" if not result else "jit" if "FORCE" in variable else usual
            for variable, result in ran.items()
        }

    ours = recording.each(verdicts, answers["launches"])
    assert ours == {flags: expected(ran) for flags, ran in answers["launches"].items()}
    assert {verdict for row in ours.values() for verdict in row.values()} >= {"runs", "fails"}
