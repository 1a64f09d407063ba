"""Whose gaps are meant, what counts as read, and how gpuprobe check answers."""

import os
import re
import shutil
import struct
import subprocess
import zlib

import pytest

from support import tools
from support.binaries import compile_cuda, gencode, holds, verdict
from support.project import KERNEL, PROGRAM
from support.wheels import Environment

TRUNK_AND_HOPPER = ["sm_75 sm_80 sm_90", "sm_90"]


def test_a_gap_is_meant_in_a_library_and_stale_in_ones_own_build(world):
    files = Environment(world)
    own, nvidias = (
        files.library(name, kernels=TRUNK_AND_HOPPER) for name in ("libmine.so", "libcublas.so.13")
    )
    suffixed = files.library("libsuffixed.so", kernels=["sm_75 sm_80 sm_90", "sm_90a"])
    assert [verdict(world, path, "A100") for path in (own, nvidias, suffixed)] == [
        "partial",
        "runs",
        "runs",
    ]
    run = world.gpuprobe("check", nvidias, "--targets", "V100")
    assert run.status == 1 and "Rebuild" not in run.err
    files.install("mine", "1.0", own)
    assert verdict(world, own, "A100") == "runs"
    files.text("mine-1.0.dist-info/direct_url.json", '{"dir_info": {"editable": true}}')
    assert verdict(world, own, "A100") == "partial"


@pytest.mark.parametrize(
    "name", ["libcublas.so.13", "libcublasLt.so.13", "libcurand.so.10", "libcudnn_ops.so.9"]
)
def test_nvidias_libraries_run_or_fail(world, name):
    report = world.gpuprobe(
        "check", "--json", tools.toolkit_file(f"lib/{name}"), "--targets", "V100;T4;A100;H100"
    ).json
    assert [gpu["verdict"] for gpu in report["targets"]] == ["fails", "runs", "runs", "runs"]
    assert verdict(world, tools.toolkit_file(f"lib/{name}"), "H100", "--driver", "535") == "fails"


def test_a_librarys_cuda_major_counts_though_its_ptx_is_older(world):
    library = tools.toolkit_file("lib/libcufft.so.12")
    found = [verdict(world, library, "H100", "--driver", driver) for driver in ("570", "580")]
    assert found == ["fails", "runs"]


def test_the_linker_library_that_a_file_needs_tells_its_cuda_major(world):
    files = Environment(world)
    linker = files.library("libnvJitLink.so.13")
    path = files.library("libk.so", "", linker, kernels=["sm_80"], toolkit="12.9")
    found = [verdict(world, path, "A100", "--driver", driver) for driver in ("575", "580")]
    assert found == ["fails", "runs"]


def test_embedded_code_counts_for_ptx_and_never_for_a_pass(world):
    compile_cuda(world, "k.fatbin", "-fatbin", *gencode("sm_70", "compute_70"))
    data = world.write("data.s", '.section .rodata\n.incbin "k.fatbin"\n')
    path = Environment(world).library(
        "libk.so", "", data, "-Wl,-z,noexecstack", kernels=["sm_90"], toolkit="12.9"
    )
    assert [verdict(world, path, gpu) for gpu in ("V100", "H100")] == ["fails", "jit"]
    assert world.gpuprobe(
        "check", "--json", path, "--targets", "H100", "--driver", "535"
    ).codes == ["ptx-too-new"]


def test_tile_ir(world):
    source = "#include <cuda_tile.h>\n__tile_global__ void k(float* x) { *x = 1; }\n"
    path = compile_cuda(
        world,
        "k.o",
        "-c",
        "--enable-tile",
        "-std=c++20",
        "-arch=sm_80",
        source=source,
        version="13.5",
    )
    assert "tile_80" in holds(world, path) and verdict(world, path, "H100") == "jit"


@pytest.mark.parametrize(("version", "method"), [(1, "zlib"), (2, "zstd"), (3, "zstd")])
def test_compressed_hip_bundles(world, version, method):
    source = world.write("k.hip", "#include <hip/hip_runtime.h>\n" + PROGRAM)
    world.run(
        tools.program("hipcc"), "--genco", "--offload-arch=gfx90a", source, "-o", "plain"
    ).succeeded()
    plain = (world.folder / "plain").read_bytes()
    packed = (
        zlib.compress(plain)
        if method == "zlib"
        else subprocess.check_output([tools.program("zstd")], input=plain)
    )
    sizes = {
        1: struct.pack("<I", len(plain)),
        2: struct.pack("<II", len(packed) + 24, len(plain)),
        3: struct.pack("<QQ", len(packed) + 32, len(plain)),
    }
    path = world.write(
        "k",
        b"CCOB"
        + struct.pack("<HH", version, method == "zstd")
        + sizes[version]
        + bytes(8)
        + packed,
    )
    assert [verdict(world, path, gpu) for gpu in ("MI250X", "MI300X")] == ["runs", "fails"]


def test_a_split_rocm_package_is_unknown(world):
    source = world.write(
        "s.s", '.section .hip_fatbin,"a"\n.zero 64\n.section .rocm_kpack_ref,"a"\n.asciz "blas"\n'
    )
    world.run("gcc", "-c", source).succeeded()
    assert verdict(world, "s.o", "MI250X") == "unknown"


def test_nothing_read_is_no_yes(world):
    whole = Environment(world).library("libk.so", kernels=["sm_90"]).read_bytes()
    world.write("tail/libk.so", whole[:-4096] + bytes(4096))
    world.write("blank/libk.so", bytes(len(whole)))
    world.write("blank/true", open("/bin/true", "rb").read())
    world.write("notes/notes.txt", "hello")
    for folder in ("tail", "blank", "notes"):
        assert verdict(world, folder, "H100") == verdict(world, folder) == "unknown"


def test_a_closed_pipe_is_no_yes(world):
    reader, writer = os.pipe()
    os.close(reader)
    for restore_signals in (True, False):
        assert (
            world.run(
                tools.GPUPROBE, "check", "/bin/true", stdout=writer, restore_signals=restore_signals
            ).status
            != 0
        )
    os.close(writer)


def test_many_files_and_gpus_fit_a_screen(world):
    library = Environment(world).library("libk.so", kernels=["sm_80"]).read_bytes()
    for number in range(40):
        world.write(f"a folder with a rather long name/and another one/lib{number}.so", library)
    run = world.gpuprobe(
        "check", "a folder with a rather long name", "--targets", "portable", COLUMNS="80"
    )
    lines = (run.out + run.err).splitlines()
    assert run.status == 1 and len(lines) < 24 and max(map(len, lines)) <= 80
    assert (
        run.err.count("error [") == 1
        and "and 39 more" in run.out
        and "8.0, 8.6, 8.9: yes" in run.out
    )


def test_suffixed_code_does_not_narrow_what_a_file_is_said_to_serve(world):
    path = Environment(world).library("libsuffixed.so", kernels=["sm_80 sm_90", "sm_90a"])
    run = world.gpuprobe("check", "--json", path, "--targets", "T4")
    assert run.json["targets"][0]["reason"].endswith("needs 8.0 or newer")
    assert {"Ampere", "Ada", "Hopper"} <= set(run.json["files"][0]["serves"])


def test_cmakes_own_files_in_a_build_folder_are_read_only_when_named(world):
    files = Environment(world)
    (world.folder / "b/CMakeFiles").mkdir(parents=True)
    for name, place, code in (("libapp.so", "b", "sm_90"), ("libid.so", "b/CMakeFiles", "sm_75")):
        shutil.copy(files.library(name, kernels=[code]), world.folder / place)
    assert [verdict(world, path, "H100") for path in ("b", "b/CMakeFiles")] == ["runs", "fails"]


@pytest.mark.parametrize("targets", [[], ["--targets", "A100;H100"]])
@pytest.mark.parametrize(("driver", "status"), [("535", 1), ("580.40", 1), ("580.65.06", 0)])
def test_host_code_needs_the_driver_of_the_cuda_that_it_links(world, targets, driver, status):
    files = Environment(world)
    host = files.library("libhost.so", "", files.library("libcudart.so.13"))
    run = world.gpuprobe("check", "--json", host, *targets, "--driver", driver)
    assert (run.status, run.codes) == (status, ["driver-too-old"] * status)


@pytest.mark.parametrize(("gpu", "driver"), [("B200", "550.54.15"), ("A100", "525.53")])
def test_a_recorded_driver_counts_as_a_supposed_one_does(world, gpu, driver):
    path = Environment(world).library("libk.so", kernels=["sm_80 compute_80"], toolkit="12.4")
    profile = world.write("node.csv", f"name, driver_version\nNVIDIA {gpu}, {driver}\n")
    assert verdict(world, path, profile) == verdict(world, path, gpu, "--driver", driver) == "fails"


@pytest.mark.parametrize(
    ("gpus", "driver", "code"),
    [("B200;RTX 5090", "550", "driver-too-old"), ("P100;V100", "590", "driver-dropped-gpu")],
)
def test_a_supposed_driver_has_to_support_the_gpu(world, gpus, driver, code):
    files = Environment(world)
    path = files.library("libk.so", kernels=["sm_60 sm_70 sm_80 compute_80"], toolkit="12.4")
    assert verdict(world, path, gpus, "--driver", "580") in ("runs", "jit")
    run = world.gpuprobe("check", "--json", path, "--targets", f"A100;{gpus}", "--driver", driver)
    assert run.status == 1
    for level in (run.json, run.json["files"][0]):
        assert [gpu["verdict"] for gpu in level["targets"]] == ["runs", "fails", "fails"]
    assert [finding["code"] for finding in run.json["findings"]] == [code]
    assert verdict(world, files.library("libhost.so"), gpus, "--driver", driver) == "no-gpu-code"


def test_a_supposed_driver_with_a_package_a_set_of_gpus_and_an_unknown_gpu(world):
    files = Environment(world)
    path = files.library("mine/libk.so", kernels=["sm_75 compute_75"])
    wheel = files.install("mine", "1.0", path).wheel("mine")
    run = world.gpuprobe("check", "--json", wheel, "--targets", "10.7", "--driver", "580")
    assert [package["verdict"] for package in run.json["packages"]] == ["fails"]
    assert verdict(world, path, "portable", "--driver", "580") == "jit"
    assert verdict(world, path, "sm_130", "--driver", "580") == "unknown"
    answer = world.gpuprobe("check", "--json", path, "--targets", "B200", "--driver", "535").json
    assert all("driver 580" in finding["fix"] for finding in answer["findings"])
    assert re.findall(r"driver (\d+) or newer", answer["targets"][0]["reason"]) == ["570", "580"]


@pytest.mark.parametrize("targets", [[], ["--targets", "A100"]])
def test_ones_own_file_is_advised_to_be_built_for_an_old_driver(world, targets):
    path = Environment(world).library("libk.so", kernels=["sm_80"])
    run = world.gpuprobe("check", path, *targets, "--driver", "535")
    assert run.status == 1 and "build with a CUDA 12 toolkit" in " ".join(run.err.split())


def test_one_gpus_answer_is_not_given_in_the_name_of_its_generation(world):
    path = Environment(world).library("libk.so", kernels=["sm_100"])
    answers = world.gpuprobe("check", path, "--targets", "Blackwell").out.splitlines()
    assert "Blackwell (10.0): yes" in answers and "Blackwell: yes" not in answers


def test_only_a_data_centre_gpu_is_offered_cuda_compat(world):
    path = compile_cuda(world, "k.o", "-c", "-arch=sm_80", source=KERNEL, version="13.0")
    runs = [
        world.gpuprobe("check", path, "--targets", gpu, "--driver=535")
        for gpu in ("A100", "A10", "RTX 3090")
    ]
    assert ["cuda-compat-13-0" in run.text for run in runs] == [True, True, False]
