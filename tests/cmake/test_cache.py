"""An answer from the cache is the one that the compiler would give."""

import os
import random
import signal
import time

import pytest

from support import tools
from support.project import FIND, shown

TEXT = """set(here "${CMAKE_SOURCE_DIR}")
gpuprobe_check_source(ok FILE try.cu OPTIONS "-I${here}/first" "-I${here}/second" --options-file "${here}/options")
message(STATUS "answer=<${GpuProbe_CUDA_FOUND} ${ok}>")"""
SOURCE = """#include <lib/lib.h>
#ifndef __CUDA_ARCH__
#include <host.h>
#endif
static_assert(OK);
__global__ void k() {}
"""
LIBRARY = '#include "version.h"\n#if __has_include(<extra.h>)\n#include <extra.h>\n#endif\n'
GCC = 'exec /usr/bin/g++ "$@"'
# Each file with what it holds when all is well, and what breaks the build. None is no file.
CHANGES = [
    ("my app/try.cu", SOURCE, SOURCE + "typo"),
    ("my app/options", "-DOK=1", "-DOK=0"),
    ("my app/options", "-DOK=1", "-DOK=1 -Xptxas=--no-such-option"),
    ("my app/second/lib/version.h", "", None),
    ("my app/second/extra.h", None, "typo"),
    ("my app/second/host.h", "", "typo"),
    ("my app/first/lib/lib.h", None, "typo"),
    ("everywhere/limits.h", None, "typo"),
    ("behind-the-wrapper", GCC, GCC + " -w -U__GNUC__ -D__GNUC__=99"),
]


def put(world, name, content):
    path = world.write(name, content or "")
    os.utime(path, (0, 0))  # No time tells of the change.
    if content is None:
        path.unlink()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [21])
def test_whatever_changes_in_a_toolchain_the_cached_answer_is_the_uncached_one(
    world, project, seed
):
    project.write(FIND + TEXT).file("second/lib/lib.h", LIBRARY)
    for name, good, _ in CHANGES:
        put(world, name, good)
    world.env["CUDAHOSTCXX"] = str(world.script("g++", f'. "{world.folder}/behind-the-wrapper"'))
    world.env["NVCC_PREPEND_FLAGS"] = f"-I{world.folder}/everywhere"

    def answer(cache):
        run = project.anew().configure(GPUPROBE_TARGETS="H100", GPUPROBE_CACHE_DIR=cache)
        return shown(run, "answer")

    cache = world.folder / "cache"
    assert answer(cache) == "TRUE TRUE"
    for name, good, bad in random.Random(seed).sample(CHANGES, len(CHANGES)):
        put(world, name, bad)
        assert answer(cache) == answer("OFF") != "TRUE TRUE", name
        put(world, name, good)
        assert answer(cache) == "TRUE TRUE", name


def nvcc_that(world, project, action):
    """An nvcc that does `action` after it has compiled try.cu."""
    text = f'''"{tools.nvcc()}" "$@"; status=$?
case "$*" in *-fatbin*try.cu*) {action};; esac
exit $status'''
    project.write(FIND + 'gpuprobe_check_source(ok FILE try.cu)\nmessage(STATUS "ok=<${ok}>")')
    return {"GPUPROBE_TARGETS": "H100", "CMAKE_CUDA_COMPILER": world.script("nvcc", text)}


@pytest.mark.slow
def test_a_source_that_is_saved_during_its_trial_keeps_no_answer(world, project):
    source = project.file("try.cu", "typo")
    settings = nvcc_that(world, project, f'echo "int a;" >"{source}"')
    assert [shown(project.anew().configure(**settings), "ok") for _ in range(2)] == [
        "FALSE",
        "TRUE",
    ]


def test_ctrl_c_ends_the_compilers_and_their_children(world, project):
    project.file("try.cu", f"int a{os.getpid()}_{time.time_ns()};")
    mark = world.folder / "pid"
    settings = nvcc_that(world, project, f"""sh -c 'echo $$ >"{mark}"; exec sleep 100'""")
    options = [f"-D{name}={value}" for name, value in settings.items()]
    command = [project.cmake, "-S", project.source, "-B", project.binary, project.find, *options]
    with world.start(
        *command,
        env={"TMPDIR": world.folder},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as cmake:
        while not (mark.exists() and mark.read_text()):
            assert cmake.poll() is None
            time.sleep(0.05)
        os.killpg(cmake.pid, signal.SIGINT)
    state = ["ps", "-o", "stat=", "-p", mark.read_text().strip()]
    deadline = time.monotonic() + 30
    while world.run(*state).out.strip()[:1] not in ("", "Z"):
        assert time.monotonic() < deadline
        time.sleep(0.05)
