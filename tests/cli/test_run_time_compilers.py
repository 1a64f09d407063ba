"""Packages that compile kernels at run time, with the real compilers of several toolkits."""

import re

import pytest

from support import tools
from support.wheels import Environment

TWO_COMPILERS = "\ndef get_ptxas(arch):\n    return second if arch >= 100 else first\n"


def link(env, name, target):
    path = env.site / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)
    return path


def ptxas(release):
    return tools.nvcc(release).with_name("ptxas")


def install_triton(env, first, second=None):
    folder = "triton/backends/nvidia"
    files = [link(env, f"{folder}/bin/ptxas", ptxas(first))]
    if second:
        files.append(link(env, f"{folder}/bin/ptxas-blackwell", ptxas(second)))
    env.text(f"{folder}/compiler.py", TWO_COMPILERS if second else "")
    env.install("triton", "3.6.0", *files, env.site / f"{folder}/compiler.py")


def install_nvrtc(env, release, runpath="$ORIGIN"):
    major, minor, _ = release.split(".")
    nvrtc = env.library(f"nvidia/rtc/libnvrtc.so.{major}", "", f"-Wl,-rpath,{runpath}")
    builtins = env.library(f"nvidia/rtc/libnvrtc-builtins.so.{major}.{minor}")
    env.install("nvidia-cuda-nvrtc", release, nvrtc, builtins)
    return nvrtc


@pytest.fixture
def env(world):
    return Environment(world.gpus(80))


def verdicts(world, path, targets, *more):
    report = world.gpuprobe("check", "--json", path, "--targets", ";".join(targets), *more).json
    return [target["verdict"] for target in report["targets"]]


@pytest.mark.parametrize("release", ["12.4", "12.9", "13.0", "13.5"])
def test_the_verdict_is_what_ptxas_itself_says(world, env, release):
    install_triton(env, release)
    gpus = "7.0 7.5 8.0 8.6 8.9 9.0 10.0 10.3 10.7 11.0 12.0 12.1".split()
    known = re.findall(r"'sm_(\d+)'", world.run(ptxas(release), "--help").out)
    expected = ["runs" if gpu.replace(".", "") in known else "fails" for gpu in gpus]
    assert verdicts(world, env.prefix, gpus) == expected


def test_torch_works_in_part_without_its_compilers_also_before_it_is_installed(world, env):
    install_triton(env, "12.4")
    install_nvrtc(env, "12.8.93")
    core = env.library("torch/libtorch_cuda.so", kernels=["sm_80 sm_100"], toolkit="12.9")
    env.install("torch", "2.9.1", core, requires=["triton", "nvidia-cuda-nvrtc"])
    for name in ("torch", "triton", "nvidia-cuda-nvrtc"):
        env.wheel(name)
    for place in (env.prefix, "dist"):
        run = world.gpuprobe("check", place, "--targets", "A100;B200;B300")
        assert (
            run.status == 3
            and run.out.replace("\n", " ").split("A100: ")[1].split()
            == (
                "yes B200: partly: torch.compile needs a newer ptxas B300: partly: torch's jiterator "
                "needs a newer NVRTC, and torch.compile needs a newer ptxas"
            ).split()
        )


def test_the_variable_that_this_release_reads(world, env):
    install_triton(env, "12.4", "12.4")
    doctor = ("doctor", "--env", env.prefix)
    run = world.gpus(100).gpuprobe(*doctor, TRITON_PTXAS_PATH=ptxas("12.9"))
    assert run.status == 1 and "TRITON_PTXAS_BLACKWELL_PATH to the ptxas of CUDA 12.8" in run.text
    assert world.gpuprobe(*doctor, TRITON_PTXAS_BLACKWELL_PATH="/nowhere").status == 1
    world.env["TRITON_PTXAS_BLACKWELL_PATH"] = str(ptxas("12.9"))
    world.gpuprobe(*doctor).succeeded()
    assert verdicts(world, env.prefix, ["B200"]) == ["fails"]  # The variable is this machine's.


def test_a_driver_that_cannot_load_the_output(world, env):
    install_triton(env, "12.9", "13.0")
    assert verdicts(world, env.prefix, ["A100", "B200"], "--driver", "570") == ["runs", "fails"]


def test_tritons_helpers(world):
    env = Environment(world.gpus(80), real=True)
    install_triton(env, "12.9")
    world.gpuprobe("doctor", VIRTUAL_ENV=env.prefix).succeeded()
    for variables in ({"PATH": "/nowhere"}, {"CC": "no-such-cc"}):
        run = world.gpuprobe("doctor", "--env", env.prefix, **variables)
        assert run.status == 1 and "Triton needs a C compiler" in run.text
    world.gpuprobe("doctor", "--env", env.prefix, CC="gcc -O1").succeeded()
    env.python.unlink()
    env.python.symlink_to(world.script(f"bare/bin/{env.site.parent.name}", ""))
    assert "Triton needs Python.h" in world.gpuprobe("doctor", "--env", env.prefix).text


@pytest.mark.parametrize(
    ("package", "nvrtc", "driver", "expected"),
    [
        ("cupy-cuda12x", "12.8.93", "580", ["runs", "fails", "runs"]),
        ("cupy-cuda12x", "12.4.127", "580", ["runs", "fails", "fails"]),
        ("numba-cuda", "12.8.93", "580", ["runs", "runs", "runs"]),
        ("openmm-cuda-12", "12.8.93", "580", ["runs", "runs", "runs"]),
        ("openmm-cuda-12", "12.9.86", "535", ["fails", "fails", "fails"]),
        ("unheard-of", "12.8.93", "580", ["runs", "unknown", "unknown"]),
    ],
)
def test_each_user_of_nvrtc_names_its_own_target(world, env, package, nvrtc, driver, expected):
    kernels = ["sm_80 compute_80"] if "cupy" in package else []
    core = env.library(
        "user/core.so", "", install_nvrtc(env, nvrtc), kernels=kernels, toolkit="12.4"
    )
    module = env.library("user/nvrtc.cpython-312-x86_64-linux-gnu.so")
    env.install(package, "14.0", core, module, requires=["nvidia-cuda-nvrtc"])
    found = verdicts(world, env.prefix, ["A100", "B300", "12.1"], "--driver", driver)
    assert [verdict.replace("jit", "runs") for verdict in found] == expected


def test_nvrtc_and_its_builtins_have_to_be_found(world, env):
    nvrtc = install_nvrtc(env, "12.8.93", runpath="/nowhere")
    env.install("sim", "1.0", env.library("sim/core.so", "", nvrtc), requires=["nvidia-cuda-nvrtc"])
    doctor = ("doctor", "--env", env.prefix)
    assert f"Put {nvrtc.parent} on LD_LIBRARY_PATH" in world.gpuprobe(*doctor).text
    install_nvrtc(env, "12.8.93")
    world.gpuprobe(*doctor).succeeded()
    env.remove("nvidia-cuda-nvrtc")
    assert world.gpuprobe(*doctor, "--json").codes == ["library-not-found"]


def test_a_wheel_that_links_nvrtc_needs_its_driver(world, env):
    env.install("sim", "1.0", env.library("sim/core.so", "", install_nvrtc(env, "13.0.88")))
    assert verdicts(world, env.wheel("sim"), ["A100"], "--driver", "535") == ["fails"]


def test_flashinfer_takes_the_machines_nvcc(world, env):
    env.install("flashinfer-python", "0.7", env.text("flashinfer/__init__.py", ""))
    doctor = ("doctor", "flashinfer", "--env", env.prefix)
    world.gpus(120).gpuprobe(*doctor).succeeded()
    old = tools.nvcc("12.4").parents[1]
    assert "Set CUDA_HOME to CUDA 12.8" in world.gpuprobe(*doctor, CUDA_HOME=old).text
    world.gpuprobe(*doctor, CUDA_HOME=old, FLASHINFER_NVCC=tools.nvcc("12.9")).succeeded()
    assert "FlashInfer needs nvcc" in world.gpuprobe(*doctor, PATH="/usr/bin:/bin").text


def test_jax_needs_ptxas_and_libdevice(world, env):
    world.gpus(120, load=["cuda", "nvml", tools.toolkit_file("lib/libcublas.so.13").parent])
    env.install("jax", "0.8", env.library("jax/plugin.so", kernels=["sm_120"]))
    doctor = ("doctor", "--env", env.prefix)
    world.gpuprobe(*doctor).succeeded()
    env.install("nvidia-cuda-nvcc", "12.4", link(env, "nvidia/nvcc/bin/ptxas", ptxas("12.4")))
    assert "cannot tell, JAX may need a newer ptxas" in world.gpuprobe(*doctor).text
    env.remove("nvidia-cuda-nvcc")
    assert "it needs libdevice" in world.gpuprobe(*doctor, PATH="/usr/bin:/bin").text


def test_numba_alone_is_judged_only_by_name(world, env):
    env.install("numba", "0.58", env.text("numba/__init__.py", ""))
    assert world.gpuprobe("doctor", "--json", "--env", env.prefix).codes == ["no-framework"]
    doctor = ("doctor", "numba", "--json", "--env", env.prefix)
    world.gpus(80, driver=550)
    assert world.gpuprobe(*doctor).codes == ["compiler-missing"]
    assert world.gpuprobe(*doctor, CUDA_HOME=tools.nvcc("12.9").parents[1]).codes == ["ptx-too-new"]
    world.gpuprobe(*doctor, CUDA_HOME=tools.nvcc("12.4").parents[1]).succeeded()
