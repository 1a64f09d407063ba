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


@pytest.mark.parametrize(
    ("targets", "need", "outcome"),
    [
        ("T4", "MEMORY=80GiB", "no"),
        ("T4", "MEMORY=15GiB", "doubt"),
        ("T4", "MEMORY=14GiB", "yes"),
        ("g4dn.xlarge", "MEMORY=20GiB", "no"),
        ("A100", "MEMORY=70GiB", "yes"),
        ("NVIDIA A100-SXM4-40GB", "MEMORY=70GiB", "no"),
        ("A100-SXM4-40GB MIG 1g.5gb", "MEMORY=6GiB", "no"),
        ("8.0", "MEMORY=900GiB", "yes"),
        ("g5.xlarge", "DEVICE_COUNT=2", "no"),
        ("g5.12xlarge", "DEVICE_COUNT=4", "yes"),
        ("a2-highgpu-2g", "DEVICE_COUNT=4", "no"),
        ("Standard_NC48ads_A100_v4", "DEVICE_COUNT=4", "no"),
        ("gpu:a100:2", "DEVICE_COUNT=8", "no"),
        ("gres/gpu:a100=8", "DEVICE_COUNT=8", "yes"),
        ("gpu:a100", "DEVICE_COUNT=8", "yes"),
    ],
)
def test_a_requirement_uses_what_a_name_tells(world, targets, need, outcome):
    run = world.gpuprobe("arch", "--targets", targets, "--require", need)
    assert ("no" if run.status else "doubt" if run.err else "yes") == outcome


def test_a_record_does_not_pass_a_bound_that_its_machine_may_fail(world):
    record = world.write("node.csv", "name, memory.total [MiB]\nNVIDIA A100-SXM4-40GB, 40960 MiB\n")
    runs = [
        world.gpuprobe("arch", "--targets", record, "--require", f"MEMORY={size}MiB")
        for size in (39000, 40500, 40960)
    ]
    assert [(run.status, "cannot tell" in run.err) for run in runs] == [
        (0, False),
        (0, True),
        (1, False),
    ]


def test_clang_gets_its_own_flags_and_its_own_blame(world):
    clang = ["--nvcc", tools.program("clang++-14")]
    flags = "--cuda-gpu-arch=sm_75 --cuda-gpu-arch=sm_80 --no-cuda-include-ptx=all --cuda-include-ptx=sm_80\n"
    for options in (["--format=clang"], ["--format=nvcc", *clang]):
        assert world.gpuprobe("arch", "--targets=T4;A100", *options).out == flags
    assert "Use a newer clang" in world.gpuprobe("arch", "--targets=RTX 5090", *clang).err


def test_the_list_for_torch_is_one_that_the_installed_torch_accepts(world):
    text = "    supported_arches = ['8.0', '8.6',\n        '9.0', '9.0a']\n"
    world.write("env/lib/python3.11/site-packages/torch/utils/cpp_extension.py", text)
    world.write("env/pyvenv.cfg", "")
    env = {"VIRTUAL_ENV": world.folder / "env"}
    run = world.gpuprobe("arch", "--format=torch", "--targets=L4;B200", **env)
    assert run.out == "8.6;9.0+PTX\n" and "torch does not know 10.0" in run.err
    assert world.gpuprobe("arch", "--format=torch", "--targets=T4", **env).status == 1
