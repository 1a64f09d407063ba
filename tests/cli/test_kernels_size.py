"""gpuprobe kernels --size: the bytes of each architecture, and which could go."""

import pytest

from support import tools
from support.binaries import compile_cuda, gencode
from support.kernels import NUMBERS

pytestmark = pytest.mark.slow


def test_sizes_show_what_could_go(world):
    path = compile_cuda(world, "k", "-fatbin", *gencode("sm_75", "sm_86", "sm_89"), version="13.0")
    sizes = {
        size["code"]: size
        for size in world.gpuprobe("kernels", "--json", "--size", path).json["sizes"]
    }
    assert [size["identical_to"] for size in sizes.values()] == [[], [], ["sm_86"]]
    assert 0.8 < sum(size["bytes"] for size in sizes.values()) / path.stat().st_size <= 1
    assert "the same code as sm_86, so it could go" in world.gpuprobe("kernels", "--size", path).out


ALIKE_IN_INSTRUCTIONS = {
    "shared memory": "__global__ void k(int* x) { __shared__ int s[PICK(64, 128)]; s[*x] = 1; __syncthreads(); *x = s[x[1]]; }",
    "launch bounds": "__global__ void __launch_bounds__(PICK(256, 1024)) k(int* x) { *x = 1; }",
    "relocation": "__device__ int a = 1, b = 2, *q = &PICK(a, b);\n__global__ void k(int* x) { *x = *q; }",
    "global memory": "__device__ int a[PICK(64, 128)];\n__global__ void k(int* x) { *x = a[*x]; }",
}


def identical_to(world, source, *flags, version="13.0"):
    pick = "#if __CUDA_ARCH__ < 890\n#define PICK(a, b) a\n#else\n#define PICK(a, b) b\n#endif\n"
    images = gencode("sm_86", "sm_89")
    path = compile_cuda(
        world, "k", "-fatbin", *flags, *images, source=pick + source, version=version
    )
    return world.gpuprobe("kernels", "--json", "--size", path).json["sizes"][1]["identical_to"]


@pytest.mark.parametrize("difference", ALIKE_IN_INSTRUCTIONS)
def test_code_cannot_go_where_more_than_its_instructions_differs(world, difference):
    assert identical_to(world, ALIKE_IN_INSTRUCTIONS[difference]) == []


@pytest.mark.parametrize("version", ["12.4", "13.5"])
def test_line_information_does_not_keep_code_from_going(world, version):
    assert identical_to(world, NUMBERS, "-lineinfo", version=version) == ["sm_86"]


def test_code_that_is_not_listed_has_one_finding_and_may_have_a_size(world):
    compile_cuda(world, "a", "-fatbin", "-gencode=arch=compute_80,code=lto_80")
    compile_cuda(world, "b", "-fatbin", "-gencode=arch=compute_90,code=lto_90")
    run = world.gpuprobe("kernels", "--json", "a", "b")
    assert (run.status, run.codes) == (3, ["kernels-unknown"])
    assert "lto_80 and lto_90 in a and b" in run.json["findings"][0]["message"]
    assert "lto_90" in world.gpuprobe("kernels", "--size", "a", "b").succeeded().out


def test_kernels_have_their_names_beside_the_sizes(world):
    path = compile_cuda(world, "k", "-fatbin", *gencode("sm_80"), source=NUMBERS, version="13.0")

    def sized(*options):
        return world.gpuprobe("kernels", "--size", path, *options)

    assert "bounded" not in sized().out and sized().out.splitlines()[-1].startswith("in all ")
    assert sized("--targets", "8.6").out.endswith("8.6: 3 run\n\n8.6: yes\n")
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


def test_sizes_alone_are_the_same_as_beside_the_kernels(world):
    library = tools.toolkit_file("lib/libcublas.so.13")
    alone, beside = (
        world.gpuprobe("kernels", "--size", library, *options).succeeded().out
        for options in ([], ["--targets", "8.0"])
    )
    assert "same code as" in alone and alone in beside
    sizes = world.gpuprobe("kernels", "--size", "--json", library).json["sizes"]
    total = f"{sum(size['bytes'] for size in sizes) / 2**20:.1f}"
    assert alone.splitlines()[-1].split()[:4] == ["in", "all", total, "MiB"]


@pytest.mark.parametrize(("family", "later"), [("sm_100f", "sm_103"), ("sm_120f", "sm_121")])
def test_a_familys_code_stands_in_for_that_of_a_later_member(world, family, later):
    path = compile_cuda(world, "k", "-fatbin", *gencode(family, later), version="13.0")
    sizes = world.gpuprobe("kernels", "--json", "--size", path).json["sizes"]
    assert [size["identical_to"] for size in sizes] == [[], [family]]


@pytest.mark.parametrize("version", ["12.4", "13.5"])
def test_memory_without_initial_values_takes_no_bytes_in_relocatable_code(world, version):
    source = """__device__ int table[1 << 20];
__global__ void k(int* x) { __shared__ int s[8000]; s[*x] = table[*x]; __syncthreads(); *x = s[x[1]]; }"""
    assert identical_to(world, source, "-rdc=true", version=version) == ["sm_86"]
    flags = ["-cubin", "-rdc=true", *gencode("sm_90")]
    cubin = compile_cuda(world, "k.cubin", *flags, source=source, version=version)
    assert world.gpuprobe("check", cubin, "--targets", "H100").status == 0
