"""The wheel and the tarball of ./dev wheel, as their users get them."""

import os
import re
import shutil
import tarfile

import pytest

from support import tools
from support.binaries import compile_cuda
from support.project import Project
from support.wheels import Environment
from support.world import World

PACKAGES = tools.SOURCE / "build/packages"
PIP = [tools.TOOLS / "venv/bin/pip", "--disable-pip-version-check"]


def packaged(pattern):
    (path,) = PACKAGES.glob(pattern)
    return path


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("wheel"))
    world.run("/usr/bin/python3", "-m", "venv", "--without-pip", "my venv").succeeded()
    python = world.folder / "my venv/bin/python"
    world.run(*PIP, "--python", python, "install", "--no-index", packaged("*.whl")).succeeded()
    return world.folder / "my venv"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    with tarfile.open(packaged("*-Linux-*.tar.gz")) as archive:
        archive.extractall(folder)
    return next(folder.iterdir())


def python(world, venv, code):
    return world.run(venv / "bin/python", "-c", f"import gpuprobe\n{code}").succeeded().out.strip()


def test_both_run_on_glibc_2_28(world, venv, unpacked):
    (system,) = (tools.TOOLS / "portable").glob("*/sysroot/lib64")
    (loader,) = system.glob("ld-2.28.so")
    start = [loader, "--inhibit-cache", "--library-path", system]
    for executable in (venv / "bin/gpuprobe", unpacked / "bin/gpuprobe"):
        run = world.run(*start, executable, "check", "--json", packaged("*.whl")).succeeded()
        assert run.json["packages"][0]["name"] == "gpuprobe"
    (helper,) = venv.rglob("gpuprobe-helper")
    assert "run by GpuProbe" in world.run(*start, helper, "name").succeeded().out
    for path in (
        *venv.rglob("gpuprobe-probe"),
        *unpacked.rglob("libgpuprobe.so"),
        venv / "bin/gpuprobe",
    ):
        loaded = world.run(*start, "--list", path).succeeded().text
        assert "not found" not in loaded and all(
            found.startswith(str(system)) for found in re.findall(r"=> (\S+)", loaded)
        )
        assert "PATH" not in world.run("readelf", "-d", path).out


@pytest.mark.parametrize("source", ["wheel", "tarball"])
def test_a_project_finds_the_cmake_package(world, venv, unpacked, source):
    executable = (venv if source == "wheel" else unpacked) / "bin/gpuprobe"
    folder = world.run(executable, "--cmake-dir").succeeded().out.strip()
    assert source == "tarball" or folder == python(world, venv, "print(gpuprobe.cmake_dir())")
    project = Project(world.gpus(86))
    project.find = f"-DGpuProbe_DIR={folder}"
    shutil.copytree(tools.SOURCE / "examples/minimal", project.source)
    project.make()
    assert project.holds() == "sm_86 compute_86"
    world.gpus(75)
    assert "[no-kernel-image]" in project.start().err


def test_the_python_functions(world, venv):
    compile_cuda(world, "k.o", "-c", "-arch=sm_90")
    assert (
        python(world, venv, "print(gpuprobe.is_available(), gpuprobe.select().ok)") == "False False"
    )
    world.gpus(80, 90)
    code = """
print(gpuprobe.probe().devices[1].name, gpuprobe.device_count())
print([gpu.index for gpu in gpuprobe.select(limit=2, runs="k.o").devices], gpuprobe.doctor().findings[0].code)
print([gpu.verdict for gpu in gpuprobe.check("k.o", targets=["A100", "H100"]).targets])
print(gpuprobe.kernels("k.o", size=True).kernels[0].name)
for bad in (lambda: gpuprobe.check("k.o", targets="H1000"), lambda: gpuprobe.check("-absent")):
    try:
        bad()
    except gpuprobe.Error as error:
        print("H1000" in str(error) or "-absent" in str(error))
"""
    expected = [
        "NVIDIA H100 80GB HBM3 2",
        "[1] no-framework",
        "['fails', 'runs']",
        "twice(float*)",
        "True",
        "True",
    ]
    assert python(world, venv, code).splitlines() == expected


def test_the_python_classes_have_exactly_the_keys_of_the_json(world, venv):
    environment = Environment(world).with_torch()
    world.gpus(90).write("node.csv", "name\nTesla T4\n")
    code = f"""
import dataclasses, json, subprocess
prefix = {str(environment.prefix)!r}
for result, arguments in (
    (gpuprobe.probe(), []),
    (gpuprobe.select(), ["select"]),
    (gpuprobe.doctor(env=prefix), ["doctor", "--env", prefix]),
    (gpuprobe.check(prefix, targets="node.csv"), ["check", prefix, "--targets", "node.csv"]),
    (gpuprobe.kernels(prefix, size=True), ["kernels", prefix, "--size"]),
):
    printed = subprocess.run([gpuprobe._executable.executable(), "--json", *arguments], capture_output=True).stdout
    print(dataclasses.asdict(result) == json.loads(printed))
"""
    assert python(world, venv, code).split() == ["True"] * 5


def test_the_example_takes_it_as_a_build_requirement(world, venv):
    shutil.copytree(tools.SOURCE / "examples/wheel", world.folder / "example")
    outside = {
        key: value
        for key, value in os.environ.items()
        if key.startswith(("PIP_", "SSL_")) or key == "HOME"
    }
    pip = [*PIP, "--python", venv / "bin/python"]
    # No package of that name from an index must stand in for ours.
    world.run(
        *pip, "download", "--no-cache-dir", "--dest", "needs", "scikit-build-core", env=outside
    ).succeeded()
    links = ["--no-index", "--find-links", PACKAGES, "--find-links", "needs"]
    world.gpus(86).run(*pip, "wheel", *links, "./example").succeeded()
    (wheel,) = world.folder.glob("squares-*.whl")
    assert (
        world.run(venv / "bin/gpuprobe", "check", wheel, "--targets", "T4;H100;RTX 5090").status
        == 0
    )
    world.run(*pip, "install", "--no-index", "--target", "site", wheel).succeeded()
    code = "import squares\ntry: squares.sum(3)\nexcept RuntimeError as error: print(error)"
    run = world.gpus(61).run(venv / "bin/python", "-c", code, env={"PYTHONPATH": "site"})
    assert "[no-kernel-image]" in run.succeeded().out
