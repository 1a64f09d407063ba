"""gpuprobe check on relocatable device code, and on what device links make of it."""

import pytest

from support import tools
from support.binaries import VERSIONS, compile_cuda, gencode, holds, verdict
from support.project import KERNEL, PROGRAM


def test_device_links(world):
    program = compile_cuda(world, "rdc", "-rdc=true", "-arch=sm_80", source=PROGRAM)
    assert [verdict(world, program, gpu) for gpu in ("A100", "H100", "T4")] == [
        "runs",
        "jit",
        "fails",
    ]
    unlinked = compile_cuda(world, "lto.o", "-dc", *gencode("lto_80"), source=PROGRAM)
    assert (holds(world, unlinked), verdict(world, unlinked, "A100")) == (["lto_80"], "unknown")
    world.run(tools.nvcc("12.9"), "-dlto", "-arch=sm_80", unlinked, "-o", "lto").succeeded()
    assert [verdict(world, "lto", gpu) for gpu in ("A100", "H100")] == ["runs", "fails"]


def test_kernels_that_a_device_link_dropped(world):
    compile_cuda(world, "main.o", "-dc", *gencode("sm_90"), source=PROGRAM)
    world.run(tools.nvcc("12.9"), "-arch=sm_75", "main.o", "-o", "app").succeeded()
    assert [verdict(world, "app", gpu) for gpu in ("T4", "H100")] == ["fails", "runs"]
    assert "no device link has kept" in world.gpuprobe("check", "app", "--targets", "T4").err


@pytest.mark.parametrize("version", VERSIONS)
def test_a_link_of_ptx_alone_is_left_to_the_driver(world, version):
    """Such a program holds the toolkit's device runtime too, which has code for every GPU."""
    flags = ["-rdc=true", "-arch=compute_80"]
    program = compile_cuda(world, "app", *flags, source=PROGRAM, version=version)
    assert holds(world, program) == ["compute_80"]
    assert [verdict(world, program, gpu) for gpu in ("H100", "T4")] == ["jit", "fails"]


def test_a_link_is_found_through_its_relocation(world):
    """lld leaves the wrapper's pointer zero."""
    content = compile_cuda(world, "app", "-rdc=true", "-arch=sm_80", source=PROGRAM).read_bytes()
    at = content.rindex(b"\xb1\x43\x62\x46\x02\0\0\0") + 8
    world.write("app", content[:at] + bytes(8) + content[at + 8 :])
    assert [verdict(world, "app", gpu) for gpu in ("A100", "H100")] == ["runs", "jit"]


def relocatable(world, name, arch, link=None):
    """An object, and with `link` the object of its own device link."""
    source = KERNEL.replace("twice", name)
    compile_cuda(world, f"{name}.o", "-dc", "-Xcompiler=-fPIC", f"-arch=sm_{arch}", source=source)
    if link:
        flags = ["-dlink", "-Xcompiler=-fPIC", f"-arch=sm_{link}", f"{name}.o"]
        world.run(tools.nvcc("12.9"), *flags, "-o", f"{name}-link.o").succeeded()
    return [f"{name}.o", f"{name}-link.o"] if link else [f"{name}.o"]


@pytest.mark.slow
@pytest.mark.parametrize("pack", [["gcc", "-shared", "-o"], ["ar", "rc"], ["ar", "rcT"]])
def test_links_in_libraries(world, pack):
    good, dropping = relocatable(world, "a", 86, link=86), relocatable(world, "b", 86, link=80)
    unlinked = relocatable(world, "c", 86)
    for name, objects, expected in (
        ("good", good, ["runs", "jit"]),
        ("dropping", dropping, ["fails", "jit"]),
        ("both", good + dropping, ["unknown", "jit"]),
        ("link-alone", good[1:], ["runs", "unknown"]),
        ("half", good + unlinked, ["unknown"] * 2 if "gcc" in pack else ["runs", "jit"]),
    ):
        world.run(*pack, name, *objects).succeeded()
        assert [verdict(world, name, gpu) for gpu in ("8.6", "H100")] == expected, name
    assert verdict(world, "half", "T4") == "fails"


def test_a_link_of_no_kernels_is_no_code(world):
    program = compile_cuda(world, "app", "-rdc=true", source="int main() {}")
    assert (holds(world, program), verdict(world, program, "H100")) == ([], "no-gpu-code")


# A part is "compile/link", or "compile" for whole-program code. 90 means sm_90 with its PTX, and 90r
# means sm_90 alone. The count is of the parts whose kernel started on a real H100, with nvcc 13.0.
LAUNCHED_ON_AN_H100 = [
    ("90r/90", "90r/90", 2),
    ("90r/90", "75/75", 2),
    ("80/80", "75/75", 2),
    ("90r", "75/75", 2),
    ("90r/75", "90r/80", 2),
    ("90r/90", "75r/75r", 1),
    ("90r/90", "75r/90", 1),
    ("90r", "75r/75r", 1),
    ("75r", "90r/90", 1),
    ("80r/80r", "75r/75r", 0),
]


@pytest.mark.parametrize(("first", "second", "started"), LAUNCHED_ON_AN_H100)
@pytest.mark.slow
def test_two_links_against_real_launches(world, first, second, started):
    def flags(arch):
        images = gencode(f"sm_{arch[:-1]}") if arch.endswith("r") else [f"-arch=sm_{arch}"]
        return [*images, "-Xcompiler=-fPIC"]

    objects = []
    for name, part in (("a", first), ("b", second)):
        arch, _, link = part.partition("/")
        source = KERNEL.replace("twice", name)
        mode = "-dc" if link else "-c"
        objects += [
            compile_cuda(world, f"{name}.o", mode, *flags(arch), source=source, version="13.0")
        ]
        if link:
            objects += [f"{name}-link.o"]
            world.run(
                tools.nvcc("13.0"), "-dlink", *flags(link), f"{name}.o", "-o", objects[-1]
            ).succeeded()
    world.run("gcc", "-shared", *objects, "-o", "lib.so").succeeded()
    agreeing = {0: ["fails"], 1: ["partial"], 2: ["runs", "jit"]}
    assert verdict(world, "lib.so", "H100") in agreeing[started]
