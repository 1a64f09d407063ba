"""Prints where an interpreter finds packages, and which wheels it takes.

gpuprobe passes this text to `python -c`, so it has to run on old releases of Python too.
"""

import sys

sys.path[:] = [folder for folder in sys.path if folder]  # "" is the current folder.

import os  # noqa: E402
import sysconfig  # noqa: E402


def say(key: str, value: str) -> None:
    os.write(1, os.fsencode("\ngpuprobe:" + key + ":" + value + "\n"))


say("python", sys.executable)
say("prefix", sys.prefix)
say("headers", sysconfig.get_paths()["include"])
if sys.implementation.name == "cpython":
    threads = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
    say("abi", "cp" + str(sys.version_info[0]) + str(sys.version_info[1]) + threads)
for folder in sys.path:
    say("folder", os.path.abspath(folder))
say("end", "")
