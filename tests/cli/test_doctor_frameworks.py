"""gpuprobe doctor in Python environments, sound and broken."""

import pytest

from support.wheels import Environment


@pytest.fixture
def env(world):
    environment = Environment(world.gpus(80)).with_torch()
    world.env["VIRTUAL_ENV"] = str(environment.prefix)
    return environment


def cause(world, *names, **variables):
    run = world.gpuprobe("doctor", "--json", *names, **variables)
    first = run.json["findings"][0]
    assert run.status == 1 and first["severity"] == "error" and not run.json["ok"]
    return first["code"], f"{first['message']} {first['fix']}"


def rows(world, *arguments):
    return {
        row["name"]: (row["built_for"], row["ok"])
        for row in world.gpuprobe("doctor", "--json", *arguments).json["frameworks"]
    }


def test_a_sound_environment_passes_in_silence_whatever_the_toolkit(world, env):
    old_cudnn = world.cudnn("system", "9.1.0") / "lib"
    world.gpus(80, load=["cuda", "nvml", old_cudnn])
    world.env["CUDACXX"] = str(world.script("broken-nvcc", "exit 1"))
    run = world.gpuprobe("doctor").succeeded()
    assert "[" not in run.out and "loads NCCL 2.30.1 and cuDNN 9.20.0" in run.out
    assert run.out.endswith("Verdict: the GPU is ready to use with torch 2.16.0\n")
    assert world.gpuprobe("doctor", "--toolkit").status == 1


def test_each_way_to_name_the_environment(world, env):
    python = world.script("env/bin/python", "echo ran > ran")
    del world.env["VIRTUAL_ENV"]
    for place in (env.prefix, env.site, python):
        assert rows(world, "--env", place) == {"torch": ("cuda", True)}
    assert "torch 2.16.0" in world.gpuprobe("doctor", PATH=python.parent).out
    (world.folder / ".venv").symlink_to("env")
    assert "torch" in rows(world) and not (world.folder / "ran").exists()
    assert world.gpuprobe("doctor", "--env", "state").status == 2


def test_a_driver_or_gpu_that_is_too_old(world, env):
    code, text = cause(world.gpus(80, driver=535))
    assert code == "driver-too-old" and "driver 580" in text and "+cu126" in text
    assert (
        world.gpus(70)
        .gpuprobe("doctor")
        .out.endswith("not ready, torch 2.16.0 needs 7.5 or newer\n")
    )
    assert world.gpus(70, 80).gpuprobe("doctor", "--json").succeeded().codes == ["no-kernel-image"]


def test_a_wheel_that_was_removed(world, env):
    env.remove("nvidia-nccl-cu13")
    code, text = cause(world)
    assert (
        code == "library-not-found"
        and "libnccl.so.2" in text
        and 'pip install "nvidia-nccl-cu13==2.30.1"' in text
    )


def test_a_wheel_that_is_too_old_for_a_symbol(world, env):
    env.remove("nvidia-nccl-cu13")
    env.install("nvidia-nccl-cu13", "2.18.1", env.library("nvidia/lib/libnccl.so.2"))
    code, text = cause(world)
    assert (
        code == "undefined-symbol"
        and "ncclCommRegister" in text
        and "nvidia-nccl-cu13==2.30.1" in text
    )


def test_a_copy_on_the_library_path(world):
    env = Environment(world).with_torch(rpath="--enable-new-dtags")
    old = world.library("old/libnccl.so.2", "").parent
    code, text = cause(world.gpus(80, load=["cuda", "nvml", old]), "--env", env.prefix)
    assert code == "undefined-symbol" and f"Take {old} out of LD_LIBRARY_PATH" in text


def test_the_systems_older_cudnn_in_place_of_the_wheels(world, env):
    env.remove("nvidia-cudnn-cu13")
    code, text = cause(
        world.gpus(80, load=["cuda", "nvml", world.cudnn("system", "9.19.0", wheel=True) / "lib"])
    )
    assert code == "cudnn-mismatch" and "needs cuDNN 9.20 or newer, but would load 9.19.0" in text


def test_two_packages_wrote_one_file(world, env):
    env.install(
        "nvidia-cudnn-cu12",
        "9.21.0",
        env.library("nvidia/lib/libcudnn.so.9", "char other[9000] = {1};"),
    )
    code, text = cause(world)
    assert (
        code == "package-conflict"
        and "pip uninstall nvidia-cudnn-cu12" in text
        and "nvidia-cudnn-cu13==9.20.0.4" in text
    )


@pytest.mark.parametrize(
    ("needs", "code"), [("torch==2.5.1", "package-conflict"), ("torch", "undefined-symbol")]
)
def test_an_extension_for_another_torch(world, env, needs, code):
    def install(symbol, need):
        source = f"void {symbol}(void); void PyErr_Clear(void); void f(void) {{ {symbol}(); PyErr_Clear(); }}"
        env.install(
            "vision",
            "0.20.1",
            env.library(
                "vision/_C.so", source, env.site / "torch/lib/libtorch_cuda.so", kernels=["sm_80"]
            ),
            requires=[need],
        )

    install("torch_add", "torch==2.16.0")
    assert world.gpuprobe("doctor", "--json").succeeded().codes == []
    install("older_add", needs)
    assert cause(world)[0] == code and rows(world) == {
        "torch": ("cuda", True),
        "vision": ("cuda", False),
    }
    assert world.gpuprobe("doctor", "torch").status == 0


def test_a_framework_that_opens_its_libraries_by_name(world, env):
    needs = [
        'nvidia-cufft-cu12<12.0,>=11.2; extra == "and-cuda"',
        'nvidia-cudnn-cu13>=9.3; extra == "and-cuda"',
    ]
    env.install(
        "tensorflow",
        "2.22.0",
        env.library("tensorflow/libtensorflow_cc.so.2", kernels=["sm_80"], toolkit="12.9"),
        requires=needs,
    )
    code, text = cause(world, "tensorflow")
    assert (
        code == "library-not-found"
        and "libcufft.so.11" in text
        and "tensorflow[and-cuda]==2.22.0" in text
    )
    env.install(
        "nvidia-cufft-cu12",
        "11.4",
        *(
            env.library(f"nvidia/lib/{name}")
            for name in ("libcufft.so.11", "libcudart.so.12", "libcublas.so.12")
        ),
    )
    assert world.gpuprobe("doctor", "--json", "tensorflow").succeeded().codes == []


def test_a_cpu_build_is_a_warning_unless_it_is_named(world, env):
    env.install("onnxruntime", "1.32.0", env.library("onnxruntime/state.so"))
    assert world.gpuprobe("doctor", "--json").succeeded().codes == ["cpu-only-build"]
    assert (
        cause(world, "onnxruntime")[0] == "cpu-only-build"
        and cause(world, "jax")[0] == "package-not-found"
    )


def test_an_environment_whose_only_framework_is_a_cpu_build_is_not_ready(world):
    env = Environment(world.gpus(80))
    env.install("onnxruntime", "1.32.0", env.library("onnxruntime/state.so"))
    assert cause(world, "--env", env.prefix)[0] == "cpu-only-build"


def test_a_module_that_is_meant_for_the_gpu_and_cannot_work(world):
    env = Environment(world.gpus(90, driver=550))
    modules = {"_core": "sm_80 sm_90", "_fa2": "sm_80 compute_80"}
    env.install(
        "serve",
        "1.0",
        *(
            env.library(f"serve/{name}.so", kernels=[code], toolkit="12.9")
            for name, code in modules.items()
        ),
    )
    run = world.gpuprobe("doctor", "--env", env.prefix)
    assert run.status == 3
    assert run.out.endswith("partly ready, _fa2.so of serve 1.0 needs driver 575 or newer\n")


def test_one_of_the_libraries_for_each_release_of_a_dependency_has_to_load(world, env):
    codecs = [env.library(f"elsewhere/libcodec.so.{release}") for release in (4, 5)]
    cores = [
        env.library(f"video/libcore{n}.so", "", codec, kernels=["sm_80"])
        for n, codec in enumerate(codecs)
    ]
    env.install("video", "1.0", *cores)
    assert cause(world, "video")[0] == "library-not-found"
    codecs[0].unlink()
    world.gpus(80, load=["cuda", "nvml", codecs[1].parent]).gpuprobe("doctor", "video").succeeded()


def test_the_cpu_build_installed_over_the_gpu_build(world, env):
    gpu_files = [
        env.library("onnxruntime/state.so", "char cuda[9000] = {1};"),
        env.library("onnxruntime/libproviders_cuda.so", kernels=["sm_80"]),
    ]
    env.install("onnxruntime-gpu", "1.32.0", *gpu_files)
    env.install("onnxruntime", "1.32.0", env.library("onnxruntime/state.so"))
    code, text = cause(world, "onnxruntime")
    assert code == "package-conflict" and "pip uninstall onnxruntime &&" in text


def test_builds_for_other_apis(world, env):
    env.install("onnxruntime-directml", "1.24.0", env.text("onnxruntime/DirectML.dll", ""))
    bundle = world.write(
        "s.s", '.section .hip_fatbin,"a"\n.zero 64\n.section .rocm_kpack_ref,"a"\n.asciz "k"\n'
    )
    env.install(
        "cupy-rocm-7-0", "14.0", env.library("cupy/core.so", "", bundle, "-Wl,-z,noexecstack")
    )
    found = rows(world)
    assert found["onnxruntime-directml"] == ("directml", False) and found["cupy-rocm-7-0"] == (
        "rocm",
        False,
    )
    assert "for CUDA" in cause(world, "cupy")[1]


@pytest.mark.parametrize("name", ["torch/lib/libtorch_cuda.so", "nvidia/lib/libnccl.so.2"])
def test_a_library_that_is_cut_short_or_gone(world, env, name):
    library = env.site / name
    library.write_bytes(library.read_bytes()[:5000])
    assert cause(world)[0] == "file-damaged"
    library.unlink()
    assert "--force-reinstall" in cause(world)[1]


def test_an_extension_without_its_framework_and_a_package_without_kernels(world, env):
    env.install(
        "solver", "1.0", env.library("solver/core.so", kernels=["sm_80"]), requires=["cupy-cuda12x"]
    )
    assert cause(world, "solver")[0] == "package-not-found"
    env.install("triton", "3.9.0", env.library("triton/libtriton.so"))
    assert world.gpuprobe("doctor", "triton").status == 3


def test_the_interpreters_rpath_serves_what_it_loads(world, env):
    env.remove("nvidia-nccl-cu13")
    env.library("../../libnccl.so.2", "void ncclCommRegister(void) {}")
    python = world.write("env/bin/python3", "")
    world.run(
        "gcc",
        world.write("m.c", "int main(void) {}"),
        "-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib",
        "-o",
        python,
    ).succeeded()
    assert world.gpuprobe("doctor", "--json").succeeded().codes == []
