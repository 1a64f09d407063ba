"""gpuprobe arch, with real compilers and the names of GPUs."""

import pytest

from support import tools
from support.project import KERNEL


def arch(world, *options, **env):
    return world.gpuprobe("arch", *options, **env).succeeded().out.strip()


def test_spellings(world):
    world.gpus(90, 80)
    assert arch(world) == "80-real;90"
    assert arch(world, "--format", "torch") == "8.0;9.0+PTX"
    assert arch(world, "--format", "torch", "--specialize", "arch") == "8.0;9.0a+PTX"
    assert arch(world, TORCH_CUDA_ARCH_LIST="7.5 8.6+PTX") == "75-real;86"
    assert arch(world, GPUPROBE_TARGETS="L4", TORCH_CUDA_ARCH_LIST="7.5") == "89"
    assert arch(world, "--targets", "MI250X") == "80-real;90"  # CUDA is left to detection.


@pytest.mark.parametrize("version", ["12.4", "12.9", "13.0"])
def test_each_compiler_accepts_its_plan_for_a_mixed_machine(world, version):
    world.gpus(61, 87, 90, 107, 130)
    flags = arch(world, "--nvcc", tools.nvcc(version), "--format", "nvcc", "--specialize", "family")
    world.run(
        tools.nvcc(version), *flags.split(), "-fatbin", world.write("k.cu", KERNEL)
    ).succeeded()
    verdicts = [
        target["verdict"]
        for target in world.gpuprobe("check", "--json", "k.fatbin").json["files"][0]["targets"]
    ]
    assert (
        verdicts
        == {
            "12.4": ["runs", "runs", "runs", "jit", "jit"],
            "12.9": ["runs", "runs", "runs", "runs", "jit"],
            "13.0": ["fails", "runs", "runs", "runs", "jit"],
        }[version]
    )


def test_clang_as_the_compiler(world):
    root = tools.nvcc("12.4").parents[1]
    run = world.gpuprobe(
        "arch",
        "--json",
        "--targets",
        "sm_61;B200",
        "--nvcc",
        tools.program("clang++"),
        CUDAToolkit_ROOT=root,
    )
    assert run.json["toolkit"] == "12.4" and run.codes == ["compiler-too-old"]
    assert run.json["cmake"].startswith("61-real;") and run.json["cmake"].endswith("-virtual")


def test_without_any_toolkit(world):
    assert arch(world, "--targets", "T4,H100", PATH="/nowhere") == "75-real;90"


@pytest.mark.parametrize(
    ("targets", "status", "text"),
    [("H10O", 2, "Did you mean H100"), ("V100", 1, "12.9"), ("missing.json", 2, "does not exist")],
)
def test_refusals(world, targets, status, text):
    run = world.gpuprobe("arch", "--targets", targets)
    assert (run.status, run.out) == (status, "") and text in run.err


@pytest.mark.parametrize("version", ["12.4", "13.0"])
@pytest.mark.parametrize("specialize", ["family", "arch"])
@pytest.mark.slow
def test_portable_stays_portable_when_specialised(world, version, specialize):
    flags = arch(
        world,
        "--nvcc",
        tools.nvcc(version),
        "--targets",
        "portable",
        "--format",
        "nvcc",
        "--specialize",
        specialize,
    )
    world.run(
        tools.nvcc(version), "-fatbin", *flags.split(), world.write("k.cu", KERNEL)
    ).succeeded()
    world.gpuprobe(
        "check", "k.fatbin", "--targets", "portable;9.0;10.3;10.7;12.1;sm_130"
    ).succeeded()
    assert ("sm_103a" in flags) == (version == "13.0" and specialize == "arch")


def test_portable_keeps_its_ptx(world):
    assert arch(world, "--targets", "portable;120-real").endswith(";120")


def test_virtual_gpus_and_typos_with_a_space(world):
    assert (
        arch(world, "--targets", "GRID T4-16Q;NVIDIA A10-24Q;NVIDIA L40S-48C;DGX Spark")
        == "75-real;86-real;89-real;121"
    )
    assert (
        "RTX 4090"
        in world.gpuprobe("arch", "--targets", "RTX 4095").err.partition("Did you mean")[2]
    )
