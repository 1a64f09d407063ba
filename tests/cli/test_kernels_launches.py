"""gpuprobe kernels --threads and --shared-memory, and spills."""

import re

import pytest

from support import tools
from support.binaries import compile_cuda, gencode, kernels
from support.kernels import HOLLOW, HUNGRY, NUMBERS
from support.world import World


def build(world, name, source, *flags, version="13.0"):
    return compile_cuda(world, name, *flags, source=source, version=version)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("sample"))
    return build(world, "k.o", HUNGRY + NUMBERS, "-c", *gencode("sm_80", "sm_120"))


def ask(world, path, name, gpu, *options, **env):
    run = world.gpuprobe(
        "kernels", "--json", path, "--filter", name, "--targets", gpu, *options, **env
    )
    (kernel,) = run.json["kernels"]
    return run, kernel["targets"][0]


@pytest.mark.parametrize(
    ("name", "gpu", "option", "most", "words"),
    [
        ("mix", "A100", "--threads", 384, "registers allow 384"),
        ("bounded", "A100", "--threads", 96, "__launch_bounds__ allow 96"),
        ("stacks", "A100", "--threads", 1024, "the GPU allows 1024"),
        ("shares", "A100", "--shared-memory", 163 * 1024 - 4000, "at most 162912 bytes"),
        ("shares", "RTX 3090", "--shared-memory", 101376 - 4000, "allows 101376 in all"),
        ("mix", "RTX 5090", "--shared-memory", 101376, "allows 101376 in all"),
    ],
)
def test_both_sides_of_each_limit(world, sample, name, gpu, option, most, words):
    run, said = ask(world, sample, name, gpu, option, most)
    assert (run.status, said["launches"]) == (0, True)
    assert run.codes == (["needs-opt-in"] if option == "--shared-memory" else [])
    run, said = ask(world, sample, name, gpu, option, most + 1)
    assert (run.status, run.codes, said["launches"]) == (1, ["launch-fails"], False)
    assert all(word in run.out for word in (words, gpu, name))


def test_the_table_and_the_last_lines_say_where_it_fits(world, sample):
    options = ["--targets", "A100;RTX 5090", "--threads", "64", "--shared-memory", "110KiB"]
    run = world.gpuprobe("kernels", sample, *options)
    assert re.search(r"mix +A100 .* yes +1\n +RTX 5090 .* no +0\n", run.out) and run.status == 1
    assert run.out.splitlines()[-2:] == [
        "A100: yes, the launch fits 4 kernels",
        "RTX 5090: no, the launch does not fit 4 of 4 kernels",
    ]


def test_bad_launches(world, sample):
    for options in (["--threads", "0"], ["--threads", "16x16"], ["--shared-memory", "lots"]):
        run = world.gpuprobe("kernels", sample, *options)
        assert run.status == 2 and options[0] in run.err
    assert world.gpuprobe("kernels", sample, "--threads", "1", "--filter", "none").status == 2


def test_a_hollow_kernel_does_not_launch(world):
    path = build(world, "k", HOLLOW, "-fatbin", *gencode("sm_80", "sm_90"))
    for name, gpu in (("absent", "H100"), ("^traps", "H100"), ("works", "T4")):
        assert ask(world, path, name, gpu, "--threads", "1")[0].status == 1


def test_a_required_block_takes_no_other(world):
    text = ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() .reqntid 128 { ret; }"
    world.run(
        tools.nvcc().with_name("ptxas"), "-arch=sm_80", world.write("k.ptx", text), "-o", "k.cubin"
    )
    assert ask(world, "k.cubin", "k", "A100", "--threads", "128")[0].status == 0
    assert "exactly 128" in ask(world, "k.cubin", "k", "A100", "--threads", "64")[0].out


@pytest.mark.parametrize("version", ["12.4", "13.0"])
def test_barriers_limit_resident_blocks(world, version):
    source = '__global__ void k(int* x) { asm volatile("bar.sync 7;"); *x = 1; }'
    path = build(world, "k", source, "-cubin", "-arch=sm_90", version=version)
    assert ask(world, path, "k", "H100", "--threads", "32")[1]["resident_blocks"] == 64 // 8


@pytest.mark.parametrize("flags", [[], ["-maxrregcount=64"], ["-Xptxas=-maxrregcount,64"]])
def test_ptx_is_assembled_with_its_own_options(world, flags):
    path = build(world, "k", HUNGRY, "-fatbin", *flags, *gencode("compute_80"), version="12.4")
    real = build(
        world, "real", HUNGRY, "-cubin", *flags, "-arch=compute_80", "-code=sm_90", version="12.4"
    )
    old = {"CUDACXX": tools.nvcc("12.4")}
    run, said = ask(world, path, "mix", "H100", "--threads", "512", **old)
    assert said["registers"] == kernels(world, real)["mix"]["targets"][0]["registers"]
    assert (said["state"], run.status) == ("jit", 0 if flags else 1)
    run, said = ask(world, path, "mix", "RTX 5090", "--threads", "512", **old)
    assert (run.status, said["launches"]) == (3, None) and "sm_120" in run.out


def test_relocatable_code_is_a_yes_only_after_its_link(world):
    flags = ["-DCALLS", "-DCOUNT=20", "-rdc=true", "-Xcompiler=-fPIC", "-arch=sm_90"]
    for name, form, status in (("k.o", "-c", 3), ("k.so", "-shared", 0)):
        path = build(world, name, HUNGRY, form, *flags)
        assert ask(world, path, "calls", "H100", "--threads", "32")[0].status == status


@pytest.mark.parametrize(
    ("version", "image", "form"),
    [
        ("12.4", "sm_90", "-rdc=false"),
        ("12.9", "sm_61", "-rdc=false"),
        ("12.9", "sm_90", "-rdc=false"),
        ("13.0", "sm_75", "-rdc=false"),
        ("13.0", "sm_90", "-rdc=true"),
        ("13.5", "sm_120", "-rdc=false"),
    ],
)
def test_spills_are_those_of_ptxas(world, version, image, form):
    flags = ["-cubin", form, "-DCALLS", "-DCOUNT=40", "-maxrregcount=32", f"-arch={image}"]
    source = world.write("k.cu", HUNGRY + NUMBERS)
    log = world.run(tools.nvcc(version), *flags, "-Xptxas=-v", source, "-o", "k").succeeded().err
    pattern = r"properties for (\S+)\s+(\d+) bytes stack frame, (\d+) bytes spill stores, (\d+)"
    theirs = {name: [*map(int, numbers)] for name, *numbers in re.findall(pattern, log)}
    callee = next(numbers for name, numbers in reversed(theirs.items()) if "callee" in name)
    assert theirs["mix"][1] > 0 and callee[1] > 0
    for kernel in kernels(world, "k").values():
        stack, *spills = callee if kernel["name"] == "calls" else theirs[kernel["symbol"]]
        if form == "-rdc=true" and kernel["name"] == "calls":
            # The registers that a function saves for its caller are not marked.
            assert 0 < spills[0] - kernel["targets"][0]["spills"] < 4 * 32
            continue
        if version == "12.4" and (stack or any(spills)):
            spills = [None, None]
        assert [kernel["targets"][0][key] for key in ("spills", "spill_loads")] == spills, kernel


def test_a_baseline_allows_its_spills_and_no_more(world):
    def with_registers(count, version="13.0"):
        flags = ["-cubin", "-DCOUNT=40", f"-maxrregcount={count}", "-arch=sm_90"]
        return build(world, f"{version}-{count}", HUNGRY, *flags, version=version)

    def compare(now, then, *forgotten):
        text = world.gpuprobe("kernels", "--json", then).out
        lines = [line for line in text.splitlines() if not any(key in line for key in forgotten)]
        run = world.gpuprobe(
            "kernels", "--json", now, "--baseline", world.write("b", "\n".join(lines))
        )
        return run.status, run.codes

    none, some, more = map(with_registers, (255, 40, 24))
    assert compare(some, none) == compare(more, some) == (1, ["spills"])
    assert compare(some, some) == compare(some, more) == (0, [])
    # As recorded before spills were.
    assert compare(some, none, "spill") == (1, ["spills"])
    assert compare(some, some, "spill") == (0, [])
    assert compare(more, some, "spill") == (3, ["kernels-unknown"])
    assert compare(with_registers(24, "12.4"), none) == (3, ["kernels-unknown"])


def test_a_baseline_assembles_ptx(world):
    def ptx(count):
        flags = ["-fatbin", "-DCOUNT=40", f"-maxrregcount={count}", *gencode("compute_80")]
        return build(world, f"k{count}", HUNGRY, *flags)

    some, more = ptx(40), ptx(24)
    env = {"CUDACXX": tools.nvcc()}
    for options, statuses in ((["--threads", "1"], [0, 1]), ([], [3, 3])):
        world.write("b", world.gpuprobe("kernels", "--json", some, *options, **env).out)
        runs = [world.gpuprobe("kernels", path, "--baseline", "b", **env) for path in (some, more)]
        assert [run.status for run in runs] == statuses
