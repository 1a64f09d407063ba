"""Runs clang-tidy on every C and C++ file.

Most of its time goes into the standard headers, so a module's files are checked as one unit where
they can be compiled as one.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
UNITS = ROOT / "build/tidy"
ALONE = ("main.cpp", "command_line.cpp", "vendor_headers.cpp")
# The analyser follows fewer paths through each function than its default, which takes minutes.
DEPTH = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=15000"]


def compile_flags(preset: str) -> dict[Path, list[str]]:
    """The include folders and macros of each file that a preset builds."""
    flags: dict[Path, list[str]] = {}
    for entry in json.loads((ROOT / "build" / preset / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        source = Path(entry["file"])
        unity = source.parent.name == "Unity"
        files = re.findall(r'#include "(.*)"', source.read_text()) if unity else [source]
        kept = [
            word
            for before, word in zip(["", *words], words)
            if word.startswith(("-I", "-D", "-isystem")) or before == "-isystem"
        ]
        flags.update({Path(file).resolve(): kept for file in files})
    return flags


def mingw_flags() -> list[str]:
    compiler = ["x86_64-w64-mingw32-g++-posix", "-print-file-name=include/c++"]
    headers = subprocess.check_output(compiler, text=True).strip()
    return [
        "--target=x86_64-w64-mingw32",
        "-isystem",
        headers,
        "-isystem",
        f"{headers}/x86_64-w64-mingw32",
    ]


def commands() -> list[list[str]]:
    linux, windows = compile_flags("dev"), compile_flags("windows")
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.cpp", "*.c"]
    units: dict[tuple[str, ...], list[Path]] = {}
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        path = ROOT / name
        if path in linux:
            flags = linux[path]
        elif path in windows:
            flags = windows[path] + mingw_flags()
        else:  # Examples, fuzzers and the tests' own programs.
            flags = [
                f"-I{ROOT}/src",
                f"-I{ROOT}/src/include",
                f"-I{UNITS}",
                f"-isystem{os.environ['GPUPROBE_DEV_TOOLS']}/nvcc-13.0/include",
                f"-isystem{sysconfig.get_path('include')}",
                *linux[ROOT / "tests/standin/cuda.cpp"],
            ]
        together = name.startswith(("src/", "tests/unit/")) and path.name not in ALONE
        standard = "-std=c99" if path.suffix == ".c" else "-std=c++17"
        unit = "/".join(name.split("/")[:2]) if together else name
        units.setdefault((unit, standard, *flags), []).append(path)

    found = []
    for number, ((_, *flags), paths) in enumerate(sorted(units.items())):
        source = paths[0]
        if len(paths) > 1:
            source = UNITS / f"UnifiedSource{number}.cpp"  # The analyser follows includes of such.
            source.write_text("".join(f'#include "{path}"  // NOLINT\n' for path in paths))
        config = ROOT / ("tests" if ROOT / "tests" in paths[0].parents else "") / ".clang-tidy"
        found.append(
            ["clang-tidy", "--quiet", f"--config-file={config}", str(source), "--", *flags, *DEPTH]
        )
    return found


def run(command: list[str]) -> bool:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    # The examples need a gpu_config.h, which the module writes in a script too.
    UNITS.mkdir(parents=True, exist_ok=True)
    script = [
        "cmake",
        "-DGPUPROBE_TARGETS=H100",
        "-DGPUPROBE_CACHE_DIR=OFF",
        f"-DCUDNN_ROOT={os.environ['GPUPROBE_DEV_TOOLS']}/nvcc-13.0",
        "-P",
        str(ROOT / "cmake/GpuProbeConfig.cmake"),
    ]
    subprocess.run(script, cwd=UNITS, check=True, stdout=subprocess.DEVNULL)
    (UNITS / "gpuprobe/include/gpu_config.h").replace(UNITS / "gpu_config.h")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(run, commands()))) else 1


if __name__ == "__main__":
    sys.exit(main())
