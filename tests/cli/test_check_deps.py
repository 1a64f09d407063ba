"""gpuprobe check --deps, against the real loader."""

import os
import re

import pytest

from support import tools
from support.binaries import verdict
from support.wheels import Environment

LINK = "-Wl,--no-as-needed,--allow-shlib-undefined"


@pytest.fixture
def files(world):
    return Environment(world)


def program(world, *flags, source="int main(void) { return 0; }"):
    world.run("gcc", world.write("m.c", source), LINK, *flags, "-o", "app").succeeded()


def taken_by_us(world, **env):
    report = world.gpuprobe("check", "--json", "--deps", "app", "--targets", "A100", **env).json
    return sorted(
        str((world.folder / file["path"]).resolve())
        for file in report["files"]
        if "libk" in file["path"]
    )


def taken_by_ldd(world, **env):
    paths = re.findall(
        r"(\S*/libk\S*) \(0x", world.run("ldd", "app", env=env).out.replace(str(world.folder), ".")
    )
    return sorted(str((world.folder / path).resolve()) for path in paths)


@pytest.mark.parametrize("tags", ["--enable-new-dtags", "--disable-new-dtags"])
@pytest.mark.parametrize("path", ["", "{}/b", "$ORIGIN/c", "$ORIGIN/d/$LIB", "{}/e"])
def test_the_copy_that_wins_is_the_loaders(world, files, tags, path):
    files.site = world.folder
    for folder in (
        "a",
        "b",
        "c",
        "d/lib/x86_64-linux-gnu",
        "d/lib64",
        "e",
        "e/glibc-hwcaps/x86-64-v2",
    ):
        library = files.library(f"{folder}/libk.so.1", kernels=["sm_80"])
    program(world, library, f"-Wl,{tags},-rpath,$ORIGIN/a")
    env = {"LD_LIBRARY_PATH": path.format(world.folder)}
    assert taken_by_us(world, **env) == taken_by_ldd(world, **env) != []


def cached_copies(world, files, layout="new"):
    files.site = world.folder
    copies = [files.library(f"{folder}/libk.so.1", kernels=["sm_80"]) for folder in ("z", "a")]
    program(world, copies[0])
    configuration = world.write("ld.so.conf", "".join(f"{path.parent}\n" for path in copies))
    cache = world.system_file("/etc/ld.so.cache")
    world.run("/sbin/ldconfig", "-X", "-c", layout, "-f", configuration, "-C", cache).succeeded()
    return cache, copies


@pytest.mark.parametrize("layout", ["new", "compat"])
def test_the_order_of_the_cache(world, files, layout):
    _, copies = cached_copies(world, files, layout)
    assert taken_by_us(world) == [str(copies[0])]


@pytest.mark.parametrize("size", [0, 22, 100])
def test_a_cache_that_is_cut_short_lists_nothing(world, files, size):
    cache, _ = cached_copies(world, files)
    cache.write_bytes(cache.read_bytes()[:size])
    run = world.gpuprobe("check", "--deps", "app", "--targets", "A100")
    assert run.status == 3 and "libk.so.1" in run.out


@pytest.mark.parametrize(
    ("old_symbol", "old_version", "named"), [("g", "V2", "f@V2"), ("f", "V1", "f@V2")]
)
def test_a_missing_symbol_names_both_copies_and_the_variable(
    world, files, old_symbol, old_version, named
):
    for folder, symbol, version in (("old", old_symbol, old_version), ("new", "f", "V2")):
        script = world.write("v.map", f"{version} {{ global: *; }};")
        library = files.library(
            f"{folder}/libk.so.1", f"void {symbol}(void) {{}}", f"-Wl,--version-script={script}"
        )
    program(
        world,
        library,
        f"-Wl,-z,now,-rpath,{library.parent}",
        source="void f(void); int main(void) { f(); }",
    )
    env = {"LD_LIBRARY_PATH": files.site / "old"}
    run = world.gpuprobe("check", "--deps", "app", "--targets", "A100", **env)
    assert world.run("./app", env=env).status != 0 and run.status == 1
    for words in (
        "[undefined-symbol]",
        named,
        "old/libk.so.1 does not have",
        "new/libk.so.1, which would do",
        "out of LD_LIBRARY_PATH",
    ):
        assert words in run.err
    assert (
        world.run("./app").status
        == world.gpuprobe("check", "--deps", "app", "--targets", "A100").status
        == 0
    )


def test_a_missing_library_is_a_no_on_this_machine_only(world, files):
    program(world, files.library("libk.so.1"))
    run = world.gpus(80).gpuprobe("check", "app")
    assert run.status == 1 and run.out.endswith("no, app needs libk.so.1, which cannot be found\n")
    assert world.gpuprobe("check", "--deps", "app", "--targets", "A100").status == 3


@pytest.mark.parametrize(("named", "status"), [("wheel", 3), ("dist", 3), (".", 0)])
def test_files_in_an_archive_are_not_taken_as_followed(world, files, named, status):
    library = files.library("mine/libmine.so", kernels=["sm_80"])
    wheel = files.install("mine", "1.0", library).wheel("mine")
    path = wheel if named == "wheel" else named
    world.gpuprobe("check", path, "--targets", "A100").succeeded()
    run = world.gpuprobe("check", "--deps", path, "--targets", "A100")
    assert run.status == status and "inside archives" in run.err


def test_a_plug_ins_symbols_may_be_its_programs(world, files):
    plug_in = files.library(
        "plug.so",
        "void host(void); void PyErr_Clear(void); void f(void) { host(); PyErr_Clear(); }",
    )
    run = world.gpuprobe("check", "--deps", plug_in, "--targets", "A100").succeeded()
    assert "warning [undefined-symbol]" in run.err and "needs host, which" in run.err


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs.github.com/spec/v1\n" * 3])
def test_the_loader_stops_at_a_damaged_copy(world, files, content):
    program(world, files.library("libk.so.1"), f"-Wl,-rpath,{files.site}")
    env = {"LD_LIBRARY_PATH": world.write("bad/libk.so.1", content).parent}
    run = world.gpuprobe("check", "--deps", "app", "--targets", "A100", **env)
    assert world.run("./app", env=env).status != 0 and run.status == 3 and "damaged copy" in run.err


def test_the_loader_does_not_search_for_itself(world):
    program(world)
    name = re.search(r"ld-linux\S+", world.run("ldd", "app").out)[0]
    env = {"LD_LIBRARY_PATH": world.write(f"bad/{name}", "").parent}
    world.run("./app", env=env).succeeded()
    world.gpuprobe("check", "--deps", "app", "--targets", "A100", **env).succeeded()


def test_a_library_that_may_not_be_read_is_passed_over(world, files):
    good = files.library("good/libk.so.1", kernels=["sm_80"])
    program(world, good)
    locked = files.library("locked/libk.so.1", kernels=["sm_90"])
    locked.chmod(0)
    env = {"LD_LIBRARY_PATH": f"{locked.parent}:{good.parent}"}
    # Root reads any file, unless it gives that up.
    limited = [tools.program("setpriv"), "--bounding-set=-dac_override,-dac_read_search"]
    user = limited if os.geteuid() == 0 else []
    world.run(*user, "./app", env=env).succeeded()
    world.run(*user, tools.GPUPROBE, "check", "app", "--targets", "A100", env=env).succeeded()


def test_a_file_for_another_processor_needs_its_own_libraries_and_not_the_systems(world):
    compiler = tools.program("aarch64-linux-gnu-gcc")
    source = world.write("m.c", "int main(void) { return 0; }")
    world.run(compiler, "-shared", source, "-o", "libk.so").succeeded()
    world.run(compiler, source, LINK, "-L.", "-lk", "-Wl,-rpath,$ORIGIN", "-o", "app").succeeded()
    assert verdict(world, "app", "A100") == "no-gpu-code"
    (world.folder / "libk.so").unlink()
    assert verdict(world, "app", "A100") == "unknown"


@pytest.mark.parametrize(("version", "expected"), [("9.10.2", 0), ("9.19.0", 1)])
def test_a_cudnn_that_has_dropped_the_gpu(world, version, expected):
    cudnn = world.library(f"dnn/libcudnn.so.{version}", "void cudnnCreate(void) {}")
    source = "void cudnnCreate(void); void f(void) { cudnnCreate(); }"
    user = world.library(
        "libuser.so.1", source, cudnn, f"-Wl,--disable-new-dtags,-rpath,{cudnn.parent}"
    )
    assert world.gpus(70).gpuprobe("check", user).status == expected
    assert world.gpus(80).gpuprobe("check", user).status == 0
