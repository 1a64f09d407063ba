"""gpuprobe kernels --baseline."""

from pathlib import Path

import pytest

from support.binaries import compile_cuda, gencode
from support.kernels import HOLLOW
from support.world import World

SOUND = HOLLOW.replace("(__CUDA_ARCH__ < 900)", "1")


def build(world, name, source, *images):
    return compile_cuda(world, name, "-c", *gencode(*images), source=source, version="13.0")


def record(world, *arguments):
    return world.write("baseline.json", world.gpuprobe("kernels", "--json", *arguments).out)


@pytest.fixture(scope="module")
def hollow(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("hollow"))
    return build(world, "hollow.o", HOLLOW, "sm_80", "sm_90", "compute_90")


def test_only_a_change_for_the_worse_fails(world, hollow):
    sound = build(world, "sound.o", SOUND, "sm_80", "sm_90")
    world.write("sound.json", world.gpuprobe("kernels", "--json", sound).out.encode("utf-16"))
    world.write("hollow.json", world.gpuprobe("kernels", "--json", hollow).out)
    run = world.gpuprobe("kernels", "--json", hollow, "--baseline", "sound.json")
    assert (run.status, run.codes) == (1, ["hollow-kernel", "smaller-block"])
    for path in (sound, hollow):
        assert world.gpuprobe("kernels", path, "--baseline", "hollow.json").status == 0
    assert (
        world.gpuprobe("kernels", hollow, "--baseline", "sound.json", "--filter", "none").status
        == 3
    )


def test_a_baseline_for_other_gpus_is_no_yes(world, hollow):
    baseline = record(world, hollow, "--targets", "A100")
    run = world.gpuprobe("kernels", hollow, "--baseline", baseline, "--targets", "T4")
    assert run.status == 3 and "nothing to compare 7.5 with" in run.text


def test_a_gpu_that_the_build_has_gained_is_not_passed_unseen(world, hollow):
    baseline = record(world, build(world, "old.o", HOLLOW, "sm_80"))
    run = world.gpuprobe("kernels", hollow, "--baseline", baseline)
    assert run.status == 1 and "[hollow-kernel]" in run.err
    assert [line.split(":")[0] for line in run.out.splitlines()[-2:]] == ["8.0", "9.0"]
    sound = build(world, "sound.o", SOUND, "sm_80", "sm_90")
    run = world.gpuprobe("kernels", sound, "--baseline", baseline)
    assert run.status == 3 and "nothing to compare 9.0 with" in run.text


def test_a_baseline_for_named_gpus_is_compared_on_those_alone(world, hollow):
    baseline = record(world, hollow, "--targets", "A100")
    run = world.gpuprobe("kernels", hollow, "--baseline", baseline).succeeded()
    assert "9.0" not in run.out


def test_a_baseline_that_lacks_kernels_is_no_yes(world, hollow):
    baseline = record(world, hollow, "--filter", "none")
    run = world.gpuprobe("kernels", hollow, "--baseline", baseline, "--targets", "A100")
    assert run.status == 3 and "the baseline lists no kernels" in run.text
    baseline = record(world, hollow, world.write("cut.o", hollow.read_bytes()[:3000]))
    run = world.gpuprobe("kernels", hollow, "--baseline", baseline)
    assert run.status == 2 and "could not read everything" in run.text


def test_a_baseline_of_each_released_format_still_compares(world, hollow):
    stored = Path(__file__).parents[1] / "baselines" / "sound-1.json"
    sound = build(world, "sound.o", SOUND, "sm_80", "sm_90")
    assert world.gpuprobe("kernels", sound, "--baseline", stored).status == 0
    run = world.gpuprobe("kernels", "--json", hollow, "--baseline", stored)
    assert (run.status, run.codes) == (1, ["hollow-kernel", "smaller-block"])
