"""Compiles device code with a real nvcc, and asks gpuprobe check about it."""

import struct

from support import tools
from support.project import KERNEL

VERSIONS = ["12.4", "12.9", "13.0"]
STATUS = {"runs": 0, "jit": 0, "no-gpu-code": 0, "fails": 1, "partial": 3, "unknown": 3}


def gencode(*images):
    return [f"-gencode=arch=compute_{image.split('_')[1]},code={image}" for image in images]


def compile_cuda(world, output, *flags, version="12.9", source=KERNEL):
    code = world.write(f"{output}.cu", source)
    world.run(
        tools.nvcc(version), "-Wno-deprecated-gpu-targets", code, *flags, "-o", output
    ).succeeded()
    return world.folder / output


def verdict(world, path, targets=None, *options, **env):
    run = world.gpuprobe(
        "check", "--json", path, *(["--targets", targets] if targets else []), *options, **env
    )
    assert run.status == STATUS[run.json["verdict"]], run.out
    return run.json["verdict"]


def holds(world, path):
    return world.gpuprobe("check", "--json", path).json["files"][0]["holds"]


def place_of_section(cubin, name):
    (table,) = struct.unpack_from("<Q", cubin, 0x28)
    count, names = struct.unpack_from("<HH", cubin, 0x3C)
    sections = [struct.unpack_from("<I20xQQ", cubin, table + 64 * i) for i in range(count)]
    return next(
        (start, size)
        for label, start, size in sections
        if cubin.startswith(name.encode() + b"\0", sections[names][1] + label)
    )


def kernels(world, *arguments):
    run = world.gpuprobe("kernels", "--json", *arguments)
    assert run.status == STATUS[run.json["verdict"] or "runs"], run.out
    return {kernel["name"]: kernel for kernel in run.json["kernels"]}


def states(world, path, gpu):
    return {
        name: kernel["targets"][0]["state"]
        for name, kernel in kernels(world, path, "--targets", gpu).items()
    }
