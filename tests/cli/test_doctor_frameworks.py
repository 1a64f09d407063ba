"""gpuprobe doctor in Python environments, sound and broken."""

import pytest

from support import tools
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
    assert run.text.endswith("the GPU is ready to use with torch 2.16.0 (only files were read)")
    assert world.gpuprobe("doctor", "--toolkit").status == 1


def test_each_way_to_name_the_environment(world, env):
    python = world.script("env/bin/python", "echo ran > ran")
    del world.env["VIRTUAL_ENV"]
    for place in (env.prefix, env.site, python):
        assert rows(world, "--env", place) == {"torch": ("cuda", True)}
    (world.folder / ".venv").symlink_to("env")
    assert "torch" in rows(world) and not (world.folder / "ran").exists()
    assert world.gpuprobe("doctor", "--env", "state").status == 2


def test_a_driver_or_gpu_that_is_too_old(world, env):
    code, text = cause(world.gpus(80, driver=535))
    assert code == "driver-too-old" and "driver 580" in text and "+cu126" in text
    assert (
        world.gpus(70)
        .gpuprobe("doctor")
        .text.endswith("not ready, torch 2.16.0 needs 7.5 or newer (only files were read)")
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


def test_tensorflow_finds_libraries_only_by_the_runpath_of_the_one_that_opens_them(world, env):
    def install(folder):
        framework = env.library(
            "tensorflow/libtensorflow_framework.so.2",
            "",
            f"-Wl,--enable-new-dtags,-rpath,$ORIGIN/../{folder}",
        )
        core = env.library(
            "tensorflow/libtensorflow_cc.so.2",
            "",
            framework,
            "-Wl,--enable-new-dtags,-rpath,$ORIGIN:$ORIGIN/../nvidia/lib",
            kernels=["sm_80"],
            toolkit="12.9",
        )
        needs = ['nvidia-cufft-cu12<12.0,>=11.2; extra == "and-cuda"']
        env.install("tensorflow", "2.22.0", framework, core, requires=needs)

    install("nvidia/lib")
    code, text = cause(world, "tensorflow")
    assert code == "library-not-found" and "libcufft.so.11" in text
    assert "tensorflow[and-cuda]==2.22.0" in text
    names = ("libcufft.so.11", "libcudart.so.12", "libcublas.so.12")
    env.install("nvidia-cufft-cu12", "11.4", *(env.library(f"nvidia/lib/{name}") for name in names))
    assert world.gpuprobe("doctor", "--json", "tensorflow").succeeded().codes == []
    install("elsewhere")
    assert f"export LD_LIBRARY_PATH={env.site}/nvidia/lib$" in cause(world, "tensorflow")[1]


@pytest.mark.parametrize(("release", "status"), [("2.5.1", 1), ("2.6.0", 0)])
def test_torch_loads_its_own_nvjitlink_first_from_2_6_on(world, release, status):
    env = Environment(world)
    own = env.library("nvidia/lib/libnvJitLink.so.13", "void link_new(void) {}")
    code = "void link_new(void); void f(void) { link_new(); }"
    runpath = "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../../nvidia/lib"
    core = env.library("torch/lib/libtorch_cuda.so", code, own, runpath, kernels=["sm_80"])
    env.install("nvidia-nvjitlink", "13.0", own).install("torch", release, core)
    world.gpus(80, load=["cuda", "nvml", world.library("old/libnvJitLink.so.13", "").parent])
    assert world.gpuprobe("doctor", "--env", env.prefix).status == status


@pytest.mark.parametrize(("name", "status"), [("ctranslate2", 1), ("unheard-of", 3)])
def test_a_library_whose_name_is_only_a_text_in_the_core(world, env, name, status):
    names = 'const char *a = "libcublas.so.7", *b = "libcublas.so.8", *c = "libcupti.so.1";'
    env.install(name, "4.6", env.library("fast/libcore.so", names, kernels=["sm_80"]))
    run = world.gpuprobe("doctor", name)
    assert run.status == status and "libcublas.so.8" in run.text and "cupti" not in run.text
    world.gpus(80, load=["cuda", "nvml", world.library("blas/libcublas.so.8", "").parent])
    world.gpuprobe("doctor", name).succeeded()


def test_a_plugin_of_another_release_than_jaxlib(world, env):
    core = env.library("jax_plugins/xla_cuda_plugin.so", kernels=["sm_80"])
    env.install("jax", "0.8.1", requires=["jaxlib<=0.8.1,>=0.8.1"]).install("jaxlib", "0.8.1")
    env.install("jax-cuda13-pjrt", "0.8.1", core).install("jax-cuda13-plugin", "0.7.2")
    world.gpus(80, load=["cuda", "nvml", tools.toolkit_file("lib/libcublas.so.13").parent])
    assert 'install "jax-cuda13-plugin==0.8.1"' in cause(world, "jax")[1]
    env.remove("jax-cuda13-plugin")
    env.install("jax-cuda13-plugin", "0.8.1")
    world.gpuprobe("doctor", "jax").succeeded()
    env.remove("jaxlib")
    env.install("jaxlib", "0.8.2")
    assert "jax 0.8.1 is built for jaxlib<=0.8.1" in cause(world, "jax")[1]


def test_a_pin_for_other_releases_of_python_is_no_conflict(world, env):
    needs = ['torch==2.4.1; python_version < "3.9"', 'torch>=2.5; python_version >= "3.9"']
    env.install("ext", "1.0", env.library("ext/core.so", kernels=["sm_80"]), requires=needs)
    assert world.gpuprobe("doctor", "--json").succeeded().codes == []


def test_a_frameworks_other_requirements(world, env):
    core = env.site / "torch/lib/libtorch_cuda.so"
    env.install("torch", "2.16.0", core, requires=["numpy<2", "triton==3.2.0"])
    env.install("numpy", "2.1")
    run = world.gpuprobe("doctor")
    assert run.status == 3 and "needs numpy<2 (2.1 is installed)" in run.text
    env.remove("numpy")
    env.install("numpy", "1.26")
    world.gpuprobe("doctor").succeeded()
    env.install("triton", "3.5.1")
    run = world.gpuprobe("check", "env", "--targets", "A100")
    assert run.status == 3 and "partly: torch.compile is made for triton 3.2.0" in run.text


@pytest.mark.parametrize(
    ("release", "variants", "chosen", "status"),
    [
        ("0.45", "126 130", "", 0),
        ("0.45", "126 131", "", 1),
        ("0.45", "126 131", "131", 0),
        ("0.50", "126 131", "", 0),
        ("0.50", "126", "", 1),
    ],
)
def test_bitsandbytes_needs_a_library_for_its_torch(world, env, release, variants, chosen, status):
    files = [env.library(f"bnb/libbnb_cuda{n}.so", kernels=["sm_80"]) for n in variants.split()]
    env.install("bitsandbytes", release, *files, requires=["torch"])
    assert world.gpuprobe("doctor", BNB_CUDA_VERSION=chosen).status == status


def test_a_copy_of_cudnn_without_its_parts(world, env):
    front = env.library("fast/libcudnn-1a2b.so.8.9.7", 'const char* a = "libcudnn_ops_infer.so.8";')
    core = env.library("fast/core.so", "", front, "-Wl,-rpath,$ORIGIN", kernels=["sm_80"])
    env.install("fast", "1.0", core, front)
    run = world.gpuprobe("doctor", "fast")
    assert run.status == 3 and "convolutions of fast 1.0 need libcudnn_ops_infer.so.8" in run.text
    world.gpus(80, load=["cuda", "nvml", world.library("all/libcudnn_ops_infer.so.8", "").parent])
    world.gpuprobe("doctor", "fast").succeeded()


def test_nvidias_libraries_alone_are_no_framework(world, env):
    env.remove("torch")
    assert world.gpuprobe("doctor", "--json").codes == ["no-framework"]


def test_torchvision_for_another_major_release_of_cuda(world, env):
    for toolkit, status in (("12.9", 1), ("13.0", 0)):
        core = env.library("torchvision/_C.so", kernels=["sm_80"], toolkit=toolkit)
        env.install("torchvision", "0.29", core, requires=["torch"])
        run = world.gpuprobe("doctor")
        assert (run.status, "is built for CUDA 12, but torch" in run.text) == (status, status == 1)


def test_an_extension_with_the_other_abi_of_strings(world, env):
    def library(name, abi, source, *link):
        path = world.write("abi.cpp", f"#include <string>\n{source}")
        world.run("g++", "-c", "-fPIC", f"-D_GLIBCXX_USE_CXX11_ABI={abi}", path).succeeded()
        return env.library(name, "", "abi.o", *link, "-lstdc++", kernels=["sm_80"])

    core = library(
        "torch/lib/libtorch_cuda.so", 1, "int size(std::string s) { return s.append(s).size(); }"
    )
    env.install("torch", "2.16.0", core)
    source = 'int size(std::string); int f() { return size("a"); }'
    env.install("flash", "2.0", library("flash.so", 0, source, core), requires=["torch"])
    assert "different values of _GLIBCXX_USE_CXX11_ABI" in cause(world)[1]
    source = 'extern "C" int gone(); int f(std::string s) { return s.append(s).size() + gone(); }'
    env.install("flash", "2.0", library("flash.so", 0, source, core), requires=["torch"])
    assert "that is made for torch 2.16.0" in cause(world)[1]


@pytest.mark.parametrize(
    ("gone", "status"),
    [
        ("torch/__init__.py", 1),
        ("torch/_C.abi3.so", 1),
        ("torch/nn.py", 3),
        ("torch/tests/a.py", 0),
    ],
)
def test_a_file_of_the_record_that_is_gone(world, env, gone, status):
    env.install("torch", "2.16.0", env.site / "torch/lib/libtorch_cuda.so", env.text(gone, ""))
    world.gpuprobe("doctor").succeeded()
    (env.site / gone).unlink()
    run = world.gpuprobe("doctor")
    assert (run.status, f"has lost {gone}" in run.text) == (status, status != 0)


@pytest.mark.parametrize(("backend", "status"), [("cpu", 1), ("vulkan", 3)])
def test_llama_cpp_without_cuda(world, env, backend, status):
    env.install("llama-cpp-python", "0.3", env.library(f"llama_cpp/lib/libggml-{backend}.so"))
    run = world.gpuprobe("doctor", "llama_cpp")
    assert (run.status, "-DGGML_CUDA=on" in run.text) == (status, backend == "cpu")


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
    assert "partly ready, _fa2.so of serve 1.0 needs driver 575 or newer" in run.text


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
    env.install("keras", "3.9.0", env.text("keras/__init__.py", ""))
    assert world.gpuprobe("doctor", "keras").status == 3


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
    assert world.gpuprobe("doctor", "--json", "--env", env.prefix).succeeded().codes == []
