"""The line that shows what check and kernels are reading."""

import os
import pty

import pytest

from support import tools
from support.binaries import compile_cuda, gencode

CLEAR_LINE = "\r\033[K"
# Progress appears only when the work takes a while, so each look at this clock costs a second.
FAST_CLOCK = """
#include <time.h>
int clock_gettime(clockid_t clock, struct timespec* now) {
  static _Atomic long seconds;
  *now = (struct timespec){++seconds, 0};
  return 0;
}
"""


@pytest.mark.parametrize("command", ["check", "kernels"])
def test_progress_shows_only_at_a_terminal_and_is_cleared(world, command):
    compile_cuda(world, "k.o", "-c", *gencode("sm_90"))
    arguments = [command, "k.o", "--targets", "H100"]
    clock = world.library("libclock.so.1", FAST_CLOCK)

    def at_terminal(kind):
        master, slave = pty.openpty()
        with open(master, "rb", buffering=0) as screen, open(slave, "wb") as terminal:
            env = {"LD_PRELOAD": clock, "TERM": kind, "NO_COLOR": "1"}
            options = {"env": env, "stdout": terminal, "stderr": terminal}
            with world.start(tools.GPUPROBE, *arguments, **options) as process:
                assert process.wait(20) == 0
            os.write(slave, b"\0")
            shown = b"".join(iter(lambda: screen.read(1), b"\0"))
        return shown.decode().replace("\r\n", "\n")

    piped = world.gpuprobe(*arguments, LD_PRELOAD=clock, TERM="xterm").succeeded()
    assert piped.err == ""
    assert at_terminal("dumb") == piped.out
    progress, _, answer = at_terminal("xterm").rpartition(CLEAR_LINE)
    assert progress.startswith(f"{CLEAR_LINE}k.o")
    assert answer == piped.out
