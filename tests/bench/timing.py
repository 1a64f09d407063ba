"""How the benchmarks time and print."""

import re
import statistics
import subprocess
import sys
import time

from support import tools

REAL = "--real" in sys.argv  # The bounds are for the stand-ins, whose cuInit costs nothing.
missed = []


def timer(world, *command, before=None, statuses=(0, 3)):
    """A function that runs the command and gives its seconds."""

    def run():
        if before:
            before()
        start = time.perf_counter()
        status = world.start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).wait()
        assert status in statuses, command
        return time.perf_counter() - start

    return run


def medians(rounds, *timers):
    """The contestants take turns, after one round that warms the caches."""
    samples = [[run() for run in timers] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*samples)]


def peak_mb(world, *command):
    run = world.run(
        tools.need("/usr/bin/time"), "-f", "peak %M", *command, stdout=subprocess.DEVNULL
    )
    return int(re.search(r"peak (\d+)", run.err)[1]) / 1024


def row(what, ours, peer, ratio, unit, must=None, aim=None):
    unbounded = REAL or must is None
    holds = unbounded or (ratio <= must if aim < must else ratio >= must)
    if not holds:
        missed.append(what)
    bounds = "" if unbounded else f"{must:>6}{aim:>6}  {'ok' if holds else 'MISSED'}"
    times = f"{ours * 1e3:>9.1f} ms{peer * 1e3:>9.1f} ms"
    print(f"{what:<42}{times}{ratio:>9.3g}{unit:<3}{bounds}", flush=True)
