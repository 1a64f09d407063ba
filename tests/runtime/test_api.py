"""The C++ and C API, linked as pkg-config says."""

import shlex
import shutil

import pytest

from support import tools
from support.project import KERNEL
from support.world import World

HERE = tools.SOURCE / "tests/runtime"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """pkg-config cannot quote a path with a space and an accent."""
    return shutil.copytree(
        tools.PREFIX, tmp_path_factory.mktemp("package") / "prefix", symlinks=True
    )


def link_flags(world, prefix, *options):
    run = world.run(
        tools.program("pkg-config"),
        "--cflags",
        "--libs",
        *options,
        "gpuprobe",
        env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"},
    )
    return [*shlex.split(run.succeeded().out), f"-Wl,-rpath,{prefix}/lib"]


@pytest.fixture(scope="module")
def user(tmp_path_factory, prefix):
    world = World(tmp_path_factory.mktemp("user"))
    world.run(
        "g++", "-mf16c", "-fopenmp", HERE / "api_user.cpp", *link_flags(world, prefix)
    ).succeeded()
    return world.folder / "a.out"


@pytest.mark.parametrize("static", [False, True])
def test_c(world, prefix, static):
    flags = link_flags(world, prefix, *(["--static"] if static else []))
    flags = [flag.replace("-lgpuprobe", "-l:libgpuprobe.a") if static else flag for flag in flags]
    world.run("gcc", "-std=c99", "-Wall", "-Werror", HERE / "api_user.c", *flags).succeeded()
    run = world.machine("workstation").run("./a.out").succeeded()
    assert run.err == "" and run.out.splitlines() == [
        "2 2 1 1 -1",
        "1 0",
        "1 sm_75",
        "1 fails",
        "1 cuda:1",
        "1 false",
        "1 1",
        "1 ok",
        "1 true",
        "1 python3",
        "1 6000",
        "1 0",
        "0 wait-timeout",
        "0 bad-input",
        "0 bad-input",
        "0 bad-input",
        "0 null",
    ]


def test_only_public_symbols_are_exported(world):
    names = [
        line.split(" ", 2)[2]
        for line in world.run(
            "nm", "-DC", "--defined-only", tools.PREFIX / "lib/libgpuprobe.so"
        ).out.splitlines()
    ]
    assert "gpuprobe_probe" in names
    assert [name for name in names if not name.startswith("gpuprobe") or "detail" in name] == []


def test_a_verdict_for_each_gpu(world, user):
    run = world.gpus(50, 90, 120).run(user, "verify", "architectures=90")
    assert run.json["ok"] and [(gpu["verdict"], gpu["fits"]) for gpu in run.json["devices"]] == [
        ("fails", False),
        ("runs", True),
        ("jit", True),
    ]
    assert world.initialisations() == ["cuInit"]


@pytest.mark.parametrize(
    ("build", "request_", "name"),
    [
        ("architectures=80", "auto", "cuda:2"),
        ("architectures=80", "cuda:1", "cuda:1"),
        ("architectures=80", "cuda:0", None),
        ("architectures=80", "cuda:9", None),
        ("architectures=80", "gpu", None),
        ("architectures=80", "cpu", "cpu"),
        ("architectures=120", "auto", "cpu"),
        ("", "auto", "cpu"),
        ("architectures=80 FEATURES=fp8", "cuda", "cuda:1"),
    ],
)
def test_choose_device(world, user, build, request_, name):
    choice = world.gpus(75, 90, 86).run(user, "choose", build, request_).json
    assert (choice["name"], choice["ok"]) == (name, name is not None)
    assert choice["findings"] or choice["device"] or request_ == "cpu"


def test_this_build_is_not_this_machine(world, user):
    world.system_file("/proc/cpuinfo", "flags : avx2\n")
    found = world.run(user, "features", "").json["features"]
    assert [
        (found[name]["in_build"], found[name]["on_machine"]) for name in ("f16c", "avx2", "cudnn")
    ] == [(True, False), (False, True), (False, True)]
    assert found["openmp"]["in_build"]


@pytest.mark.without_asan
def test_loaded_libraries_on_request(world, user):
    world.run(
        tools.nvcc(),
        "-shared",
        "-Xcompiler=-fPIC",
        "-gencode=arch=compute_80,code=sm_80",
        world.write("k.cu", KERNEL),
        "-o",
        "libold.so",
    ).succeeded()
    env = {"LD_PRELOAD": world.folder / "libold.so"}
    assert world.gpus(90).run(user, "verify", "architectures=90", env=env).json["ok"]
    run = world.run(user, "libraries", "architectures=90", env=env)
    assert not run.json["ok"] and "libold.so" in run.json["findings"][0]["message"]


@pytest.mark.parametrize(
    ("action", "status"), [("fork", "0"), ("in-process", "3"), ("forked", "0")]
)
def test_forks(world, user, action, status):
    assert world.gpus(90).run(user, action, "architectures=90").out.strip() == status


@pytest.mark.parametrize("action", ["ignore-sigchld", "reap-sigchld", "after-init"])
def test_hosts_with_their_own_ways(world, user, action):
    assert world.gpus(90).run(user, action, "architectures=90").json["ok"]


@pytest.mark.parametrize("action", ["ignore-sigchld", "reap-sigchld"])
def test_a_crash_is_seen_although_the_host_takes_the_status(world, user, action):
    assert (
        "probe-crashed"
        in world.gpus(90, faults={"cuInit": "crash"}).run(user, action, "architectures=90").codes
    )


@pytest.mark.slow
def test_many_threads_under_tsan(world, project):
    text = f'project(app CXX)\nfind_package(GpuProbe REQUIRED)\nadd_executable(app "{HERE}/api_user.cpp")\ntarget_link_libraries(app GpuProbe::runtime)'
    project.write(text).make(CMAKE_CXX_FLAGS="-fsanitize=thread", GPUPROBE_BUILD_RUNTIME="ON")
    # GCC 12's sanitizer needs addresses that are not randomised.
    run = world.gpus(90).run(
        "setarch",
        "-R",
        project.binary / "app",
        "threads",
        "architectures=90",
        env={"TSAN_OPTIONS": "die_after_fork=0", "GPUPROBE_TIMEOUT": "3"},
    )
    # The sanitizer may fork with one of its own locks held, and that child then times out.
    assert (run.status, run.err) == (0, "") and sum(map(int, run.out.split())) > 48


def test_many_threads_get_every_answer(world, user):
    assert world.gpus(90).run(user, "threads", "architectures=90").out.split() == ["12"] * 8
