"""A machine for one test: stand-in drivers on the library path, and files below a sysroot."""

import json
import os
import shutil
import subprocess
import uuid
from dataclasses import dataclass

import pytest

from support import tools

NAMES = {
    50: "NVIDIA GeForce GTX 750",
    61: "NVIDIA GeForce GTX 1080",
    70: "Tesla V100-SXM2-16GB",
    75: "Tesla T4",
    80: "NVIDIA A100-SXM4-40GB",
    86: "NVIDIA GeForce RTX 3090",
    87: "Orin",
    89: "NVIDIA GeForce RTX 4090",
    90: "NVIDIA H100 80GB HBM3",
    100: "NVIDIA B200",
    103: "NVIDIA B300",
    120: "NVIDIA GeForce RTX 5090",
}
DRIVERS = {535: ("535.54.03", 12020), 550: ("550.54.14", 12040), 580: ("580.65.06", 13000)}


def gpu_uuid(index):
    return f"GPU-{uuid.uuid5(uuid.NAMESPACE_OID, str(index))}"


def describe_gpu(index, given):
    gpu = {"capability": given} if isinstance(given, int) else given
    name = NAMES.get(gpu["capability"], "NVIDIA Graphics Device")
    bus = f"{index // 250:08X}:{index % 250 + 1:02X}:00.0"
    return {"name": name, "uuid": gpu_uuid(index), "bus": bus, **gpu}


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def text(self):
        """Both streams, without the line breaks that CMake adds."""
        return " ".join((self.out + self.err).split())

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def codes(self):
        return [finding["code"] for finding in self.json["findings"]]

    def succeeded(self):
        assert self.status == 0, self.out + self.err
        return self


class World:
    def __init__(self, folder):
        self.folder = folder
        self.root = folder / "root"
        self.root.mkdir()
        (folder / "state").mkdir()
        # An empty file stops the loader before it reaches a driver that is really installed.
        for name in ("libcuda.so.1", "libnvidia-ml.so.1"):
            self.write(f"no-driver/{name}", "")
        # Nor may a cuDNN of the system's get before the toolkit's.
        for library in (tools.TOOLS / "nvcc-13.0/lib").glob("libcudnn*.so.9"):
            (folder / "no-driver" / library.name).symlink_to(library)
        self.env = {
            "PATH": f"{tools.TOOLS}/nvcc-13.0/bin:/usr/bin:/bin",
            "HOME": str(folder),
            "XDG_CACHE_HOME": str(tools.BUILD / "test cache"),
            "LC_ALL": "C.UTF-8",
            "GPUPROBE_SYSROOT": str(self.root),
            "STANDIN_MACHINE": str(folder / "machine.json"),
            "STANDIN_LOG": str(folder / "calls"),
            "STANDIN_STATE": str(folder / "state"),
            **{key: text for key, text in os.environ.items() if key.endswith("SAN_OPTIONS")},
        }
        self.load()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def script(self, name, text):
        path = self.write(name, f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return path

    def system_file(self, name, content=""):
        return self.write(f"root{name}", content)

    def load(self, *libraries):
        """Puts stand-ins (by name) and folders on the library path."""
        folders = [tools.standin(item) if isinstance(item, str) else item for item in libraries]
        self.env["LD_LIBRARY_PATH"] = ":".join(map(str, [*folders, self.folder / "no-driver"]))

    def real(self):
        """This very machine, without the variables that would overrule detection."""
        overruling = ("GPUPROBE_", "CUDAARCHS", "TORCH_CUDA_ARCH_LIST", "CUDA_VISIBLE_DEVICES")
        self.env = {key: text for key, text in os.environ.items() if not key.startswith(overruling)}
        self.env["XDG_CACHE_HOME"] = str(self.folder / "cache")
        if not shutil.which("nvidia-smi") or "GPU 0" not in self.run("nvidia-smi", "-L").out:
            pytest.skip("there is no NVIDIA GPU")
        tools.program("nvcc")
        return self

    def hiding(self, *libraries):
        """The environment in which these libraries do not load."""
        folders = [self.write(f"without/{name}/{name}", "").parent for name in libraries]
        path = self.env.get("LD_LIBRARY_PATH", "").split(":")
        return {"LD_LIBRARY_PATH": ":".join(map(str, filter(None, [*folders, *path])))}

    def describe(self, description):
        os.replace(self.write("machine.new", json.dumps(description)), self.folder / "machine.json")

    def gpus(self, *gpus, driver=580, load=("cuda", "nvml"), **more):
        """Each GPU is a compute capability or a description; see tests/README.md."""
        version, cuda = DRIVERS[driver]
        described = [describe_gpu(index, gpu) for index, gpu in enumerate(gpus)]
        self.describe({"driver": version, "cuda": cuda, "gpus": described, **more})
        self.load(*load)
        return self

    def machine(self, name, load=("cuda", "nvml")):
        self.describe(json.loads((tools.SOURCE / f"tests/machines/{name}.json").read_text()))
        self.load(*load)
        return self

    def pci_card(self, device=0x2330, vendor=0x10DE, driver=None, bus=1, kind=0x030200):
        folder = f"/sys/bus/pci/devices/0000:{bus:02x}:00.0"
        for name, value in (("vendor", vendor), ("device", device), ("class", kind)):
            path = self.system_file(f"{folder}/{name}", f"{value:#06x}\n")
        if driver:
            path.with_name("driver").symlink_to(f"../../../bus/pci/drivers/{driver}")
        return self

    def kernel_module(self, version="580.65.06", kind="Open Kernel Module for x86_64"):
        text = f"NVRM version: NVIDIA UNIX {kind}  {version}  Release Build\nGCC version: 12.2.0\n"
        self.system_file("/proc/driver/nvidia/version", text)

    def amd_gpus(self, *versions, busy=()):
        """KFD's files: a CPU node, then a GPU for each gfx_target_version."""
        nodes = "/sys/class/kfd/kfd/topology/nodes"
        self.system_file(f"{nodes}/0/properties", "simd_count 0\ngfx_target_version 0\n")
        self.system_file("/dev/kfd")
        for index, version in enumerate(versions):
            properties = {
                "simd_count": 160,
                "simd_per_cu": 2,
                "gfx_target_version": version,
                "vendor_id": 4098,
                "device_id": 29631,
                "location_id": (0x40 + index) * 256,
                "drm_render_minor": 128 + index,
                "unique_id": 2**63 + index,
            }
            text = "".join(f"{key} {value}\n" for key, value in properties.items())
            self.system_file(f"{nodes}/{index + 1}/properties", text)
            self.system_file(f"{nodes}/{index + 1}/gpu_id", str(500 + index))
            self.system_file(f"/dev/dri/renderD{128 + index}")
            device = f"/sys/class/drm/renderD{128 + index}/device"
            self.system_file(f"{device}/mem_info_vram_total", str(16 << 30))
            self.system_file(f"{device}/mem_info_vram_used", str(1 << 30))
            self.system_file(f"{device}/gpu_busy_percent", "90" if index in busy else "2")
        return self

    def start(self, *command, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        environment = {**self.env, **{key: str(value) for key, value in (env or {}).items()}}
        return subprocess.Popen([*map(str, command)], env=environment, cwd=self.folder, **options)

    def run(self, *command, env=None, **options):
        with self.start(*command, env=env, **options) as process:
            out, err = process.communicate(timeout=400)
        return Run(process.returncode, (out or b"").decode(), err.decode(errors="replace"))

    def gpuprobe(self, *arguments, **env):
        return self.run(tools.need(tools.GPUPROBE), *arguments, env=env)

    def calls(self):
        """The (function, process id) of each call into a stand-in since the last look."""
        log = self.folder / "calls"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return [(line.split()[0], int(line.split()[1])) for line in lines]

    def initialisations(self):
        return sorted(name for name, _ in self.calls() if name in ("cuInit", "nvmlInit_v2"))

    def library(self, name, source, *flags):
        """Compiles a shared library whose soname ends at the major version."""
        stem, _, version = name.rpartition("/")[2].partition(".so.")
        path = self.write(name, "")
        soname = f"{stem}.so.{version.split('.')[0]}"
        code = self.write("library.c", source)
        command = ["gcc", "-shared", "-fPIC", f"-Wl,-soname,{soname}", code, "-o", path, *flags]
        self.run(*command).succeeded()
        if path.name != soname:
            path.with_name(soname).symlink_to(path.name)
        return path

    def cudnn(
        self,
        prefix,
        version,
        lib="lib",
        include="include",
        header="cudnn_version.h",
        wheel=False,
        cuda=None,
    ):
        """A cuDNN that knows nothing but its version, and perhaps its toolkit's."""
        major, minor, patch = map(int, version.split("."))
        if include is not None:
            macros = {"MAJOR": major, "MINOR": minor, "PATCHLEVEL": patch}
            text = "".join(f"#define CUDNN_{key} {value}\n" for key, value in macros.items())
            self.write(f"{prefix}/{include}/{header}", text)
        if lib is not None:
            number = major * (10000 if major >= 9 else 1000) + minor * 100 + patch
            source = f"unsigned long cudnnGetVersion(void) {{ return {number}; }}"
            if cuda:
                source += f"unsigned long cudnnGetCudartVersion(void) {{ return {cuda}; }}"
            path = self.library(f"{prefix}/{lib}/libcudnn.so.{major if wheel else version}", source)
            if not wheel:
                path.with_name("libcudnn.so").symlink_to(path.name)
        return self.folder / prefix
