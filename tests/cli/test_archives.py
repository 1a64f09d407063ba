"""Archives are known by their bytes, and one that is damaged is never a yes."""

import bz2
import gzip
import lzma
import signal
import subprocess
import time
import zipfile

import pytest

from support import tools
from support.images import tar_of
from support.wheels import Environment


def zstd(data):
    command = [tools.program("zstd"), "--check"]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


@pytest.fixture
def env(world):
    return Environment(world)


def check(world, path):
    return world.gpuprobe("check", path, "--targets", "A100")


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstd])
def test_a_checksum_that_is_wrong_or_cut_off(world, env, pack):
    whole = pack(tar_of({"k.so": env.library("k.so", kernels=["sm_80"]), "rest": bytes(99999)}))
    for name in ("download", "folder/download"):
        world.write(name, whole)
        check(world, name.split("/")[0]).succeeded()
    wrong = bytearray(whole)
    wrong[-6 if pack is gzip.compress else -3] ^= 1
    for content in (bytes(wrong), whole[:-3]):
        assert check(world, world.write("bad.tar.gz", content)).status == 3


def test_a_tar_archive_that_ends_between_two_members(world, env):
    library = env.library("k.so", kernels=["sm_80"])
    whole = tar_of({"k.so": library, "other.so": library})
    cut = whole[: whole.index(b"other.so")]
    for content in (cut, gzip.compress(cut)):
        assert "cut short" in check(world, world.write("cut.tar", content)).text


def test_a_wheel_without_its_suffix_and_a_checkpoint_beside_it(world, env):
    env.install("ext", "1", env.library("ext/k.so", kernels=["sm_80"]))
    env.wheel("ext").rename(world.folder / "dist/download")
    with zipfile.ZipFile(world.folder / "dist/model.pt", "w") as checkpoint:
        checkpoint.writestr("data.pkl", "")
    world.write("dist/page.1.gz", gzip.compress(b"text"))
    assert "ext 1" in check(world, "dist").succeeded().out


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("name", ["bad.so", "bad.py"])
def test_a_bad_member_is_named_and_hides_no_other(world, env, method, name):
    with zipfile.ZipFile(path := world.folder / "a.zip", "w", method) as archive:
        archive.write(env.library("good.so", kernels=["sm_80"]), name)
        archive.write(env.library("k.so", kernels=["sm_90"]), "k.so")
    content = bytearray(path.read_bytes())
    content[40:140] = b"\xff" * 100
    run = check(world, world.write("a.zip", bytes(content)))
    assert run.status == 1 and f"a.zip/{name}" in run.err and "k.so needs 9.0" in run.text


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_copy_outlasts_the_program(world, number):
    with zipfile.ZipFile(world.folder / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.so", b"\x7fELF" + bytes(100 << 20))
    scratch = world.write("tmp/kept", "").parent
    with world.start(tools.GPUPROBE, "check", "big.zip", env={"TMPDIR": scratch}) as process:
        while process.poll() is None:
            with open(f"/proc/{process.pid}/io") as counts:
                if int(counts.read().split()[3]) > 1 << 20:
                    process.send_signal(number)
                    break
            time.sleep(0.001)
    assert process.returncode == -number and [path.name for path in scratch.iterdir()] == ["kept"]


def test_a_zip_of_programs_without_its_suffix(world, env):
    world.write("dist/good.so", env.library("good.so", kernels=["sm_80"]).read_bytes())
    with zipfile.ZipFile(world.folder / "dist/bundle", "w") as bundle:
        bundle.write(env.library("server", kernels=["sm_90"]), "server")
    assert check(world, "dist").status == 1
