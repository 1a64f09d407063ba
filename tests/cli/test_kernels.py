"""gpuprobe kernels on what real compilers write."""

import re

import pytest

from support import tools
from support.binaries import compile_cuda, gencode, kernels, place_of_section, states
from support.kernels import HOLLOW, NUMBERS
from support.wheels import Environment
from support.world import World

VERSIONS = ["12.4", "12.9", "13.0", "13.5"]
ON_HOPPER = {
    "works": "runs",
    "checks": "runs",
    "greedy": "runs",
    "empty": "empty",
    "traps": "trap",
    "complains": "trap",
    "asserts": "trap",
    "absent": "absent",
}


@pytest.fixture(scope="module")
def hollow(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("hollow"))
    return compile_cuda(
        world, "k.o", "-c", *gencode("sm_80", "sm_90", "compute_90"), source=HOLLOW, version="13.0"
    )


@pytest.mark.parametrize("version", VERSIONS)
def test_states_come_from_the_image_that_the_driver_takes(world, version):
    path = compile_cuda(
        world,
        "k",
        "-fatbin",
        *gencode("sm_80", "sm_90", "compute_90"),
        source=HOLLOW,
        version=version,
    )
    assert states(world, path, "8.6") == dict.fromkeys(ON_HOPPER, "runs")
    assert states(world, path, "H100") == ON_HOPPER
    assert states(world, path, "12.0") == {
        name: state.replace("runs", "jit") for name, state in ON_HOPPER.items()
    }
    assert states(world, path, "T4") == dict.fromkeys(ON_HOPPER, "absent")


@pytest.mark.parametrize(
    ("version", "image"),
    [("12.4", "sm_50"), ("12.4", "sm_61"), ("12.9", "sm_70"), ("13.5", "sm_120")],
)
def test_other_instruction_sets(world, version, image):
    source = HOLLOW.replace("(__CUDA_ARCH__ < 900)", "0")
    path = compile_cuda(world, "k", "-cubin", *gencode(image), source=source, version=version)
    assert states(world, path, image) == {
        name: state for name, state in ON_HOPPER.items() if name != "absent"
    }


@pytest.mark.parametrize("version", VERSIONS)
def test_numbers_agree_with_ptxas_and_cuobjdump(world, version):
    images = ["sm_75", "sm_90"] + (["sm_120"] if version != "12.4" else [])
    source = world.write("k.cu", NUMBERS)
    log = (
        world.run(
            tools.nvcc(version), "-fatbin", "-Xptxas=-v", *gencode(*images), source, "-o", "k"
        )
        .succeeded()
        .err
    )
    ours = {
        (kernel["symbol"], gpu["arch"]): gpu
        for kernel in kernels(world, "k").values()
        for gpu in kernel["targets"]
    }
    entries = re.findall(
        r"entry function '(\w+)' for '(\w+)'.*?(\d+) bytes stack.*?Used (\d+) registers([^\n]*)",
        log,
        re.S,
    )
    assert len(entries) == len(ours) == 3 * len(images)
    for symbol, arch, stack, registers, rest in entries:
        shared = re.search(r"(\d+) bytes smem", rest)
        gpu = ours[symbol, arch]
        assert (gpu["registers"], gpu["stack"], gpu["shared_memory"]) == (
            int(registers),
            int(stack),
            int(shared[1]) if shared else 0,
        )
        assert gpu["max_block"] == (96 if "bounded" in symbol else 1024)
    usage = (
        world.run(
            tools.need(tools.TOOLS / "cuobjdump/bin/cuobjdump"), "-res-usage", "-arch", "sm_90", "k"
        )
        .succeeded()
        .out
    )
    theirs = {
        symbol: (int(registers), int(stack))
        for symbol, registers, stack in re.findall(
            r"Function (\w+):\s+REG:(\d+) STACK:(\d+)", usage
        )
    }
    assert theirs == {
        symbol: (gpu["registers"], gpu["stack"])
        for (symbol, arch), gpu in ours.items()
        if arch == "sm_90"
    }
    assert "void shares<1000>(float*)" in kernels(world, "k")


def test_what_differs_comes_first_and_the_answers_last(world, hollow):
    lines = world.gpuprobe("kernels", hollow, COLUMNS="70").succeeded().out.splitlines()
    names = [line.split()[0] for line in lines[1:-3] if line[0] != " "]
    assert names[-3:] == ["greedy", "checks", "works"] and max(map(len, lines)) <= 70
    assert lines[-2:] == ["8.0: 8 run", "9.0: 3 run, 1 empty, 3 trap, 1 absent"]
    blocks = [
        gpu["max_block"] for gpu in kernels(world, hollow, "--filter", "^gr")["greedy"]["targets"]
    ]
    assert blocks[0] == 1024 and blocks[1] <= 640


@pytest.mark.parametrize("command", ["check", "kernels"])
def test_a_users_hollow_kernels_make_the_answer_partial(world, hollow, command):
    run = world.gpuprobe(command, "--json", hollow, "--targets", "A100;H100")
    assert (run.status, run.codes) == (3, ["hollow-kernel"])
    assert [gpu["verdict"] for gpu in run.json["targets"]] == ["runs", "partial"]
    assert "absent is absent on 9.0" in run.json["findings"][0]["message"]
    world.gpuprobe(command, hollow, "--targets", "H100", "--allow-partial").succeeded()


@pytest.mark.parametrize("image", ["sm_61", "sm_90", "compute_80"])
@pytest.mark.parametrize(("parameters", "expected"), [("", 0), ("int* x", 1)])
def test_only_a_kernel_without_parameters_is_empty_by_design(world, image, parameters, expected):
    source = f'extern "C" __global__ void k({parameters}) {{}}'
    path = compile_cuda(world, "k.o", "-c", *gencode(image), source=source)
    assert world.gpuprobe("check", path, "--targets", image[-2:]).status == expected


@pytest.mark.parametrize(
    ("version", "image"),
    [("12.4", "sm_90"), ("13.0", "compute_90"), ("13.0", "sm_100"), ("13.5", "sm_120")],
)
def test_debug_code_is_hollow_where_that_is_certain(world, version, image):
    path = compile_cuda(
        world, "k", "-fatbin", "-G", *gencode(image), source=HOLLOW, version=version
    )
    gpu = image.split("_")[1]
    judged = {
        name: state
        for name, state in states(world, path, gpu).items()
        if state not in ("unknown", "runs")
    }
    assert judged == {"empty": "empty", "traps": "trap", "complains": "trap", "asserts": "trap"}
    run = world.gpuprobe("check", path, "--targets", gpu)
    assert run.status == 3 and "partly" in run.out


@pytest.mark.parametrize(("name", "form"), [("libk.so", "-cubin"), ("libcublas.so.13", "-fatbin")])
def test_embedded_code_is_listed_and_counted_beside_the_registered(world, name, form):
    source = 'extern "C" __global__ void embedded(int* x) { *x = 1; }'
    compile_cuda(world, "code", form, *gencode("sm_80"), source=source)
    data = world.write("data.s", '.section .rodata\n.incbin "code"\n')
    own = compile_cuda(world, "k.o", "-c", "-Xcompiler=-fPIC", *gencode("sm_90"))
    flags = ["-shared", f"-Wl,-soname,{name}", "-Wl,-z,noexecstack"]
    world.run("c++", *flags, own, data, "-o", name).succeeded()
    world.run("tar", "cf", "k.tar", name).succeeded()
    for path in (name, "k.tar"):
        assert states(world, path, "A100")["embedded"] == "runs"
        assert "sm_80" in world.gpuprobe("kernels", "--size", path).out


def test_bad_input(world, hollow):
    world.write("other.json", '{"devices": []}')
    for options, words in (
        (["--filter", "("], "regular expression"),
        (["--baseline", "other.json"], "not a baseline"),
        (["--targets", "MI250X"], "NVIDIA"),
    ):
        run = world.gpuprobe("kernels", hollow, *options)
        assert run.status == 2 and words in run.err


def test_concatenated_images(world):
    path = compile_cuda(
        world,
        "k.o",
        "-c",
        "--concat",
        *gencode("sm_80", "sm_90", "compute_90"),
        source=HOLLOW,
        version="13.5",
    )
    assert states(world, path, "H100") == ON_HOPPER
    assert world.gpuprobe("check", "--json", path).json["files"][0]["holds"] == [
        "sm_80",
        "sm_90",
        "compute_90",
    ]
    assert world.gpuprobe("check", path, "--targets", "A100", "--driver", "580").status == 3


def test_kernels_that_only_print_or_only_check(world):
    source = """#include <cstdio>
__global__ void hello() { printf("Hello"); }
__global__ void gemm(float*) { printf("FATAL: not built for this GPU"); }
__global__ void guarded(int n) { if (threadIdx.x >= n) return; __trap(); }"""
    path = compile_cuda(world, "k", "-cubin", *gencode("sm_90"), source=source, version="13.0")
    assert states(world, path, "H100") == {
        "hello()": "runs",
        "gemm(float*)": "empty",
        "guarded(int)": "unknown",
    }


def test_in_ptx_a_text_counts_for_the_kernel_that_prints_it(world):
    source = """#include <cstdio>
extern "C" __global__ void hello(int*) { printf("Hello"); }
extern "C" __global__ void gemm(int*) { printf("FATAL: not built for this GPU"); }
extern "C" __global__ void bye(int*) { printf("Goodbye"); }"""
    path = compile_cuda(world, "k", "-ptx", *gencode("compute_80"), source=source)
    assert states(world, path, "H100") == {"hello": "jit", "gemm": "empty", "bye": "jit"}
    path = compile_cuda(world, "k", "-cubin", *gencode("sm_61"), source=source)
    assert states(world, path, "6.1")["gemm"] == "unknown"


def test_a_trap_before_an_exit_in_old_code(world):
    path = compile_cuda(world, "k", "-cubin", *gencode("sm_61"), source=HOLLOW)
    assert states(world, path, "6.1")["checks"] == "runs"
    # CUDA 11 leaves the exit behind a trap, so put its trap into a kernel that has one.
    cubin = path.read_bytes()
    at = place_of_section(cubin, ".text.works")[0] + 16
    trap = bytes.fromhex("c00010000000a0e3")
    world.write(path, cubin[:at] + trap + cubin[at + 8 :])
    assert states(world, path, "6.1")["works"] == "trap"


@pytest.mark.parametrize("image", ["sm_61", "sm_75", "sm_90", "sm_120"])
def test_clangs_code_without_optimisation(world, image):
    source = """#define KERNEL extern "C" __attribute__((global)) void
extern "C" __attribute__((device)) int printf(const char*, ...);
KERNEL works(int* x) { *x = 1; }
KERNEL empty(int* x) {}
KERNEL traps(int* x) { __builtin_trap(); }
KERNEL complains(int* x) { printf("ERROR: not built for this GPU"); }"""
    clang = tools.need(tools.TOOLS / "clang/bin/clang++")
    flags = ["-O0", "-S", "-nocudainc", "-nocudalib", "--cuda-device-only", "--cuda-gpu-arch=sm_61"]
    flags.append("--cuda-feature=+ptx80")
    world.run(clang, *flags, world.write("k.cu", source), "-o", "k.ptx").succeeded()
    assert states(world, "k.ptx", "H100") == {
        "works": "jit",
        "empty": "empty",
        "traps": "trap",
        "complains": "empty",
    }
    ptxas = tools.nvcc("12.9").with_name("ptxas")
    world.run(ptxas, "-O0", f"-arch={image}", "k.ptx", "-o", "k.cubin").succeeded()
    found = states(world, "k.cubin", image)
    assert found["empty"] == found["complains"] == "unknown"
    assert found["traps"] == ("unknown" if image == "sm_61" else "trap")


@pytest.mark.parametrize(
    ("version", "image"),
    [("12.4", "sm_61"), ("12.4", "sm_90"), ("13.0", "sm_90"), ("13.5", "sm_120")],
)
def test_relocatable_code_has_the_same_states_before_and_after_its_link(world, version, image):
    source = HOLLOW.replace("(__CUDA_ARCH__ < 900)", "0")
    flags = ["-rdc=true", "-Xcompiler=-fPIC", *gencode(image)]
    for name, form in (("k.o", "-c"), ("k.so", "-shared")):
        path = compile_cuda(world, name, form, *flags, source=source, version=version)
        assert states(world, path, image) == {
            name: state for name, state in ON_HOPPER.items() if name != "absent"
        }


def test_a_long_path_is_whole_only_with_verbose(world):
    files = Environment(world)
    paths = [files.library(f"{'deep/' * 20}lib{name}.so", kernels=["sm_80"]) for name in "ab"]
    short = world.gpuprobe("kernels", *paths).succeeded().out
    assert "/liba.so" in short and max(map(len, short.splitlines())) < 140
    assert str(paths[0]) in world.gpuprobe("kernels", "--verbose", *paths).out


@pytest.mark.parametrize(
    ("driver", "state", "codes"),
    [("535.54", "absent", ["driver-too-old"]), ("580.65", "runs", ["hollow-kernel"])],
)
def test_a_driver_that_refuses_the_code_is_named_as_the_cause(world, hollow, driver, state, codes):
    profile = world.write("node.csv", f"name, driver_version\nNVIDIA H100 PCIe, {driver}\n")
    assert states(world, hollow, profile)["works"] == state
    findings = world.gpuprobe("kernels", "--json", hollow, "--targets", profile).json["findings"]
    assert [finding["code"] for finding in findings] == codes
    supposed = world.gpuprobe("kernels", "--json", hollow, "--targets", "H100", "--driver", driver)
    assert supposed.codes == codes
