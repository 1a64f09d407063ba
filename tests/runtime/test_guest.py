"""The runtime library in programs that make asking hard."""

import grp
import os
import shutil

import pytest

from support import tools
from support.world import World

LINK = [f"-I{tools.PREFIX}/include", tools.PREFIX / "lib/libgpuprobe.a", "-pthread", "-ldl"]


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("guest"))
    world.run("g++", tools.SOURCE / "tests/runtime/guest.cpp", *LINK).succeeded()
    return world.folder / "a.out"


@pytest.mark.parametrize("situation", ["no-fork", "child-is-killed", "huge", "held-lock"])
def test_a_healthy_gpu_is_found(world, guest, situation):
    assert world.gpus(90).run(guest, situation).succeeded().out.split() == ["1"]


def test_a_mistyped_timeout_costs_no_gpu(world, guest):
    assert world.gpus(90).run(guest, "plain", env={"GPUPROBE_TIMEOUT": "30s"}).out.split() == ["1"]


@pytest.mark.slow
def test_threads_that_load_libraries_never_stall_a_call(world, guest):
    libraries = [world.library(f"lib{name}.so.1", "int x;") for name in "ab"]
    del world.gpus(90).env["STANDIN_LOG"]
    assert world.run(guest, "loading", *libraries).succeeded().out.split() == ["2000"]


@pytest.mark.parametrize("setting", ["_GLIBCXX_USE_CXX11_ABI=0", "_GLIBCXX_DEBUG"])
def test_another_abi_does_not_link_and_says_why(world, setting):
    source = world.write(
        "m.cpp", "#include <gpuprobe/gpuprobe.hpp>\nint main() { gpuprobe::probe(); }"
    )
    run = world.run("g++", f"-D{setting}", source, *LINK)
    assert run.status != 0 and f"put{setting.split('=')[0]}_in_CMAKE_CXX_FLAGS" in run.err


def test_a_setgid_program_runs_nothing_that_the_environment_names(world, guest):
    groups = [group.gr_gid for group in grp.getgrall()] if os.geteuid() == 0 else os.getgroups()
    others = [group for group in groups if group != os.getgid()]
    if not others or os.statvfs(world.folder).f_flag & os.ST_NOSUID:
        pytest.skip("no setgid program can be made here")
    compiler = world.script("bin/nvcc", f"touch '{world.folder}/ran'")
    env = {"CUDACXX": compiler, "PATH": f"{compiler.parent}:/usr/bin", "CUDA_PATH": world.folder}
    privileged = shutil.copy(guest, world.folder)
    os.chown(privileged, -1, others[0])
    os.chmod(privileged, 0o2755)
    assert str(compiler) not in world.run(privileged, "probe", env=env).succeeded().out
    assert not (world.folder / "ran").exists()
    world.run(guest, "probe", env=env).succeeded()
    assert (world.folder / "ran").exists()


@pytest.mark.without_asan
def test_a_thread_that_waits_can_be_cancelled(world, guest):
    assert world.gpus({"capability": 80, "load": 99}).run(
        guest, "cancel"
    ).succeeded().out.split() == ["1"]


@pytest.mark.parametrize("host_has_libstdcxx", [True, False])
@pytest.mark.without_asan
def test_a_plug_in_that_links_it_can_be_unloaded(world, host_has_libstdcxx):
    plug_in = '#include <gpuprobe/gpuprobe.h>\nint ask(void) { return gpuprobe_is_available(""); }'
    hiding = [] if host_has_libstdcxx else ["-Wl,--exclude-libs,ALL"]
    world.run(
        "gcc",
        "-shared",
        "-fPIC",
        world.write("p.c", plug_in),
        *LINK,
        "-lstdc++",
        *hiding,
        "-o",
        "p.so",
    ).succeeded()
    host = """#include <dlfcn.h>
    int main(void) {
      void* plug_in = dlopen("./p.so", RTLD_NOW);
      if (!((int (*)(void))dlsym(plug_in, "ask"))()) return 1;
      dlclose(plug_in);
      return dlopen("./p.so", RTLD_NOW | RTLD_NOLOAD) ? 2 : 0;
    }"""
    libraries = ["-Wl,--no-as-needed", "-lstdc++"] if host_has_libstdcxx else []
    world.run("gcc", world.write("host.c", host), *libraries, "-ldl").succeeded()
    world.gpus(90).run("./a.out").succeeded()
