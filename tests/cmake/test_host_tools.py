"""The probe, when it has to be compiled."""

import os
import shutil
import signal
import time

import pytest

from support import tools
from support.project import (
    FIND,
    FROM_SOURCE,
    copy_of_sources,
)


@pytest.mark.slow
def test_read_only_sources_and_the_probe_compiled_once(world, project):
    copy = copy_of_sources(world, "lib [é]")
    world.run("chmod", "-R", "a-w", copy)
    before = sorted(copy.rglob("*"))
    project.find = f"-DGpuProbe_DIR={copy}/cmake"
    world.gpus(90)
    assert project.write("find_package(GpuProbe REQUIRED)\nproject(app NONE)").list() == "90"
    (probe,) = project.binary.glob("CMakeFiles/GpuProbe/host-*/gpuprobe-probe")
    stamp = probe.stat().st_mtime_ns
    assert project.list() == "90" and probe.stat().st_mtime_ns == stamp
    assert sorted(copy.rglob("*")) == before


@pytest.mark.slow
def test_a_prebuilt_probe_that_cannot_run_is_compiled(world, project):
    prefix = shutil.copytree(tools.PREFIX, world.folder / "foreign", symlinks=True)
    (prefix / "libexec/gpuprobe/gpuprobe-probe").write_bytes(b"\x7fELF for another processor\0")
    project.find = f"-DCMAKE_PREFIX_PATH={prefix}"
    assert project.list(GPUPROBE_TARGETS="H100") == "90"


def test_a_probe_that_does_not_compile_is_not_a_missing_gpu(project):
    project.find = FROM_SOURCE
    run = project.configure(GPUPROBE_HOST_CXX="/bin/false")
    assert run.status == 1 and "no-gpu" not in run.err
    assert run.err.count("[probe-build-failed]") == 1
    assert "build.log" in run.err and list(project.binary.rglob("build.log"))


def compiler_calls(world):
    log = world.folder / "compilations"
    return log.read_text() if log.exists() else ""


def probes_compiled(world):
    return compiler_calls(world).count("draft-")


def use_own_cache(world, project):
    """Also has the host compiler keep a log."""
    compiler = world.script("cxx", f'echo "$@" >>"{world.folder}/compilations"\nexec g++ "$@"')
    world.env.update(GPUPROBE_HOST_CXX=str(compiler), XDG_CACHE_HOME=str(world.folder / "cache"))
    project.find = FROM_SOURCE
    return world.folder / "cache/gpuprobe/v1/tools"


@pytest.mark.slow
def test_the_cache_serves_new_trees_until_it_is_damaged(world, project):
    cached = use_own_cache(world, project)
    cached.parent.mkdir(parents=True, mode=0o700)
    cached.mkdir()
    for age in range(20):
        os.utime(world.write(f"{cached}/old-{age}", ""), (age, age))
    project.file("fleet/node.csv", "NVIDIA H100, 9.0\n")
    for _ in range(2):
        assert project.anew().list(GPUPROBE_TARGETS="fleet") == "90"
    assert probes_compiled(world) == 1 and len(list(cached.iterdir())) == 12
    (probe,) = cached.glob("probe-*")
    probe.write_bytes(probe.read_bytes().replace(b"no GPU", b"no CPU"))
    assert "GpuProbe: no GPU" in project.anew().configure().succeeded().out
    assert probes_compiled(world) == 2


@pytest.mark.slow
def test_a_changed_source_is_compiled_anew(world, project):
    assert project.list(FROM_SOURCE, GPUPROBE_TARGETS="H100") == "90"
    copy = copy_of_sources(world, "edited")
    header = copy / "src/base/text.hpp"
    header.write_text(f"#include <no-such-header>\n{header.read_text()}")
    assert "[probe-build-failed]" in project.configure(GpuProbe_DIR=copy / "cmake").err


@pytest.mark.parametrize("on_windows", [False, True])
@pytest.mark.parametrize("tool", ["probe", "helper"])
def test_a_tools_key_covers_every_file_that_the_compiler_reads(world, tool, on_windows):
    script = f"""cmake_policy(VERSION 3.22)
foreach(name state modules tool_inputs)
  include("{tools.SOURCE}/cmake/detail/${{name}}.cmake")
endforeach()
set(CMAKE_HOST_WIN32 {on_windows})
set_property(GLOBAL PROPERTY _GPUPROBE_DATA "{tools.SOURCE}")
_gpuprobe_tool_files(files {tool})
_gpuprobe_write_unit(unit.cpp "${{files}}")
message("${{files}}")"""
    covered = world.run("cmake", "-P", world.write("files.cmake", script)).succeeded().err
    (world.folder / "src").symlink_to(tools.SOURCE / "src")
    rule = world.run("g++", "-std=c++17", "-Isrc", "-Isrc/include", "-M", "-MG", "unit.cpp")
    read = {word[4:] for word in rule.succeeded().out.split() if word.startswith("src/")}
    assert "base/text.hpp" in read and read <= set(covered.strip().split(";"))


@pytest.mark.slow
def test_the_probe_compiles_in_as_many_parts_as_the_user_allows_up_to_eight(world, project):
    use_own_cache(world, project)
    assert project.list(GPUPROBE_TARGETS="H100", env={"CMAKE_BUILD_PARALLEL_LEVEL": "64"}) == "90"
    assert compiler_calls(world).count(" -c ") == 8


@pytest.mark.slow
def test_a_cache_that_others_can_write_to_runs_nothing(world, project):
    project.list(FROM_SOURCE, GPUPROBE_TARGETS="H100")
    open_cache = shutil.copytree(world.env["XDG_CACHE_HOME"], world.folder / "open")
    (open_cache / "gpuprobe/v1").chmod(0o777)
    before = sorted(open_cache.rglob("*"))
    project.anew().list(FROM_SOURCE, GPUPROBE_TARGETS="H100", env={"XDG_CACHE_HOME": open_cache})
    assert list(project.binary.rglob("build.log")) and sorted(open_cache.rglob("*")) == before


@pytest.mark.slow
def test_a_killed_configure_and_several_at_once(world, project):
    world.gpus(90)
    use_own_cache(world, project)
    source = project.write(FIND).source
    command = [project.cmake, "-S", source, "-G", "Ninja", FROM_SOURCE, "-B"]
    with world.start(*command, "one", start_new_session=True) as killed:
        while killed.poll() is None and " -c " not in compiler_calls(world):
            time.sleep(0.005)
        os.killpg(killed.pid, signal.SIGKILL)
    for process in [world.start(*command, tree) for tree in ("one", "one", "two")]:
        out, err = process.communicate()
        assert b"list=<90>" in out and b"GpuProbe" not in err
    before = probes_compiled(world)
    assert project.list() == "90" and probes_compiled(world) == before


@pytest.mark.parametrize("tool", ["probe", "helper"])
@pytest.mark.slow
def test_a_tool_compiles_as_one_unit_as_on_a_single_core(world, tool):
    script = f"""cmake_policy(VERSION 3.22)
include("{tools.SOURCE}/cmake/detail/modules.cmake")
_gpuprobe_modules(modules "{tools.SOURCE}/src" cmake_{tool})
_gpuprobe_module_files(files "{tools.SOURCE}/src" posix ${{modules}})
_gpuprobe_write_unit(unit.cpp "${{files}}")"""
    world.run("cmake", "-P", world.write("unit.cmake", script)).succeeded()
    folders = [f"-I{tools.SOURCE}/{name}" for name in ("src", "src/include")]
    world.run("g++", "-std=c++17", *folders, "unit.cpp", "-ldl").succeeded()
    assert world.run("./a.out").out.startswith(f"gpuprobe-{tool}")
