"""doctor asks the frameworks of the active environment. These are small ones with the same calls."""

import os
import pty

import pytest

from support import tools
from support.wheels import Environment

# Each reads from the variables how many GPUs it sees, and what the operation does.
PRELUDE = """
import os, sys, time, types
open(os.environ["HOME"] + "/imported", "w").close()
exec(os.environ.get("AT_IMPORT", ""))
count = int(os.environ.get("COUNT", "1"))
N = types.SimpleNamespace
class Two:
    def __init__(self, *arguments, **options): self.where = (*arguments, *options.values())
    def __neg__(self):
        exec(os.environ.get("AT_OPERATION", ""))
        return self
    def __float__(self): return float(os.environ.get("RESULT", "-2"))
    item = asscalar = __float__
class Scope:
    def __init__(self, device): pass
    def __enter__(self): pass
    def __exit__(self, *error): pass
"""
CALLS = {
    "torch": """
def init(): raise RuntimeError("Found no driver")
cuda = N(is_available=lambda: count > 0, device_count=lambda: count, init=init)
tensor = Two
""",
    "tensorflow": """
assert os.environ["TF_FORCE_GPU_ALLOW_GROWTH"] == "true"
if not count: print("W0000 gpu_device.cc:2365] Cannot dlopen some GPU libraries.", file=sys.stderr)
config = N(list_physical_devices=lambda kind: [kind] * count, set_soft_device_placement=bool)
device, constant = Scope, Two
""",
    "jax": """
assert os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] == "false"
devices = lambda: [N(platform="gpu" if count else "cpu")]
device_put = Two
""",
    "onnxruntime": """
sys.modules["numpy"] = N(array=Two)
get_available_providers = lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"]
InferenceSession = lambda model, providers: N(
    get_providers=lambda: providers[:count], disable_fallback=bool, run=lambda _, x: [[-x["x"]]])
""",
    "cupy": "cuda = N(runtime=N(getDeviceCount=lambda: count), Device=Scope)\nasarray = Two",
    "mxnet": "context, gpu, nd = N(num_gpus=lambda: count), str, N(array=Two)",
}


def install(env, module, code="sm_80"):
    core = env.library(f"{module}/libcore.so", kernels=[code])
    env.install(module, "1.0", core, env.text(f"{module}/__init__.py", PRELUDE + CALLS[module]))


@pytest.fixture
def env(world):
    environment = Environment(world.gpus(80), real=True)
    install(environment, "torch")
    world.env["VIRTUAL_ENV"] = str(environment.prefix)
    return environment


def was_imported(world):
    mark = world.folder / "imported"
    return mark.exists() and not mark.unlink()


@pytest.mark.parametrize(
    ("module", "said"),
    [
        ("torch", "sees no GPU: RuntimeError: Found no driver"),
        ("tensorflow", "sees no GPU: Cannot dlopen some GPU libraries."),
        ("jax", "sees no GPU, and does not say why"),
        ("onnxruntime", "CUDAExecutionProvider did not start"),
        ("cupy", "sees no GPU"),
        ("mxnet", "sees no GPU"),
    ],
)
def test_each_framework_gives_the_verdict(world, env, module, said):
    install(env, module)
    world.gpus(80, load=["cuda", "nvml", tools.toolkit_file("lib/libcublas.so.13").parent])
    report = world.gpuprobe("doctor", module, "--json").succeeded().json
    assert [(row["ok"], row["answer"]) for row in report["frameworks"]] == [(True, "works")]
    run = world.gpuprobe("doctor", module, COUNT="0")
    assert run.status == 1 and "[framework-fails]" in run.text and said in run.text


@pytest.mark.parametrize(
    ("variable", "code", "said"),
    [
        ("AT_IMPORT", "import numpy9", "cannot be imported: ModuleNotFoundError"),
        ("AT_IMPORT", "sys.exit('bad\\nsetup')", "cannot be imported: SystemExit: bad setup"),
        ("AT_IMPORT", "os._exit(0)", "cannot be imported: Python ended with status 0"),
        ("AT_OPERATION", "print('no kernel', flush=True); os.abort()", "after: no kernel"),
        ("AT_OPERATION", "raise MemoryError('\\x1b[2J')", "fails on the GPU: MemoryError: ?[2J"),
        ("RESULT", "0", "the negative of 2 came out as 0.0"),
    ],
)
def test_its_own_error_is_quoted_where_the_files_show_no_cause(world, env, variable, code, said):
    run = world.gpuprobe("doctor", **{variable: code})
    assert run.status == 1 and said in run.text


def test_the_files_give_the_cause(world, env):
    install(env, "torch", "sm_90")
    run = world.gpuprobe("doctor", "--json", AT_OPERATION="raise RuntimeError('no image')")
    assert (run.status, run.codes) == (1, ["no-kernel-image"])
    assert run.json["frameworks"][0]["said"] == "RuntimeError: no image"
    run = world.gpus().gpuprobe("doctor", "--json", COUNT="0")
    assert run.status == 1 and "framework-fails" not in run.codes


def test_a_yes_refutes_what_it_has_tried_and_no_more(world, env):
    absent = env.library("elsewhere/libabsent.so.1")
    core = env.library("torch/libcore.so", "", absent, kernels=["sm_80"])
    env.install("torch", "1.0", core, env.site / "torch/__init__.py")
    assert world.gpuprobe("doctor", "--no-import").status == 1
    assert world.gpuprobe("doctor").succeeded().out.endswith("ready to use with torch 1.0\n")
    install(env, "torch", "sm_90")
    assert world.gpuprobe("doctor", "--json").json["frameworks"][0]["verdict"] == "partial"


def test_another_package_is_imported_only_if_it_is_named(world, env):
    core = env.library("fast_ops/core.so", kernels=["sm_80"])
    env.install("fast-ops", "1", core, env.text("fast_ops/__init__.py", "import triton.ops"))
    world.gpuprobe("doctor").succeeded()
    run = world.gpuprobe("doctor", "fast-ops")
    assert run.status == 1 and "cannot be imported: ModuleNotFoundError" in run.text
    env.text("fast_ops/__init__.py", "")
    assert "nothing was run on the GPU" in world.gpuprobe("doctor", "fast-ops").succeeded().text


def test_one_gpu_that_works_is_enough(world, env):
    run = world.gpuprobe("doctor", COUNT="2", AT_OPERATION="assert 'cuda:1' in self.where")
    assert "computed on cuda:1" in run.succeeded().out


def test_a_framework_that_hangs_is_ended_and_shown_at_a_terminal(world, env):
    variables = {"AT_OPERATION": "time.sleep(60)", "TERM": "xterm"}
    master, slave = pty.openpty()
    with open(master, "rb", buffering=0) as screen, open(slave, "wb") as terminal:
        command = [tools.GPUPROBE, "doctor", "--timeout", "1"]
        with world.start(*command, env=variables, stdout=terminal, stderr=terminal) as process:
            assert process.wait(30) == 3
        os.write(slave, b"\0")
        shown = b" ".join(b"".join(iter(lambda: screen.read(1), b"\0")).split())
    assert b"Asking torch 1.0" in shown and b"did not finish an operation on the GPU" in shown


def test_only_the_active_environment_is_run_unless_the_user_says_so(world, env):
    env.text("code.pth", "import os; open(os.environ['HOME'] + '/imported', 'w').close()\n")
    del world.env["VIRTUAL_ENV"]
    (world.folder / ".venv").symlink_to("env")
    for arguments in (["doctor"], ["doctor", "--env", env.python]):
        assert world.gpuprobe(*arguments).succeeded().text.endswith("(only files were read)")
        assert not was_imported(world)
        assert "computed on" in world.gpuprobe(*arguments, "--import").out and was_imported(world)
    world.gpuprobe("check", "env", VIRTUAL_ENV=env.prefix).succeeded()
    assert not was_imported(world)
    assert world.gpuprobe("doctor", "--import", "--no-import").status == 2
    assert (
        world.gpuprobe("doctor", "--import", "--env", Environment(world, "no").prefix).status == 2
    )


@pytest.mark.parametrize("path", [None, ".", ":/nowhere"])
def test_nothing_is_imported_from_the_current_folder(world, env, path):
    for name in ("torch", "typing", "sysconfig", "sitecustomize", "torch_directml"):
        world.write(f"{name}.py", "open('ran', 'w').close()")
    run = world.gpuprobe("doctor", "--json", **({"PYTHONPATH": path} if path else {}))
    assert run.succeeded().codes == ["module-shadowed"] and not (world.folder / "ran").exists()
