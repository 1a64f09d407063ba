"""gpuprobe check on environments, wheels and other archives."""

import io
import json
import tarfile
import zipfile

import pytest

from support import tools
from support.binaries import verdict
from support.wheels import Environment


@pytest.fixture
def env(world):
    return Environment(world).with_torch()


def packages(world, *arguments):
    report = world.gpuprobe("check", "--json", *arguments).json
    return {
        package["name"]: [gpu["verdict"] for gpu in package["targets"]]
        for package in report["packages"]
    }


def tar(world, name, members, mode="w"):
    with tarfile.open(world.folder / name, mode) as archive:
        for member, content in members.items():
            entry = tarfile.TarInfo(member)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return world.folder / name


def test_an_environment_is_answered_by_package(world, env):
    run = world.gpuprobe("check", env.prefix, "--targets", "A100;V100")
    assert run.status == 1 and run.out.endswith(
        "A100: yes, without some kernels of libtorch_cuda.so\n"
        "V100: no, torch 2.16.0 needs 7.5 or newer\n"
    )
    assert run.err.count("error") == 1 and "+cu126" in run.err and "nccl" not in run.out + run.err
    assert (
        "libnccl.so.2"
        in world.gpuprobe("check", env.prefix, "--targets", "A100", "--verbose").succeeded().out
    )


def test_a_driver(world, env):
    for targets in (["--targets", "A100"], []):
        run = world.gpuprobe("check", env.wheel("torch"), *targets, "--driver", "535.54.03")
        assert run.status == 1 and "needs driver 580 or newer" in run.err
        assert world.gpuprobe("check", env.wheel("torch"), *targets, "--driver", "580").status == 0
    assert world.gpuprobe("check", env.prefix, "--driver", "12.2").status == 2


def test_without_targets_it_says_what_a_wheel_serves(world, env):
    out = world.gpuprobe("check", env.wheel("torch")).succeeded().out
    assert (
        "torch 2.16.0" in out
        and "Turing, Ampere, Ada, Hopper" in out
        and "driver 580 or newer" in out
    )


def test_an_extension_follows_its_framework_and_a_framework_its_cudnn(world, env):
    env.install(
        "vision",
        "1.0",
        env.library("vision/_C.so", kernels=["sm_75 compute_75"]),
        requires=["torch"],
    )
    assert packages(world, env.prefix, "--targets", "H100;12.0")["vision"] == ["jit", "fails"]
    env.remove("nvidia-cudnn-cu13")
    env.install(
        "nvidia-cudnn-cu13", "9.20.0.4", env.library("nvidia/lib/libcudnn.so.9", kernels=["sm_80"])
    )
    assert (
        "no, nvidia-cudnn-cu13 9.20.0.4 needs 8.0 or newer"
        in world.gpuprobe("check", env.prefix, "--targets", "T4").out
    )


def test_variants_are_alternatives_and_torch_picks_one(world, env):
    variants = [
        env.library("bits/libbits_cuda129.so", kernels=["sm_70 sm_80"], toolkit="12.9"),
        env.library("bits/libbits_cuda130.so", kernels=["sm_80"]),
        env.library("bits/libcupti.so.13", kernels=["sm_90"]),
    ]
    env.install("bits", "1.0", *variants, requires=["torch>=2"])
    assert packages(world, env.wheel("bits"), "--targets", "V100;T4;H100")["bits"] == [
        "runs",
        "runs",
        "fails",
    ]
    assert packages(world, env.prefix, "--targets", "T4;A100")["bits"] == ["fails", "runs"]


def test_what_serves_another_package_does_not_decide(world, env):
    env.install("hopper-kernels", "1.0", env.library("hopper/_C.so", kernels=["sm_90"]))
    assert verdict(world, env.prefix, "A100") == "fails"
    env.install(
        "server", "1.0", env.library("server/_C.so", kernels=["sm_80"]), requires=["Hopper_Kernels"]
    )
    assert verdict(world, env.prefix, "A100") == "runs"


def test_a_frameworks_cpu_build_is_a_no_when_a_gpu_is_asked_about(world, env):
    env.install("onnxruntime", "1.32.0", env.library("onnxruntime/state.so"))
    for path in (env.wheel("onnxruntime"), env.prefix):
        assert world.gpuprobe("check", path).status == 0
        for question in (["--targets", "A100"], ["--require-gpu-code"]):
            run = world.gpuprobe("check", "--json", path, *question)
            assert (run.status, run.codes) == (1, ["cpu-only-build"])


def test_a_file_without_gpu_code_is_a_no_only_when_some_is_required(world):
    assert verdict(world, "/bin/true", "A100") == "no-gpu-code"
    assert verdict(world, "/bin/true", "A100", "--require-gpu-code") == "fails"


def test_a_wheel_that_was_named_answers_for_itself(world, env):
    wheels = [env.wheel(name) for name in ("torch", "nvidia-nccl-cu13")]
    assert verdict(world, "dist", "A100") == "runs"
    assert world.gpuprobe("check", *wheels, "--targets", "A100").status == 1


def test_each_module_is_assessed_and_the_answer_names_what_is_left_out(world, env):
    modules = {"_core": "sm_80 sm_90", "_hopper": "sm_90a", "_fa2": "compute_80"}
    files = [
        env.library(f"serve/{name}.so", kernels=[code], toolkit="12.9")
        for name, code in modules.items()
    ]
    wheel = env.install("serve", "1.0", *files).wheel("serve")
    (answer,) = world.gpuprobe("check", "--json", wheel, "--targets", "A100").json["targets"]
    assert (answer["verdict"], answer["causes"]) == ("jit", [])
    assert answer["without"] == [f"{wheel}/serve/_hopper.so"]
    run = world.gpuprobe("check", "--json", wheel, "--targets", "A100", "--driver", "550")
    assert (run.status, run.json["verdict"]) == (3, "partial")
    assert run.json["targets"][0]["causes"] == [
        {"code": "ptx-too-new", "part": f"{wheel}/serve/_fa2.so"}
    ]


def test_a_side_library_does_not_speak_for_the_core_that_it_links(world, env):
    core = env.library("tensors/libcore.so", kernels=["sm_80 sm_90"])
    side = env.library("tensors/libside.so", "", core, kernels=["sm_75 sm_80 sm_90"])
    wheel = env.install("tensors", "1.0", side, core).wheel("tensors")
    assert [verdict(world, wheel, gpu) for gpu in ("T4", "A100")] == ["fails", "runs"]


def test_advice_says_when_another_build_would_lose_a_gpu_that_works(world, env):
    core = env.library("torch/lib/libtorch_cuda.so", kernels=["sm_80 sm_90 sm_120"])
    env.install("torch", "2.16.0", core, *env.site.glob("torch/**/*.py"))

    def fix(gpus):
        return world.gpuprobe("check", "--json", env.wheel("torch"), "--targets", gpus).json[
            "findings"
        ][0]["fix"]

    assert fix("V100;H100").endswith("+cu126.")
    assert "lacks some of the other GPUs" in fix("V100;RTX 5090")


@pytest.mark.parametrize("kind", ["tar", "tar.gz", "tar.bz2", "tar.xz", "conda", "wheel in a tar"])
def test_archives_are_read_in_place(world, env, kind):
    library = (env.site / "torch/lib/libtorch_cuda.so").read_bytes()
    index = {"info/index.json": json.dumps({"name": "libtorch", "version": "2.16.0"}).encode()}
    if kind == "conda":
        with zipfile.ZipFile(path := world.folder / "libtorch.conda", "w") as archive:
            for half, members in (("pkg", {"lib/libé.so": library}), ("info", index)):
                world.run(tools.program("zstd"), tar(world, f"{half}-x.tar", members)).succeeded()
                archive.write(world.folder / f"{half}-x.tar.zst", f"{half}-x.tar.zst")
    elif kind == "wheel in a tar":
        path = tar(world, "all.tar", {"dist/torch.whl": env.wheel("torch").read_bytes()})
    else:
        path = tar(world, f"libtorch.{kind}", {**index, "lib/libé.so": library}, f"w:{kind[4:]}")
    world.env["TMPDIR"] = str(world.write("tmp/kept", "").parent)
    assert list(packages(world, path, "--targets", "V100;A100").values()) == [["fails", "runs"]]
    assert [file.name for file in (world.folder / "tmp").iterdir()] == ["kept"]


def test_a_directml_build_is_no_cpu_build(world, env):
    env.install("onnxruntime-directml", "1.24.0", env.library("onnxruntime/DirectML.dll"))
    assert (
        "(DirectML)"
        in world.gpuprobe("check", env.wheel("onnxruntime-directml"), "--require-gpu-code")
        .succeeded()
        .out
    )


def test_no_member_is_written_under_its_own_name(world, env):
    library = (env.site / "nvidia/lib/libnccl.so.2").read_bytes()
    path = tar(world, "odd.tar", {"../up.so": library, f"{world.folder}/absolute.so": library})
    world.env["TMPDIR"] = str(world.write("tmp/kept", "").parent)
    assert verdict(world, path, "A100") == "fails"
    assert not [*world.folder.rglob("up.so"), *world.folder.rglob("absolute.so")]


def test_an_archive_that_cannot_be_read_is_named_and_no_pass(world, env):
    whole = env.wheel("torch").read_bytes()
    for content in (
        whole[:-200],
        whole[:200] + bytes(100) + whole[300:],
        b"<html>Not found</html>",
    ):
        world.write("dist/broken.whl", content)
        for path in ("dist", "dist/broken.whl"):
            run = world.gpuprobe("check", path, "--targets", "A100")
            assert run.status == 3 and "dist/broken.whl" in run.err


def test_a_conda_environment(world, env):
    library = env.library(
        "../../libtorch_cuda.so", kernels=["sm_75 sm_80 sm_90", "sm_90"]
    ).resolve()
    env.remove("torch")
    env.install("torch", "2.16.0", env.library("torch/_C.so"))
    for name, files in (("libtorch", [f"lib/{library.name}"]), ("pytorch", [])):
        world.write(
            f"env/conda-meta/{name}.json",
            json.dumps({"name": name, "version": "2.16.0", "files": files}),
        )
    assert packages(world, env.prefix, "--targets", "V100;A100")["torch"] == ["fails", "runs"]
    rows = (
        world.gpus(80)
        .gpuprobe("doctor", "--json", CONDA_PREFIX=env.prefix)
        .succeeded()
        .json["frameworks"]
    )
    assert [(row["name"], row["built_for"], row["ok"]) for row in rows] == [("torch", "cuda", True)]


def test_a_wheel_without_kernels_needs_a_driver_for_the_cuda_that_it_links(world, env):
    cudart = env.library("elsewhere/libcudart.so.12")
    wheel = env.install("jit", "1.0", env.library("jit/libjit.so", "", cudart)).wheel("jit")
    old, new = (world.gpuprobe("check", wheel, "--targets=T4", "--driver", d) for d in (470, 535))
    assert old.status == 1 and "T4: no, jit 1.0 needs driver 525" in old.out
    assert new.status == 0 and "T4: there is no GPU code to run" in new.out
