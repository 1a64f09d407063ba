"""gpuprobe kernels on what real compilers write."""

import re
import struct

import pytest

from support import tools
from support.binaries import compile_cuda, gencode
from support.kernels import HOLLOW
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
NUMBERS = """
template <int n> __global__ void shares(float* x) { __shared__ float s[n]; s[threadIdx.x] = *x; __syncthreads(); *x = s[n - 1 - threadIdx.x]; }
template __global__ void shares<1000>(float*);
__global__ void __launch_bounds__(96) bounded(float* x) { *x = 1; }
__global__ void stacks(int* x) { volatile int own[50]; own[*x] = 1; *x = own[x[1]]; }
"""


@pytest.fixture(scope="module")
def hollow(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("hollow"))
    return compile_cuda(
        world, "k.o", "-c", *gencode("sm_80", "sm_90", "compute_90"), source=HOLLOW, version="13.0"
    )


def kernels(world, *arguments):
    return {
        kernel["name"]: kernel
        for kernel in world.gpuprobe("kernels", "--json", *arguments).succeeded().json["kernels"]
    }


def states(world, path, gpu):
    return {
        name: kernel["targets"][0]["state"]
        for name, kernel in kernels(world, path, "--targets", gpu).items()
    }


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
    lines = world.gpuprobe("kernels", hollow, COLUMNS="60").succeeded().out.splitlines()
    names = [line.split()[0] for line in lines[1:-3] if line[0] != " "]
    assert names[-3:] == ["greedy", "checks", "works"] and max(map(len, lines)) <= 60
    assert lines[-2:] == ["8.0: 8 run", "9.0: 3 run, 1 empty, 3 trap, 1 absent"]
    blocks = [
        gpu["max_block"] for gpu in kernels(world, hollow, "--filter", "^gr")["greedy"]["targets"]
    ]
    assert blocks[0] == 1024 and blocks[1] <= 640


def test_check_warns_of_a_users_hollow_kernels(world, hollow):
    run = world.gpuprobe("check", "--json", hollow, "--targets", "A100;H100").succeeded()
    assert (
        run.codes == ["hollow-kernel"]
        and "absent is absent on 9.0" in run.json["findings"][0]["message"]
    )
    assert world.gpuprobe("check", "--json", hollow, "--targets", "A100").codes == []


def test_debug_code_is_unknown_and_not_a_yes(world):
    path = compile_cuda(
        world, "k", "-fatbin", "-G", *gencode("sm_90"), source=HOLLOW, version="13.0"
    )
    assert states(world, path, "H100")["empty"] == "unknown"


def test_sizes_show_what_could_go(world):
    path = compile_cuda(world, "k", "-fatbin", *gencode("sm_75", "sm_86", "sm_89"), version="13.0")
    sizes = {
        size["code"]: size
        for size in world.gpuprobe("kernels", "--json", "--size", path).json["sizes"]
    }
    assert [size["identical_to"] for size in sizes.values()] == [[], [], ["sm_86"]]
    assert 0.8 < sum(size["bytes"] for size in sizes.values()) / path.stat().st_size <= 1
    assert "the same code as sm_86, so it could go" in world.gpuprobe("kernels", "--size", path).out


def test_kernels_have_their_names_beside_the_sizes(world):
    path = compile_cuda(world, "k", "-fatbin", *gencode("sm_80"), source=NUMBERS, version="13.0")

    def sized(*options):
        return world.gpuprobe("kernels", "--size", path, *options)

    assert sized().out.endswith("8.0: 3 run\n")
    assert "bounded(float*)" in sized("--verbose").out
    assert "bounded(float*)" in sized("--filter", "^bounded").out
    earlier = sized("--json").out
    assert "bounded(float*)" in earlier
    world.write("larger.json", earlier.replace('"max_block": 96', '"max_block": 128'))
    assert sized("--baseline", "larger.json").status == 1


def test_sizes_and_kernels_of_a_library_do_not_depend_on_each_other(world):
    library = tools.toolkit_file("lib/libcublas.so.13")
    plain, sized, for_all = (
        world.gpuprobe("kernels", "--json", library, *options).json
        for options in (["--targets", "8.0"], ["--targets", "8.0", "--size"], ["--size"])
    )
    assert plain["kernels"] and sized["kernels"] == plain["kernels"]
    assert sized["sizes"] == for_all["sizes"]
    assert any(size["identical_to"] for size in sized["sizes"])


def test_a_baseline(world, hollow):
    sound = compile_cuda(
        world,
        "k.o",
        "-c",
        *gencode("sm_80", "sm_90"),
        source=HOLLOW.replace("(__CUDA_ARCH__ < 900)", "1"),
        version="13.0",
    )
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


def test_an_image_that_claims_to_be_huge_is_refused(world):
    path = compile_cuda(
        world,
        "k",
        "-fatbin",
        "-Xfatbin=-compress-all",
        *gencode("sm_80"),
        source=HOLLOW,
        version="13.0",
    )
    content = bytearray(path.read_bytes())
    struct.pack_into("<Q", content, 16 + 0x38, 1 << 36)
    run = world.gpuprobe("kernels", world.write("k", bytes(content)))
    assert run.status == 3 and "[file-damaged]" in run.err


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
