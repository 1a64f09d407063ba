"""check and doctor on packages from PyPI. What is expected comes from their own metadata and imports."""

import os
import subprocess

import pytest

from support import tools

GPUS = "6.1;7.0;7.5;8.0;9.0;12.0"
TORCH = ["torch==2.16.0"]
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
    world.env["VIRTUAL_ENV"] = str(prefix)
    yield lambda *words, action="install": uv("pip", action, "--python", prefix, *words)
    subprocess.run(["rm", "-rf", prefix], check=True)


def cells(world, name):
    report = world.gpuprobe("check", "--json", "env", "--targets", GPUS).json
    (package,) = [package for package in report["packages"] if package["name"] == name]
    return "".join(
        {"runs": "y", "jit": "y", "fails": "n", "no-gpu-code": "n"}[gpu["verdict"]]
        for gpu in package["targets"]
    )


def imports(world, module, **env):
    return world.run("env/bin/python", "-c", f"import {module}", env=env).status == 0


def cause(world, **env):
    run = world.gpuprobe("doctor", "--json", **env)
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
    "words",
    [
        TORCH,
        OLD_TORCH,
        ["tensorflow[and-cuda]==2.22.0"],
        ["jax[cuda13]"],
        ["onnxruntime-gpu[cuda,cudnn]==1.32.0"],
        ["cupy-cuda12x[ctk]"],
    ],
)
def test_sound_environments_pass_in_silence(world, install, words):
    install(*words)
    report = world.gpus(80).gpuprobe("doctor", "--json").succeeded().json
    assert report["findings"] == [] and report["frameworks"][0]["ok"]


def test_torch_beside_the_toolkit_fits_a_screen(world, install):
    install(*TORCH)
    world.gpus(80, load=["cuda", "nvml", tools.toolkit_file("lib/libcudnn.so.9").parent])
    assert world.gpuprobe("doctor", "--json").succeeded().codes == []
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
        (TORCH, "nvidia-cudnn-cu12==9.1.0.70", None, "package-conflict", "nvidia-cudnn-cu12"),
        (TORCH, "torchvision==0.20.1", "torchvision", "package-conflict", "torch==2.5.1"),
        (
            ["onnxruntime-gpu[cuda,cudnn]==1.32.0"],
            "onnxruntime==1.32.0",
            None,
            "package-conflict",
            "pip uninstall onnxruntime ",
        ),
        (
            ["onnxruntime-gpu==1.18.0"],
            "nvidia-cudnn-cu12==9.1.0.70",
            None,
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
    found, text = cause(world.gpus(80))
    assert found == code and named in text
    assert module is None or not imports(world, module)


def test_an_old_nvjitlink_on_the_library_path(world, install):
    install(*OLD_TORCH)
    install("--target", world.folder / "env/old", "nvidia-nvjitlink-cu12==12.1.105")
    world.gpus(80, load=["cuda", "nvml", world.folder / "env/old/nvidia/nvjitlink/lib"])
    found, text = cause(world)
    assert (
        found == "undefined-symbol"
        and "out of LD_LIBRARY_PATH" in text
        and not imports(world, "torch")
    )


@pytest.mark.parametrize(
    ("wheel", "code"),
    [("nvidia-cudnn-cu13", "cudnn-mismatch"), ("nvidia-cusparselt-cu13", "library-not-found")],
)
def test_a_wheel_that_was_removed(world, install, wheel, code):
    install(*TORCH)
    install(wheel, action="uninstall")
    found, text = cause(world.gpus(80))
    assert found == code and f'pip install "{wheel}==' in text


def test_tensorflow_without_its_extra(world, install):
    install("tensorflow==2.22.0")
    found, text = cause(world.gpus(80))
    assert found == "library-not-found" and "tensorflow[and-cuda]" in text
