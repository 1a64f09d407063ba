"""gpuprobe check on what real compilers write."""

import os
import re
import shutil
import struct

import pytest

from support import tools
from support.binaries import VERSIONS, compile_cuda, gencode, holds, verdict
from support.project import KERNEL, PROGRAM
from support.world import World


def cuobjdump(world, *arguments):
    return (
        world.run(tools.need(tools.TOOLS / "cuobjdump/bin/cuobjdump"), *arguments).succeeded().out
    )


def listed_by_cuobjdump(world, path):
    """It prints no f suffix for machine code, so the comparison goes without."""
    rows = re.findall(
        r"^(ELF|PTX) file.*\.sm_(\d+a?)f?\.", cuobjdump(world, "-lelf", "-lptx", path), re.M
    )
    return {f"{'sm' if kind == 'ELF' else 'compute'}_{arch}" for kind, arch in rows}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """An object for each image."""
    world = World(tmp_path_factory.mktemp("built"))
    for image in ("sm_70", "sm_80", "sm_90", "sm_90a", "sm_100f", "compute_80"):
        compile_cuda(
            world,
            f"{image}.o",
            "-c",
            "-Xcompiler=-fPIC",
            *gencode(image),
            source=KERNEL.replace("twice", image),
        )
    return world.folder


@pytest.mark.parametrize(
    ("image", "gpu", "expected"),
    [
        ("sm_70", "5.0", "fails"),
        ("sm_80", "8.6", "runs"),
        ("sm_90a", "H100", "runs"),
        ("sm_90a", "10.0", "fails"),
        ("sm_100f", "10.3", "runs"),
        ("sm_80", "8.7", "fails"),
        ("compute_80", "8.7", "jit"),
        ("compute_80", "Jetson AGX Orin", "fails"),  # The object is for x86-64.
        ("sm_80", "MI250X", "fails"),
        ("sm_80", "A100;MI250X", "fails"),
    ],
)
def test_verdicts(world, built, image, gpu, expected):
    assert verdict(world, built / f"{image}.o", gpu) == expected


def test_table_and_reason(world, built):
    run = world.gpus(50, 75).gpuprobe("check", built / "sm_70.o")
    assert run.status == 1 and re.search(
        r"FILE +5\.0 +7\.5 +HOLDS\n.*sm_70\.o +fails +runs +sm_70\n", run.out
    )
    assert (
        "[no-kernel-image]" in run.err
        and "GTX 750 (5.0)" in run.err
        and '-DCMAKE_CUDA_ARCHITECTURES="50-real;70-real"' in run.err
    )


def test_without_a_gpu_it_lists_the_generations(world, built):
    run = world.gpuprobe("check", built / "sm_80.o", PATH="/nowhere").succeeded()
    assert re.search(r"holds +sm_80\n +serves +Ampere, Ada\n", run.out)
    assert world.gpuprobe("check", built / "sm_80.o", "--targets", "native").status == 3


def test_ptx_against_the_driver_and_the_environment(world, built):
    ptx = built / "compute_80.o"
    assert world.gpus(80, driver=535).gpuprobe("check", "--json", ptx).codes == ["ptx-too-new"]
    assert verdict(world, built / "sm_80.o") == "runs"
    assert verdict(world.gpus(80), ptx) == "jit"
    run = world.gpuprobe("check", ptx, CUDA_DISABLE_PTX_JIT="1")
    assert run.status == 1 and "CUDA_DISABLE_PTX_JIT" in run.err
    assert verdict(world, built / "sm_80.o", CUDA_FORCE_PTX_JIT="1") == "fails"


@pytest.mark.parametrize(("image", "capability"), [("sm_80", 80), ("sm_100", 100)])
def test_toolkit_13_needs_its_driver(world, image, capability):
    path = compile_cuda(world, "k.o", "-c", *gencode(image), version="13.0")
    run = world.gpus(capability, driver=550).gpuprobe("check", "--json", path)
    assert (run.status, run.codes) == (1, ["driver-too-old"])


def test_zstd_on_an_old_driver_is_a_warning(world):
    path = compile_cuda(world, "k.o", "-c", "--compress-mode=size", *gencode("sm_80"))
    finding = world.gpus(80, driver=535).gpuprobe("check", "--json", path).json["findings"][0]
    assert (finding["code"], finding["severity"]) == (
        "driver-too-old",
        "warning",
    ) and "550" in finding["message"]
    assert verdict(world.gpus(80, driver=550), path) == "runs"


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.slow
def test_fresh_output_agrees_with_cuobjdump(world, version):
    modes = [[], ["-rdc=true"], ["-G"], ["-Xfatbin=-compress-all"]]
    modes += [
        [f"--compress-mode={mode}"] for mode in ("none", "speed", "size") if version != "12.4"
    ]
    for flags in modes:
        path = compile_cuda(
            world, "k.o", "-c", *gencode("sm_90a", "compute_80"), *flags, version=version
        )
        assert (
            set(holds(world, path)) == listed_by_cuobjdump(world, path) == {"sm_90a", "compute_80"}
        ), flags


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.slow
def test_code_without_kernels_counts_neither_way(world, version):
    program = compile_cuda(
        world, "main.o", "-c", *gencode("sm_90"), source=PROGRAM, version=version
    )
    for flags in ([], ["-Xfatbin=-compress-all", "-G"]):
        empty = compile_cuda(
            world,
            "empty.o",
            "-c",
            *gencode("sm_75", "compute_75"),
            *flags,
            source="int host() { return 1; }",
            version=version,
        )
        assert verdict(world, empty, "A100") == "no-gpu-code"
        least = compile_cuda(
            world,
            "least.o",
            "-c",
            *gencode("sm_75"),
            *flags,
            source="__global__ void k() {}",
            version=version,
        )
        assert verdict(world, least, "A100") == "fails"
    world.run(
        tools.nvcc(version), program, "-o", "app"
    ).succeeded()  # Adds a container at the default.
    world.run("strip", "-s", "app").succeeded()
    assert len(listed_by_cuobjdump(world, "app")) == 2 and holds(world, "app") == ["sm_90"]
    assert (verdict(world, "app", "H100"), verdict(world, "app", "T4")) == ("runs", "fails")


@pytest.mark.parametrize(
    ("version", "flags"),
    [("12.9", []), ("12.4", ["-Xfatbin=-compress-all"]), ("13.0", ["-rdc=true"])],
)
def test_a_device_variable_is_content(world, version, flags):
    path = compile_cuda(
        world,
        "v.o",
        "-c",
        *gencode("sm_80"),
        *flags,
        source="__constant__ int c = 1;",
        version=version,
    )
    assert verdict(world, path, "H100") == "fails"


@pytest.mark.parametrize(
    ("section", "flags"),
    [(".nv_fatbin", []), (".nv_fatbin", ["-rdc=true"]), ("__nv_relfatbin", ["-rdc=true"])],
)
def test_a_section_of_zeros_is_damage(world, section, flags):
    content = compile_cuda(world, "app", "-arch=sm_80", *flags, source=PROGRAM).read_bytes()
    world.run("objcopy", "-O", "binary", "-j", section, "app", "section").succeeded()
    code = (world.folder / "section").read_bytes()
    world.write("app", content.replace(code, bytes(len(code))))
    assert world.gpuprobe("check", "--json", "app", "--targets", "A100").codes == ["file-damaged"]


@pytest.mark.slow
def test_objects_of_two_toolkits(world):
    for version in ("12.9", "13.0"):
        compile_cuda(world, f"{version}.o", "-c", *gencode("sm_120"), version=version)
    world.run("ar", "rc", "both.a", "12.9.o", "13.0.o").succeeded()
    packed = compile_cuda(
        world, "packed.o", "-c", "--compress-mode=size", *gencode("sm_120"), version="13.0"
    )
    world.gpus(120, driver=550)
    assert (verdict(world, "both.a"), verdict(world, packed)) == ("partial", "fails")


def test_code_that_cannot_be_judged_is_not_absent(world):
    compile_cuda(world, "k.cubin", "-cubin", *gencode("sm_80"))
    world.run("gcc", "-c", world.write("data.s", '.data\n.incbin "k.cubin"\n')).succeeded()
    assert [verdict(world, "data.o", gpu) for gpu in ("A100", "H100")] == ["runs", "unknown"]
    compile_cuda(world, "l.cubin", "-cubin", *gencode("sm_90"))
    both = world.write("both.s", '.data\n.incbin "k.cubin"\n.balign 8\n.incbin "l.cubin"\n')
    world.run("gcc", "-c", both).succeeded()
    run = world.gpuprobe("check", "both.o", "--targets", "H100")
    assert run.status == 3 and "Run it on that GPU" in run.err and "Rebuild" not in run.err
    assert (
        verdict(world, compile_cuda(world, "lto.o", "-c", "-Xcompiler=-flto"), "H100") == "unknown"
    )


@pytest.mark.parametrize("version", ["12.4", "13.0"])
@pytest.mark.parametrize("kind", ["fatbin", "cubin", "ptx"])
def test_bare_images(world, kind, version):
    image = "compute_90a" if kind == "ptx" else "sm_90a"
    assert holds(world, compile_cuda(world, "k", f"-{kind}", *gencode(image), version=version)) == [
        image
    ]


@pytest.mark.parametrize("flags", ["rcs", "rcsT"])
def test_one_stale_member_makes_an_archive_partial(world, built, flags):
    shutil.copy(built / "sm_80.o", world.folder / "a stale object with a long name.o")
    world.run(
        "ar", flags, "lib.a", built / "sm_90.o", "a stale object with a long name.o"
    ).succeeded()
    assert verdict(world, "lib.a", "H100") == "partial"
    assert world.gpuprobe("check", "lib.a", "--targets", "H100", "--allow-partial").status == 0
    if "T" in flags:
        (world.folder / "a stale object with a long name.o").unlink()
        assert verdict(world, "lib.a", "H100") == "unknown"


@pytest.mark.parametrize("compiler", ["gcc", "x86_64-w64-mingw32-gcc", "aarch64-linux-gnu-gcc"])
@pytest.mark.parametrize("section", [".nv_fatbin", ".rodata"])
def test_other_sections_formats_and_processors(world, compiler, section):
    compile_cuda(world, "k.fatbin", "-fatbin", *gencode("sm_80"))
    source = world.write(
        "data.s",
        f'.section {section},"{"dr" if "mingw" in compiler else "a"}"\n.incbin "k.fatbin"\n',
    )
    world.run(tools.program(compiler), "-c", source, "-o", "data.o").succeeded()
    world.run(
        tools.program(compiler),
        world.write("m.c", "int main(void) { return 0; }"),
        "data.o",
        "-o",
        "app.exe",
    ).succeeded()
    for path in ("data.o", "app.exe"):
        assert [verdict(world, path, gpu) for gpu in ("A100", "H100")] == ["runs", "fails"]


@pytest.mark.parametrize(
    "name", ["libcurand.so.10", "libcublas.so.13", "libcudnn_ops.so.9", "libnccl.so.2"]
)
def test_the_toolkits_libraries_agree_with_cuobjdump(world, name):
    path = tools.toolkit_file(f"lib/{name}")
    assert {image.removesuffix("f") for image in holds(world, path)} == listed_by_cuobjdump(
        world, path
    )


def test_cufft_keeps_its_kernels_elsewhere(world):
    assert verdict(world, tools.toolkit_file("lib/libcufft.so.12"), "H100") == "runs"


def test_old_cubins_have_no_suffix(world):
    path = compile_cuda(world, "k.cubin", "-cubin", *gencode("sm_60"), version="12.4")
    content = bytearray(path.read_bytes())
    content[49] |= 0x08  # As in CUPTI's own.
    assert holds(world, world.write("k.cubin", bytes(content))) == ["sm_60"]


def test_a_script_that_quotes_ptx_is_no_ptx(world):
    ptx = compile_cuda(world, "k.ptx", "-ptx", *gencode("compute_80")).read_text()
    world.write("env/script.py", f"PTX = '''\n{ptx}'''\n")
    world.write("env/k.ptx", f"/* A licence. */\n{ptx}")
    files = world.gpuprobe("check", "--json", "env").json["files"]
    assert [file["path"] for file in files] == ["env/k.ptx"]


def test_dependencies(world, built):
    world.library(
        "deep/libdeep.so.1",
        "",
        built / "sm_80.o",
        tools.toolkit_file("lib/libcudart_static.a"),
        "-lstdc++",
    )
    world.library(
        "lib/libnear.so.1",
        "",
        "-Wl,--no-as-needed",
        "deep/libdeep.so.1",
        "-Wl,-rpath,$ORIGIN/../deep",
    )
    world.run(
        "gcc",
        world.write("m.c", "int main(void) { return 0; }"),
        "-Wl,--no-as-needed,--unresolved-symbols=ignore-all,-rpath,$ORIGIN/lib",
        "lib/libnear.so.1",
        "-o",
        "app",
    ).succeeded()
    assert [verdict(world, "app", gpu) for gpu in ("A100", "H100")] == ["runs", "fails"]
    assert f"{world.folder}/deep/libdeep.so.1" in world.gpuprobe("check", "--deps", "app").out
    content = (world.folder / "app").read_bytes()
    without_sections = world.write("stripped", content[:40] + bytes(8) + content[48:])
    assert verdict(world, without_sections, "H100", "--deps") == "fails"
    shutil.rmtree(world.folder / "deep")
    assert verdict(world, "app", "A100") == "unknown"


def test_folders_with_loops_pipes_and_strangers(world, built):
    folder = world.write("env/notes.txt", "hello").parent
    shutil.copy(built / "sm_80.o", folder)
    shutil.copy(built / "sm_90.o", world.folder)
    shutil.copy("/bin/true", folder)
    for name, target in (
        ("loop", "."),
        ("up", ".."),
        ("top", "/"),
        ("self", "self"),
        ("again.o", "sm_80.o"),
    ):
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe")
    report = world.gpuprobe("check", "--json", "env", "--targets", "A100").succeeded().json
    (folder / "top").unlink()  # Whatever follows links in the temporary folder would read the disk.
    assert (len(report["files"]), report["files_without_gpu_code"]) == (1, 1)
    for name in ("notes.txt", "pipe", "self", "absent"):
        run = world.gpuprobe("check", f"env/{name}", "--targets", "A100")
        assert run.status == 2 and name in run.err


def test_an_environment_made_of_links(world, built):
    shutil.copy(built / "sm_80.o", world.write("store/package/notes.txt", "hello").parent)
    (world.write("view/notes.txt", "hello").parent / "lib").symlink_to("../store/package")
    assert [verdict(world, "view", gpu) for gpu in ("A100", "H100")] == ["runs", "fails"]


def test_damage_is_never_a_yes(world, built):
    whole = (built / "sm_80.o").read_bytes()
    start = whole.index(b"\x50\xed\x55\xba")
    broken = [whole[:size] for size in (5, 70, start + 40, len(whole) - 1)]
    broken += [whole[:at] + b"\xff" * 4 + whole[at + 4 :] for at in (start, start + 8, start + 20)]
    for content in broken:
        assert verdict(world, world.write("broken.o", content), "A100") == "unknown"


def test_a_huge_file_ends_too(world, inflate):
    path = world.write(
        "huge.fatbin", b"\x50\xed\x55\xba\x01\x00\x10\x00" + (1 << 39).to_bytes(8, "little")
    )
    inflate(path, 1 << 40)
    assert verdict(world, path, "A100") == "unknown"


def test_hip(world):
    source = world.write("k.hip", "#include <hip/hip_runtime.h>\n" + PROGRAM)
    hipcc = [tools.program("hipcc"), "--offload-arch=gfx90a", "--offload-arch=gfx1030", source]
    world.run(*hipcc, "-o", "app").succeeded()
    assert holds(world, "app") == ["gfx90a", "gfx1030"]
    assert [verdict(world, "app", gpu) for gpu in ("MI250X", "RX 7900 XTX", "H100")] == [
        "runs",
        "fails",
        "fails",
    ]
    assert verdict(world.amd_gpus(100301), "app") == "fails"
    assert verdict(world, "app", HSA_OVERRIDE_GFX_VERSION="10.3.0") == "runs"
    content = (world.folder / "app").read_bytes()
    assert (
        verdict(
            world,
            world.write("packed", content.replace(b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB".ljust(24))),
            "MI250X",
        )
        == "unknown"
    )
    code_object = content[content.index(b"\x7fELF", content.index(b"__CLANG_OFFLOAD_BUNDLE__")) :]
    assert holds(world, world.write("k.hsaco", code_object)) == ["gfx1030"]


def table_of(mebibytes):
    table = f"__device__ int table[{mebibytes} << 18] = {{1}};\n"
    return table + "__global__ void set(int i) { table[i] = i; }"


@pytest.mark.slow
def test_a_large_compressed_cubin_tells_its_toolkit_when_nothing_else_does(world):
    flags = ["-fatbin", "-Xfatbin=-compress-all", *gencode("sm_120")]
    path = compile_cuda(world, "large", *flags, source=table_of(5), version="13.0")
    assert verdict(world, path, "RTX 5090", "--driver", "570") == "fails"
    assert verdict(world, path, "RTX 5090", "--driver", "580") == "runs"
    content = bytearray(path.read_bytes())
    struct.pack_into("<Q", content, 16 + 0x38, 1 << 31)
    assert verdict(world, world.write("huge", bytes(content)), "RTX 5090") == "unknown"


@pytest.mark.parametrize(("version", "expected"), [("13.0", "fails"), ("13.5", "unknown")])
@pytest.mark.slow
def test_compressed_ampere_code_on_orin_is_judged_by_its_toolkit(world, version, expected):
    flags = ["-c", "-Xcompiler=-fPIC", "-Xfatbin=-compress-all", *gencode("sm_80")]
    large = compile_cuda(world, "large.o", *flags, source=table_of(5), version=version)
    small = compile_cuda(world, "small.o", *flags, version=version)
    assert verdict(world, large, "8.7") == expected
    world.run("c++", "-shared", large, small, "-o", "both.so").succeeded()
    assert verdict(world, world.folder / "both.so", "8.7") == expected
    world.run("ar", "rc", "both.a", large, small).succeeded()
    assert verdict(world, world.folder / "both.a", "8.7") == expected
