"""The commands that read binaries and environments, beside what people would use instead."""

import json
import os
import random
import shutil
import subprocess

from bench.timing import medians, missed, peak_mb, row, timer
from support import tools
from support.wheels import Environment


def memory(world, what, command, bound):
    peak = peak_mb(world, *command)
    print(f"{what}: {peak:.0f} MB at its peak (must stay below {bound})")
    if peak >= bound:
        missed.append(what)


def cublas(world):
    library = tools.toolkit_file("lib/libcublasLt.so.13")
    cuobjdump = tools.TOOLS / "cuobjdump/bin/cuobjdump"
    # cuobjdump does not look at the kernels in this section, so without it both read the same.
    same = world.folder / library.name
    world.run("objcopy", "--remove-section=.cask_resource", library, same).succeeded()
    for what, path, ours, theirs, must, aim, bound in (
        ("check", library, ["check", "--targets", "H100"], ["-lelf", "-lptx"], 100, 200, 64),
        ("kernels --size", library, ["kernels", "--size"], ["-res-usage"], 5, 12, 256),
        ("kernels, the same code", same, ["kernels"], ["-res-usage"], 2, 5, 256),
        ("kernels, embedded code too", library, ["kernels"], ["-res-usage"], None, None, 256),
    ):
        command = [tools.GPUPROBE, *ours, path]
        own, peer = medians(5, timer(world, *command), timer(world, cuobjdump, *theirs, path))
        row(f"{what}, faster than cuobjdump", own, peer, peer / own, "x", must, aim)
        memory(world, what, command, bound)
    same.unlink()


def torch(world):
    """In the environment that GPUPROBE_BENCH_TORCH names, which has PyTorch."""
    environment = os.environ["GPUPROBE_BENCH_TORCH"]
    doctor = [tools.GPUPROBE, "doctor", "--env", environment]
    reading, asking, peer = medians(
        7,
        timer(world, *doctor),
        timer(world, *doctor, "--import", statuses=[1]),  # Real torch refuses a stand-in driver.
        timer(world, f"{environment}/bin/python", "-c", "import torch"),
    )
    row("doctor, faster than import torch", reading, peer, peer / reading, "x", 10, 20)
    row(
        "Added by asking / import torch",
        asking - reading,
        peer,
        (asking - reading) / peer,
        "x",
        1,
        0.9,
    )


def image(world):
    """One layer with the environment that GPUPROBE_BENCH_TORCH names."""
    script = """
        umoci init --layout layout && umoci new --image layout:app
        tar -C "$GPUPROBE_BENCH_TORCH" --transform 's,^\\.,opt/env,S' -cf layer.tar .
        umoci raw add-layer --image layout:app layer.tar && rm layer.tar
        skopeo --insecure-policy --tmpdir=. copy oci:layout:app docker-archive:docker.tar
    """
    environment = {"GPUPROBE_BENCH_TORCH": os.environ["GPUPROBE_BENCH_TORCH"]}
    assert world.start("sh", "-ec", script, env=environment, stdout=subprocess.DEVNULL).wait() == 0
    layer = max(world.folder.glob("layout/blobs/*/*"), key=lambda path: path.stat().st_size)
    root = world.folder / "unpacked"

    def empty_root():
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir()

    for form, unpack in (
        ("layout", f"tar -C unpacked -xzf {layer}"),
        (
            "docker.tar",
            "tar -xOf docker.tar --wildcards '*.tar' --exclude '*/layer.tar' | tar -C unpacked -x",
        ),
    ):
        command = [tools.GPUPROBE, "check", form, "--targets=H100"]
        ours, peer = medians(
            3,
            timer(world, *command, statuses=(0, 1, 3)),
            timer(world, "sh", "-c", unpack, before=empty_root),
        )
        row(f"check {form} / unpacking it", ours, peer, ours / peer, "x", 1, 0.5)
        memory(world, f"check {form}", command, 300)
    world.run("rm", "-r", "layout", "docker.tar", root).succeeded()


def packages(world):
    choose = random.Random(1).randrange
    places = []
    for count in (300, 3000):
        env = Environment(world, f"packages{count}")
        library = env.library("p0/core.so", kernels=["sm_80 sm_90"]).read_bytes()
        for n in range(count):
            files = [env.text(f"p{n}/core.so", library)] if n % 10 == 0 else []
            env.install(
                f"p{n}", "1", *files, requires=[f"p{choose(n)}" for _ in range(5 if n else 0)]
            )
        places.append(env.prefix)
    for command in (["doctor", "--env"], ["check", "--targets=H100"]):
        few, many = medians(5, *(timer(world, tools.GPUPROBE, *command, place) for place in places))
        row(f"{command[0]} on 3,000 packages / on 300", many, few, many / few, "x", 15, 10)


def fleet(world):
    profile = json.dumps(world.gpus(*[80] * 8).gpuprobe("--json").json, indent=2)
    commands = []
    for count in (10_000, 100_000):
        for number in range(count):
            if (
                number % 1000 == 0
            ):  # Links keep the disk's use small, and a file can have only so many.
                first = world.write(f"machines{count}/node{number}.json", profile)
            else:
                os.link(first, first.with_name(f"node{number}.json"))
        commands.append([tools.GPUPROBE, "fleet", f"machines{count}"])
    few, many = medians(3, *(timer(world, *command) for command in commands))
    row("fleet of 100,000 / of 10,000", many, few, many / few, "x", 11, 10)
    memory(world, "fleet of 100,000", commands[1], 300)
