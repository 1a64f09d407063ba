"""Asks the framework in sys.argv[1] for its GPUs, and runs one tiny operation on one of them.
Any other module is only imported.

gpuprobe passes this text to `python -c`, so it has to run on old releases of Python too.
"""

import sys

sys.path[:] = [folder for folder in sys.path if folder]  # "" is the current folder.

import importlib  # noqa: E402
import os  # noqa: E402
from typing import Any  # noqa: E402


def say(key: str, value: object = "") -> None:
    line = "\ngpuprobe:" + key + ":" + " ".join(str(value).split()) + "\n"
    os.write(1, line.encode("utf-8", "replace"))


class Framework:
    """`negate` takes one of `devices`, and computes -2 from 2 there."""

    def __init__(self, module: Any) -> None:
        self.module = module

    def devices(self) -> "list[Any]":
        raise NotImplementedError

    def negate(self, device: Any) -> float:
        raise NotImplementedError


class Torch(Framework):
    def devices(self) -> "list[Any]":
        cuda = self.module.cuda  # It stands for ROCm too.
        if cuda.is_available():
            return ["cuda:" + str(index) for index in range(cuda.device_count())]
        try:
            directml = importlib.import_module("torch_directml")
        except ImportError:
            cuda.init()  # It raises with the reason.
            return []
        return [directml.device(index) for index in range(directml.device_count())]

    def negate(self, device: Any) -> float:
        return float((-self.module.tensor(2.0, device=device)).item())


class TensorFlow(Framework):
    def devices(self) -> "list[Any]":
        found = self.module.config.list_physical_devices("GPU")
        return ["/GPU:" + str(index) for index in range(len(found))]

    def negate(self, device: Any) -> float:
        self.module.config.set_soft_device_placement(False)
        with self.module.device(device):
            return float(-self.module.constant(2.0))


class Jax(Framework):
    def devices(self) -> "list[Any]":
        found = [device for device in self.module.devices() if device.platform == "gpu"]
        for name in ("JAX_PLATFORMS", "JAX_PLATFORM_NAME"):
            if not found and os.environ.get(name) == "cpu":
                raise RuntimeError(name + " is set to cpu")
        return found

    def negate(self, device: Any) -> float:
        return float(-self.module.device_put(2.0, device))


class OnnxRuntime(Framework):
    PROVIDERS = ("CUDA", "ROCM", "MIGraphX", "Dml")
    # An ONNX model of one node, y = Neg(x), for a vector of one float.
    MODEL = bytes.fromhex(
        "08073a320a0b0a017812017922034e65671201675a0f0a0178120a0a08080112040a020801"
        "620f0a0179120a0a08080112040a0208014202100d"
    )

    def devices(self) -> "list[Any]":
        names = [name + "ExecutionProvider" for name in self.PROVIDERS]
        return [name for name in names if name in self.module.get_available_providers()]

    def negate(self, device: Any) -> float:
        if device.startswith("CUDA") and hasattr(self.module, "preload_dlls"):
            self.module.preload_dlls()
        session = self.module.InferenceSession(self.MODEL, providers=[device])
        if device not in session.get_providers():
            raise FellBack(device + " did not start, so it uses the CPU")
        session.disable_fallback()
        two = importlib.import_module("numpy").array([2], "float32")
        return float(session.run(None, {"x": two})[0][0])


class CuPy(Framework):
    def devices(self) -> "list[Any]":
        return list(range(self.module.cuda.runtime.getDeviceCount()))

    def negate(self, device: Any) -> float:
        with self.module.cuda.Device(device):
            return float(-self.module.asarray(2.0))


class MxNet(Framework):
    def devices(self) -> "list[Any]":
        return [self.module.gpu(index) for index in range(self.module.context.num_gpus())]

    def negate(self, device: Any) -> float:
        return float((-self.module.nd.array([2.0], device)).asscalar())


class FellBack(Exception):
    """The framework has logged why, and gone on without the GPU."""


FRAMEWORKS = {
    "torch": Torch,
    "tensorflow": TensorFlow,
    "jax": Jax,
    "onnxruntime": OnnxRuntime,
    "cupy": CuPy,
    "mxnet": MxNet,
}


def say_error(error: BaseException) -> None:
    if isinstance(error, FellBack):
        say("logged", error)
    else:
        say("error", type(error).__name__ + ": " + str(error))


def ask(name: str) -> None:
    say("step", "import")
    module = importlib.import_module(name)
    if name not in FRAMEWORKS:
        say("imported", name)
        return
    framework = FRAMEWORKS[name](module)
    say("step", "devices")
    for device in framework.devices():
        say("step", "operation")
        try:
            result = framework.negate(device)
            if result != -2:
                raise ArithmeticError("the negative of 2 came out as " + str(result))
        except Exception as error:
            say_error(error)
        else:
            say("device", device)
            return


# These two would take most of the card's memory.
os.environ["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
if sys.argv[1] == "tensorflow":  # It only logs why it lists no GPU.
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "0"
try:
    ask(sys.argv[1])
except BaseException as failure:
    say_error(failure)
sys.stdout.flush()
sys.stderr.flush()
say("end")
