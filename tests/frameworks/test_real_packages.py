"""check and doctor on packages from PyPI. What is expected comes from their own metadata, imports and compilers."""

import os
import subprocess
from pathlib import Path

import pytest

from support import tools

GPUS = "6.1;7.0;7.5;8.0;9.0;12.0"
TORCH = ["torch==2.16.0"]
JAX = ["jax[cuda13]==0.10.2"]
OLD_TORCH = ["torch==2.5.1", "torchvision==0.20.1"]


def uv(*arguments):
    settings = {"UV_CACHE_DIR": str(tools.TOOLS / "uv-cache"), "UV_SYSTEM_CERTS": "1"}
    if "PIP_INDEX_URL" in os.environ:
        settings["UV_INDEX_URL"] = os.environ["PIP_INDEX_URL"]
    subprocess.run(
        [tools.need(tools.TOOLS / "venv/bin/uv"), "--quiet", *arguments],
        env={**settings, **os.environ},
        check=True,
    )


@pytest.fixture
def install(world):
    """Installs into one environment, whose files are links into uv's cache."""
    prefix = world.folder / "env"
    uv("venv", "--python", "/usr/bin/python3", prefix)
    world.system_file("/etc/ld.so.cache", Path("/etc/ld.so.cache").read_bytes())
    yield lambda *words, action="install": uv("pip", action, "--python", prefix, *words)
    subprocess.run(["rm", "-rf", prefix], check=True)


def cells(world, name):
    report = world.gpuprobe("check", "--json", "env", "--targets", GPUS).json
    (package,) = [package for package in report["packages"] if package["name"] == name]
    return "".join(
        {"runs": "y", "jit": "y", "fails": "n", "no-gpu-code": "n", "partial": "p", "unknown": "?"}[
            gpu["verdict"]
        ]
        for gpu in package["targets"]
    )


# Each goes as far towards a GPU as its framework can with a stand-in driver.
LOADS = {
    "torch": "import torch; torch.backends.cudnn.version()",
    "torchvision": "import torchvision",
    "tensorflow": "import tensorflow; assert tensorflow.config.list_physical_devices('GPU')",
    "jax": """
import ctypes, importlib, pkgutil, warnings, jax, jax_plugins
warnings.simplefilter("error", RuntimeWarning)
from jaxlib import gpu_solver
(name,) = [module.name for module in pkgutil.iter_modules(jax_plugins.__path__)]
importlib.import_module(f"jax_plugins.{name}")._load_nvidia_libraries()
assert gpu_solver.registrations()["CUDA"] and ctypes.CDLL(f"libcupti.so.{name[-2:]}")
""",
    # Its provider needs more of a driver than the stand-in has, so the rest is loaded one by one.
    "onnxruntime": """
import ctypes, re, subprocess, onnxruntime
onnxruntime.preload_dlls()
assert "CUDAExecutionProvider" in onnxruntime.get_available_providers()
provider = f"{onnxruntime.__path__[0]}/capi/libonnxruntime_providers_cuda.so"
for name in re.findall(r"\\[(libcu.*)\\]", subprocess.getoutput(f"readelf -d {provider}")):
    ctypes.CDLL(name)
""",
    "cupy": "import cupy; from cupy_backends.cuda.libs import nvrtc; assert nvrtc.getVersion()[0] == 12",
    "numba": "from numba import cuda, int32; cuda.compile_ptx(lambda x: None, (int32,), cc=(8, 0))",
}


def read(world, module):
    """What the files say, which has to agree with whether the real package loads."""
    run = world.gpuprobe("doctor", module, "--json", "--env", "env")
    real = world.run("env/bin/python", "-c", LOADS[module])
    assert (run.status == 0) == (real.status == 0), (run.json["findings"], real.err)
    return run


def cause(world, module):
    run = read(world, module)
    assert run.status == 1
    return run.codes[0], " ".join(
        f"{finding['message']} {finding['fix']}" for finding in run.json["findings"]
    )


@pytest.mark.parametrize(
    ("words", "name", "expected"),
    [
        (TORCH, "torch", "nnyyyy"),
        (OLD_TORCH, "torch", "yyyyyn"),
        (OLD_TORCH, "torchvision", "yyyyyn"),
        (["--no-deps", "bitsandbytes==0.50.2"], "bitsandbytes", "yyyyyy"),
        (["--no-deps", "vllm==0.35.0"], "vllm", "nnyyyy"),
        (["onnxruntime-gpu==1.32.0"], "onnxruntime-gpu", "nnyyyy"),
        (["tensorflow==2.22.0"], "tensorflow", "yyyyy"),
        (["--no-deps", "mxnet-cu112==1.9.1"], "mxnet-cu112", "yyyynn"),
        (["onnxruntime==1.32.0"], "onnxruntime", "nnnnnn"),
        (["--no-deps", "tensorflow-cpu==2.22.0"], "tensorflow-cpu", "nnnnnn"),
    ],
)
def test_which_gpus_a_package_serves(world, install, words, name, expected):
    install(*words)
    assert cells(world, name).startswith(expected)


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (TORCH, "driver-too-old"),
        (["onnxruntime-gpu==1.32.0"], "driver-too-old"),
        (["tensorflow==2.22.0"], "ptx-too-new"),
    ],
)
def test_driver_535_on_an_h100(world, install, words, code):
    install(*words)
    run = world.gpuprobe("check", "--json", "env", "--targets", "H100", "--driver", "535")
    assert (run.status, run.codes) == (1, [code])


@pytest.mark.parametrize(
    ("words", "module"),
    [
        (TORCH, "torch"),
        (OLD_TORCH, "torchvision"),
        (["tensorflow[and-cuda]==2.22.0"], "tensorflow"),
        (JAX, "jax"),
        (["onnxruntime-gpu[cuda,cudnn]==1.32.0"], "onnxruntime"),
        (["cupy-cuda12x[ctk]"], "cupy"),
        (["numba-cuda[cu12]"], "numba"),
    ],
)
def test_sound_environments_pass_in_silence(world, install, words, module):
    install(*words)
    report = read(world.gpus(80), module).succeeded().json
    assert report["findings"] == [] and report["frameworks"][0]["ok"]


def test_torch_beside_the_toolkit_fits_a_screen(world, install):
    install(*TORCH)
    world.gpus(80, load=["cuda", "nvml", tools.toolkit_file("lib/libcudnn.so.9").parent])
    assert read(world, "torch").succeeded().codes == []
    run = world.gpuprobe("check", "env", "--targets", "6.1;T4;A100;H100;12.0;V100", COLUMNS="80")
    assert len((run.out + run.err).splitlines()) < 50 and run.out.endswith(
        "V100: no, torch 2.16.0 needs 7.5 or newer\n"
    )


@pytest.mark.parametrize(
    ("words", "over", "module", "code", "named"),
    [
        (
            OLD_TORCH,
            "nvidia-nvjitlink-cu12==12.1.105",
            "torch",
            "undefined-symbol",
            "__nvJitLinkComplete_12_4",
        ),
        (OLD_TORCH, "nvidia-nccl-cu12==2.18.1", "torch", "undefined-symbol", "ncclCommRegister"),
        (TORCH, "nvidia-nccl-cu12==2.21.5", "torch", "package-conflict", "nvidia-nccl-cu12"),
        (TORCH, "nvidia-cudnn-cu12==9.1.0.70", "torch", "package-conflict", "nvidia-cudnn-cu12"),
        (TORCH, "torchvision==0.20.1", "torchvision", "package-conflict", "torch==2.5.1"),
        (
            ["onnxruntime-gpu[cuda,cudnn]==1.32.0"],
            "onnxruntime==1.32.0",
            "onnxruntime",
            "package-conflict",
            "/python onnxruntime &&",
        ),
        (
            ["onnxruntime-gpu==1.18.0"],
            "nvidia-cudnn-cu12==9.1.0.70",
            "onnxruntime",
            "library-not-found",
            "libcudnn.so.8",
        ),
    ],
)
def test_one_package_installed_over_a_sound_environment(
    world, install, words, over, module, code, named
):
    install(*words)
    install("--no-deps", over)
    found, text = cause(world.gpus(80), module)
    assert found == code and named in text


@pytest.mark.parametrize(("words", "status"), [(OLD_TORCH, 1), (["torch==2.6.0"], 0)])
def test_an_old_nvjitlink_on_the_library_path(world, install, words, status):
    install(*words)
    install("--target", world.folder / "env/old", "nvidia-nvjitlink-cu12==12.1.105")
    world.gpus(80, load=["cuda", "nvml", world.folder / "env/old/nvidia/nvjitlink/lib"])
    run = read(world, "torch")
    assert (run.status, "out of LD_LIBRARY_PATH" in run.out) == (status, status == 1)


@pytest.mark.parametrize(
    ("words", "module", "wheel", "code"),
    [
        (TORCH, "torch", "nvidia-cudnn-cu13", "cudnn-mismatch"),
        (TORCH, "torch", "nvidia-cusparselt-cu13", "library-not-found"),
        (["jax[cuda12]==0.10.2"], "jax", "nvidia-cuda-cupti-cu12", "library-not-found"),
        (["cupy-cuda12x[ctk]"], "cupy", "nvidia-cuda-nvrtc-cu12", "library-not-found"),
    ],
)
def test_a_wheel_that_was_removed(world, install, words, module, wheel, code):
    install(*words)
    install(wheel, action="uninstall")
    found, text = cause(world.gpus(80), module)
    assert found == code and "uv pip install --python" in text


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("tensorflow==2.22.0", "tensorflow[and-cuda]"),
        ("tensorflow[and-cuda]==2.21.0", "cusolver/lib"),
    ],
)
def test_tensorflow_without_a_library(world, install, words, named):
    install(words)
    found, text = cause(world.gpus(80), "tensorflow")
    assert found == "library-not-found" and named in text
    asked = world.gpuprobe("doctor", "--json", "--env", "env", "--import")
    assert asked.codes[0] == found and "Cannot dlopen" in asked.json["frameworks"][0]["said"]


def test_a_plugin_of_another_release_than_jaxlib(world, install):
    install(*JAX)
    install("jax-cuda13-plugin==0.9.0")
    assert cause(world.gpus(80), "jax")[0] == "package-conflict"


def test_uninstalling_one_of_two_builds_that_share_files(world, install):
    install("onnxruntime-gpu[cuda,cudnn]==1.32.0")
    install("onnxruntime==1.32.0")
    install("onnxruntime", action="uninstall")
    assert "has lost onnxruntime/__init__.py" in cause(world.gpus(80), "onnxruntime")[1]


@pytest.mark.parametrize("release", ["3.1.0", "3.5.1", "3.6.0", "3.9.0"])
def test_tritons_own_choice_of_ptxas(world, install, release):
    install(f"triton=={release}", "setuptools")
    ask = """
import inspect, subprocess, sys
from triton.backends.nvidia import compiler
for gpu in map(int, sys.argv[1:]):
    if not hasattr(compiler, "get_ptxas"): path = compiler._path_to_binary("ptxas")[0]
    else: path = compiler.get_ptxas(*[gpu][:len(inspect.signature(compiler.get_ptxas).parameters)]).path
    print("runs" if f"'sm_{gpu}'".encode() in subprocess.check_output([path, "--help"]) else "fails")
"""
    gpus = "7.0 8.0 9.0 10.0 10.3 11.0 12.0 12.1".split()
    real = world.run("env/bin/python", "-c", ask, *(gpu.replace(".", "") for gpu in gpus))
    report = world.gpuprobe("check", "--json", "env", "--targets", ";".join(gpus)).json
    assert [gpu["verdict"] for gpu in report["targets"]] == real.succeeded().out.split()


def test_torchs_compilers_do_not_know_a_b300(world, install):
    install("torch==2.9.1")
    run = world.gpuprobe("check", "env", "--targets", "B300", "--driver", "580")
    assert run.status == 3 and "torch.compile needs a newer ptxas" in run.text
    assert "jiterator needs a newer NVRTC" in run.text


def test_cupy_13_does_not_find_nvidias_wheels(world, install):
    install("cupy-cuda12x==13.6.0", "nvidia-cuda-nvrtc-cu12")
    assert "export LD_LIBRARY_PATH=" in cause(world.gpus(80), "cupy")[1]
    world.gpus(80, load=["cuda", "nvml", *world.folder.glob("env/lib/*/*/nvidia/cuda_nvrtc/lib")])
    read(world, "cupy").succeeded()


def test_a_requirement_that_is_not_met_is_settled_by_the_import(world, install):
    install("tensorflow[and-cuda]==2.22.0")
    install("protobuf==4.25.3")
    run = read(world.gpus(80), "tensorflow")
    assert run.status == 3 and "(4.25.3 is installed)" in run.out
    run = world.gpuprobe("doctor", "--env", "env", "--import")
    assert run.status == 1 and "cannot be imported" in run.text and '"protobuf' in run.text
