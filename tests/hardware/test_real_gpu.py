"""What only a real GPU can show. Needs nvidia-smi, nvcc and pytest, and no network."""

import json
import shutil
import subprocess

import pytest

from hardware.recording import build_oracle
from support import tools
from support.project import shown

pytestmark = pytest.mark.hardware
TORCH = """
import json, torch
gpus = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
facts = [[g.name, f"GPU-{g.uuid}", f"{g.major}.{g.minor}", g.total_memory] for g in gpus]
print(json.dumps([facts, torch.__path__[0], torch.ones(3, device="cuda").sum().item()]))
"""
FORKS = """
#include <sys/wait.h>
#include <unistd.h>
__global__ void nothing() {}
int main() {
  int status = 1;
  if (fork() == 0) {
    nothing<<<1, 1>>>();
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
  }
  wait(&status);
  return status != 0;
}
"""


@pytest.fixture
def world(world):
    return world.real()


@pytest.fixture
def example(project):
    shutil.copytree(tools.SOURCE / "examples/minimal", project.source)
    project.generator = "Unix Makefiles"
    return project


def test_pytorch_agrees(world):
    python = tools.program("python3")
    if world.run(python, "-c", "import torch").status:
        pytest.skip("there is no PyTorch")
    run = world.gpuprobe("run", "--require-gpu", "--", python, "-c", TORCH).succeeded()
    theirs, folder, result = run.json
    keys = ("name", "uuid", "compute_capability", "memory_total")
    devices = world.gpuprobe("--json").json["devices"]
    assert [
        [gpu[key] for key in keys] for gpu in devices if gpu["cuda_index"] is not None
    ] == theirs
    verdict = world.gpuprobe("check", "--json", f"{folder}/lib/libtorch_cuda.so").json["verdict"]
    assert result == 3 and verdict in ("runs", "jit", "partial")


def test_the_kernel_runs_and_run_sees_it(world):
    run = world.gpuprobe("run", "--json", "--interval", "0.01", "--", tools.GPUPROBE, "test")
    assert "passed" in run.succeeded().out and json.loads(run.err)["used_gpu"]
    assert world.gpuprobe("run", "--require-gpu", "--", "sleep", "0.2").status == 1


def test_processes_agree_with_nvidia_smi(world):
    fields = "--query-compute-apps=gpu_name,gpu_bus_id,gpu_serial,gpu_uuid,pid,name,used_memory"
    with world.start(build_oracle(world, "-arch=native"), "hold", stdin=subprocess.PIPE) as holder:
        holder.stdout.readline()
        theirs = world.run("nvidia-smi", fields, "--format=csv").out
        assert world.gpuprobe(fields, "--format=csv").out == theirs
        assert str(holder.pid) in theirs and str(holder.pid) in world.gpuprobe("ps").out


def test_each_source_gives_the_same_list(world, example):
    lists = set()
    for source, hidden in (
        ("the CUDA driver", []),
        ("NVML", ["libcuda.so.1"]),
        ("the PCI bus", ["libcuda.so.1", "libnvidia-ml.so.1"]),
    ):
        example.write("project(app NONE)\nfind_package(GpuProbe REQUIRED)")
        run = example.configure(env=world.hiding(*hidden))
        assert f"detected through {source}" in run.out
        lists.add(shown(run))
    assert len(lists) == 1


def test_doctor_knows_the_stub(world):
    assert world.gpuprobe("doctor").status == 0
    root = world.gpuprobe("--json").json["toolkit"]["root"]
    (world.folder / "libcuda.so.1").symlink_to(tools.need(f"{root}/lib64/stubs/libcuda.so"))
    run = world.gpuprobe("doctor", "--json", LD_LIBRARY_PATH=world.folder)
    assert (run.status, run.codes[0]) == (1, "stub-driver")


def test_an_example_from_configure_to_result(example):
    assert "the trial kernel ran" in example.configure(GPUPROBE_RUN_KERNEL="ON").succeeded().out
    example.build().succeeded()
    assert example.start().succeeded().out.endswith("The GPU says 42\n")


def test_a_build_for_another_gpu_stops_where_it_would_fail(world, example):
    other = "80-real" if world.gpuprobe("arch").out.startswith("7") else "75-real"
    example.make(CMAKE_CUDA_ARCHITECTURES=other)
    run = example.start()
    assert (run.status, run.out) == (1, "") and "[no-kernel-image]" in run.err
    assert "no kernel image is available" in example.start(GPUPROBE_STARTUP="off").err


def test_separable_ptx_passes_the_startup_check_and_runs(example):
    example.make(CMAKE_CUDA_ARCHITECTURES="75-virtual", CMAKE_CUDA_SEPARABLE_COMPILATION="ON")
    run = example.start().succeeded()
    assert run.out.endswith("The GPU says 42\n") and run.err == ""


def test_a_fork_after_the_startup_check_can_use_cuda(example):
    example.file("main.cu", FORKS)
    example.make()
    assert example.start().status == 0


def test_each_kernel_group_that_runs_here_gives_the_sum(world, project):
    shutil.copytree(tools.SOURCE / "examples/kernel-groups", project.source)
    project.generator = "Unix Makefiles"
    gpu = world.gpuprobe("--json").json["devices"][0]["compute_capability"]
    best = {"8.0": "Ampere", "8.6": "Ampere", "8.9": "Ampere", "9.0": "Hopper"}.get(gpu, "generic")
    project.make(GPUPROBE_TARGETS="native;A100;H100")
    assert project.start().succeeded().out == f"The {best} kernel says 3584\n"
    if gpu == "9.0":  # Through its PTX, Ampere's kernel can be tried here too.
        text = (project.source / "CMakeLists.txt").read_text()
        changed = text.replace("FOR 8.0", "FOR 8.0+PTX").replace("wgmma", "tcgen05")
        project.file("CMakeLists.txt", changed)
        project.make()
        assert project.start().succeeded().out == "The Ampere kernel says 3584\n"
