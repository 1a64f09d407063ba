"""Where things are. A test that asks for a missing one is skipped."""

import os
import shutil
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUPROBE_BUILD_DIR", SOURCE / "build/dev"))
TOOLS = Path(os.environ.get("GPUPROBE_DEV_TOOLS", Path.home() / ".cache/gpuprobe-dev"))
PREFIX = BUILD / "moved préfix"
GPUPROBE = PREFIX / "bin/gpuprobe"


def need(path):
    if not Path(path).exists():
        pytest.skip(f"{path} is missing; ./dev test installs it")
    return Path(path)


def program(name):
    return shutil.which(name) or need(name)


def nvcc(version="13.0"):
    wheel = "lib/python3/site-packages/nvidia/cu13/" if version == "13.5" else ""
    return need(TOOLS / f"nvcc-{version}/{wheel}bin/nvcc")


def cmake(version="system"):
    return program("cmake") if version == "system" else need(TOOLS / f"cmake-{version}/bin/cmake")


def toolkit_file(name):
    """A file of the main toolkit, in NVIDIA's layout or conda's."""
    root = TOOLS / "nvcc-13.0"
    found = [*root.glob(name), *root.glob(f"targets/*/{name}")]
    return found[0] if found else need(root / name)


def standin(name):
    return need(BUILD / "standin" / name)
