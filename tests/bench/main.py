"""Speed and memory beside their peers. README.md beside this file has the method. Run it with ./dev bench."""

import json
import os
import sys
import tempfile
from pathlib import Path

from bench import configure, kernels, reading
from bench.timing import REAL, medians, missed, peak_mb, row, timer
from support import tools
from support.project import Project
from support.world import World

ONLY_INIT = '#include <dlfcn.h>\n#include <string>\nint main(int, char** argv) { return std::string(argv[0]).empty() + ((int (*)(unsigned))dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuInit"))(0); }'


def startup(world):
    project = Project(world)
    text = "project(app CXX)\nfind_package(GpuProbe REQUIRED)\nenable_language(CUDA)\nadd_executable(app main.cu)\ngpuprobe_attach(app STARTUP_CHECK ERROR)\nadd_executable(bare bare.cpp)"
    project.write(text, bare_cpp=ONLY_INIT).make(CMAKE_BUILD_TYPE="Release")
    ours, peer = medians(
        20 if REAL else 200,
        timer(world, project.binary / "app"),
        timer(world, project.binary / "bare"),
    )
    row("Start with the check / only cuInit", ours, peer, ours / peer, "x", 3, 1.2)
    return project


def peers(world):
    ours, peer = medians(
        30, timer(world, tools.GPUPROBE), timer(world, Path(sys.executable).with_name("gpustat"))
    )
    row("Listing, times faster than gpustat", ours, peer, peer / ours, "x", 20, 100)


def nvidia_smi(world):
    query = ["--query-gpu=name,memory.used", "--format=csv"]
    for what, arguments in (("Listing / nvidia-smi", []), ("--query-gpu / nvidia-smi's", query)):
        ours, peer = medians(
            20, timer(world, tools.GPUPROBE, *arguments), timer(world, "nvidia-smi", *arguments)
        )
        row(what, ours, peer, ours / peer, "x", None, None)


def initialisations(world, project):
    world.env["STANDIN_LOG"] = str(world.folder / "calls")
    for what, action in (
        ("reconfigure", project.configure),
        ("start", project.start),
        ("listing", world.gpuprobe),
    ):
        action()
        print(f"Initialisations in one {what}: {', '.join(world.initialisations())}")
    del world.env["STANDIN_LOG"]


def growth(world, app):
    def profiles(count):
        profile = world.gpus(*[80] * 8).gpuprobe("--json").json
        for n in range(count):
            world.write(
                f"fleet{count}/node{n}.json",
                json.dumps({**profile, "hostname": f"node{n}"}, indent=2),
            )
        return ["arch", "--explain", "--targets", f"./fleet{count}"]

    def devices(count):
        world.gpus(*[90] * count)
        return ["--json"]

    def files(count):
        (world.folder / f"files{count}").mkdir()
        for n in range(count):
            os.link(app, world.folder / f"files{count}/{n}")
        return ["check", f"files{count}", "--targets", "H100"]

    print(f"\n{'Growth':<28}{'usual':>24}{'ten times':>26}{'time':>8}")
    for what, prepare, count in (
        ("GPUs listed", devices, 8),
        ("Profiles of 8 GPUs", profiles, 1000),
        ("Files checked", files, 1000),
    ):
        cells, times = [], []
        for size in (count, count * 10):
            command = [tools.GPUPROBE, *prepare(size)]
            times += medians(5, timer(world, *command))
            cells.append(f"{size}: {times[-1] * 1e3:.0f} ms, {peak_mb(world, *command):.0f} MB")
        print(f"{what:<28}{cells[0]:>24}{cells[1]:>26}{times[1] / times[0]:>7.1f}x", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        print(f"{'':<42}{'GpuProbe':>12}{'peer':>12}{'ratio':>9}", end="\n" if REAL else "")
        if REAL:
            world = World(Path(folder)).real()
            configure.added_time(world)
            startup(world)
            return nvidia_smi(world)
        world = World(Path(folder)).gpus(80, 90)
        # The machine's own /sys and /proc are read, and the stand-ins keep no log.
        for name in ("GPUPROBE_SYSROOT", "STANDIN_LOG"):
            del world.env[name]
        print(f"{'must':>9}{'aim':>6}")
        b = configure.added_time(world)
        configure.startup_check(world, b)
        kernels.check_source(world)
        kernels.groups(world)
        project = startup(world)
        peers(world)
        reading.cublas(world)
        reading.torch(world)
        reading.packages(world)
        reading.image(world)
        initialisations(world, project)
        growth(world, project.binary / "app")
        configure.growth(world)
        configure.growth_with_groups(world)
        reading.fleet(world)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
