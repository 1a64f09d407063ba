"""ROCm's compiler, libraries and code objects, and AMD's cards as a cluster hands them out."""

import pytest

from support import tools
from support.binaries import verdict

KERNEL = "kernel void k(global int* p) { *p = 1; }"
HIP_KERNEL = "#include <hip/hip_runtime.h>\n__global__ void k(int* p) { *p = 1; }"


@pytest.mark.parametrize(
    ("targets", "expected"),
    [
        ("MI250X;gfx90a:xnack+", "gfx90a"),
        ("gfx90a:xnack-;gfx90a:xnack+", "gfx90a:xnack+;gfx90a:xnack-"),
        (
            "gfx90a:sramecc+:xnack-;gfx90a:xnack+;gfx908:xnack-",
            "gfx908:xnack-;gfx90a:xnack+;gfx90a:xnack-",
        ),
    ],
)
def test_a_list_of_modes_is_one_that_clang_takes(world, targets, expected):
    assert world.gpuprobe("arch", "--format=hip", "--targets", targets).out.strip() == expected
    flags = [f"--offload-arch={name}" for name in expected.split(";")]
    hip = ["-x", "hip", "-nogpulib", "-nogpuinc", "-fsyntax-only"]
    world.run(tools.program("clang++"), *hip, *flags, "/dev/null").succeeded()


@pytest.mark.parametrize(
    ("code", "runs", "fails"),
    [
        ("gfx90a", "gfx90a", "gfx908"),
        ("gfx11-7-generic", "gfx1171", "gfx1151"),
        ("gfx13-generic", "gfx1310", "gfx1201"),
    ],
)
def test_a_code_object_of_the_newest_llvm(world, code, runs, fails):
    clang = [
        tools.need(tools.TOOLS / "clang/bin/clang"),
        "-target",
        "amdgcn-amd-amdhsa",
        "-nogpulib",
    ]
    world.run(
        *clang, f"-mcpu={code}", "-c", world.write("k.cl", KERNEL), "-o", "k.hsaco"
    ).succeeded()
    assert [verdict(world, "k.hsaco", gpu) for gpu in (runs, fails)] == ["runs", "fails"]


def test_code_that_awaits_its_link_in_llvms_offloading_section(world):
    images = [
        f"--image=file={world.write('k.bc', 'BC')},triple=amdgcn-amd-amdhsa,arch={gfx},kind=hip"
        for gfx in ("gfx90a", "gfx1030")
    ]
    world.run(tools.program("clang-offload-packager-15"), *images, "-o", "k.bin").succeeded()
    embed = ["-Xclang", "-fembed-offload-object=k.bin"]
    world.run(tools.program("clang-15"), *embed, "-c", world.write("f.c", "int f;")).succeeded()
    answers = [verdict(world, "f.o", gpu) for gpu in ("gfx90a", "gfx1030", "gfx908")]
    assert answers == ["runs", "runs", "fails"]


def test_doctor_tries_the_hip_compiler(world):
    hipcc = tools.program("hipcc")
    assert f"{hipcc} builds gfx90a" in world.amd_gpus(90010).gpuprobe("doctor").succeeded().out
    broken = world.script(
        "clang++", """echo "wrapper.h:50:10: fatal error: 'cmath' file not found"; exit 1"""
    )
    run = world.gpuprobe("doctor", HIPCXX=broken)
    assert run.status == 1 and "libstdc++-N-dev" in run.text


@pytest.mark.slow
def test_rocblas_needs_its_kernel_files_for_the_gpu(world):
    library = world.write("rocm/lib/librocblas.so", "")
    flags = [
        "-shared",
        "-fPIC",
        "-Wl,-soname,librocblas.so.4",
        "--offload-arch=gfx90a",
        "--offload-arch=gfx1030",
    ]
    world.run(
        tools.program("hipcc"), *flags, world.write("k.hip", HIP_KERNEL), "-o", library
    ).succeeded()
    world.write("rocm/lib/rocblas/library/TensileLibrary_lazy_gfx90a.dat", "")
    assert [verdict(world, library, gpu) for gpu in ("gfx90a", "gfx1030")] == ["runs", "fails"]
    run = world.amd_gpus(100300).gpuprobe("doctor", ROCM_PATH=world.folder / "rocm")
    assert run.status == 1 and "rocBLAS has no kernel files for AMD gfx1030" in run.text


def test_the_cards_of_other_jobs_do_not_lack_a_driver(world):
    world.amd_gpus(90010).pci_card(device=0x740F, vendor=0x1002, driver="amdgpu", kind=0x038000)
    assert "[no-driver]" in world.gpuprobe().text
    (world.root / "sys/class/kfd/kfd/topology/nodes/2/properties").mkdir(parents=True)
    assert "[no-driver]" not in world.gpuprobe().text
    assert "control group" in world.gpuprobe("--json").out


def test_partitions_are_not_cards(world):
    nodes = world.amd_gpus(*[90402] * 4).root / "sys/class/kfd/kfd/topology/nodes"
    for node in (2, 3):
        file = nodes / f"{node}/properties"
        place = f"location_id {(0x40 + node - 1) * 256}"
        file.write_text(file.read_text().replace(place, f"location_id {0x40 * 256 + node - 1}"))
    counts = world.gpuprobe("count", "--json").json
    assert (counts["usable"], counts["physical"]) == (4, 2)
