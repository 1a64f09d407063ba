"""The examples and the manual's snippets, against the installed package and CPack's."""

import re
import shutil

import pytest

from support import tools
from support.project import KERNEL

pytestmark = pytest.mark.no_shortcuts


def use(project, name):
    shutil.copytree(tools.SOURCE / "examples" / name, project.source)
    return project


def test_optional_cuda_with_a_toolkit(world, project):
    use(project, "optional-cuda").make(GPUPROBE_TARGETS="A100")
    run = project.start()
    assert run.out.endswith("338350, computed on cpu\n") and "[no-gpu]" in run.err
    assert project.start("app", "cuda:0").status == 1
    assert project.holds() == "sm_80 compute_80"


def test_optional_cuda_without_one(world, project):
    world.env["PATH"] = "/usr/bin:/bin"
    run = use(project, "optional-cuda").configure(CMAKE_CUDA_COMPILER="NOTFOUND").succeeded()
    project.build().succeeded()
    assert run.err == "" and project.macros()["HAS_CUDA"] == "0"
    world.gpus(90)
    assert project.start().succeeded().out.endswith("computed on cpu\n")


def test_the_real_cudnn(world, project):
    world.gpus(90)
    use(project, "cudnn").make()
    run = project.start().succeeded()
    assert (
        re.fullmatch(r"Built with cuDNN 9\.(\d+), running with 90?\1\d\d\n", run.out)
        and run.err == ""
    )


@pytest.mark.slow
def test_the_dockerfiles_build_steps(world):
    steps = re.findall(
        r"^RUN (cmake .*)$", (tools.SOURCE / "examples/docker/Dockerfile").read_text(), re.M
    )
    assert len(steps) == 2
    (world.folder / "examples").symlink_to(tools.SOURCE / "examples")
    for step in steps:
        local = step.replace("/src/cmake", f"'{tools.PREFIX}/share/cmake/GpuProbe'").replace(
            "/out", "out"
        )
        world.run("sh", "-c", local, env={"GPUPROBE_TARGETS": "A100;H100"}).succeeded()
    run = world.run("out/app")
    assert run.status == 1 and "built for sm_80 sm_90 compute_90" in run.err


@pytest.mark.slow
def test_the_slurm_workflow(world):
    # Each partition is a stand-in machine, and gpuprobe is its nvidia-smi.
    for partition, gpu in (("old", 80), ("new", 90)):
        world.gpus(gpu)
        shutil.copy(world.folder / "machine.json", world.folder / partition)
    srun = f'#!/bin/sh\nexport STANDIN_MACHINE=$2 LD_LIBRARY_PATH={tools.standin("nvml")}\nshift 7\nexec gpuprobe "$@"\n'
    world.write("bin/srun", srun).chmod(0o755)
    world.load()
    path = f"{world.folder}/bin:{tools.PREFIX}/bin:{world.env['PATH']}"
    run = world.run(
        tools.SOURCE / "examples/slurm/build.sh",
        tools.SOURCE / "examples/minimal",
        "old",
        "new",
        env={"PATH": path},
    )
    assert re.search(r"build/app +runs +runs", run.succeeded().out)


@pytest.mark.parametrize("generator", ["TGZ", "DEB"])
@pytest.mark.slow
def test_packages(world, project, generator):
    world.run(
        "cpack",
        "-G",
        generator,
        "--config",
        tools.BUILD / "CPackConfig.cmake",
        "-B",
        "packages",
        env={"LD_LIBRARY_PATH": ""},
    ).succeeded()
    (package,) = (world.folder / "packages").glob("gpuprobe*")
    (world.folder / "unpacked").mkdir()
    world.run(
        *(
            ["tar", "-xf", package, "-C"]
            if generator == "TGZ"
            else [tools.program("dpkg"), "-x", package]
        ),
        "unpacked",
    ).succeeded()
    (prefix,) = (world.folder / "unpacked").iterdir()
    project.find = f"-DCMAKE_PREFIX_PATH={prefix}"
    world.gpus(90)
    use(project, "minimal").make()
    assert world.run(prefix / "bin/gpuprobe", "check", project.binary / "app").status == 0


def snippets(language):
    pages = [tools.SOURCE / "README.md", *sorted((tools.SOURCE / "docs").glob("*.md"))]
    found = [
        block
        for page in pages
        for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)
    ]
    assert found
    return found


@pytest.mark.slow
def test_the_manuals_cmake(world, project):
    """A snippet that is no whole project follows one that has found the package."""
    world.gpus(90)
    start = "project(app LANGUAGES CXX)\nfind_package(GpuProbe REQUIRED)\nenable_language(CUDA)\nenable_testing()\n"
    for snippet in snippets("cmake"):
        text = re.sub(r'URL "\S+-cmake.tar.gz"', f'SOURCE_DIR "{tools.SOURCE}"', snippet)
        project.write(
            text if "project(" in text else start + text,
            hopper_cu=KERNEL.replace("twice", "hopper"),
            ampere_cu=KERNEL.replace("twice", "ampere"),
            fp8_cu=KERNEL,
            main_cu=snippets("cuda")[0],
        ).make()


@pytest.mark.parametrize(("language", "compiler"), [("cpp", "g++"), ("c", "gcc")])
def test_the_manuals_programs(world, language, compiler):
    world.gpus(90).gpuprobe("header", "-o", "gpu_config.h").succeeded()
    for snippet in snippets(language):
        source = world.write(f"snippet.{language}", snippet)
        world.run(
            compiler,
            "-Wall",
            "-Werror",
            "-I.",
            f"-I{tools.PREFIX}/include",
            source,
            tools.PREFIX / "lib/libgpuprobe.a",
            "-lstdc++",
            "-ldl",
        ).succeeded()
        assert world.run("./a.out").succeeded().out


def test_the_hardware_suites_oracle_builds(world):
    world.run(tools.nvcc(), tools.SOURCE / "tests/hardware/oracle.cu").succeeded()
    assert world.run("./a.out").json == []
