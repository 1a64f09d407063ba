"""What the functions return. The attributes are the keys of the executable's JSON, and None is unknown."""

from dataclasses import dataclass
from typing import Optional


@dataclass(frozen=True)
class Finding:
    code: str
    severity: str
    message: str
    fix: Optional[str]


@dataclass(frozen=True)
class Result:
    """It is true when the answer is yes."""

    ok: bool
    findings: list[Finding]

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True)
class Device:
    vendor: Optional[str]
    name: Optional[str]
    arch: Optional[str]
    compute_capability: Optional[str]
    effective_arch: Optional[str]
    toolkit_support: Optional[str]
    uuid: Optional[str]
    parent_uuid: Optional[str]
    luid: Optional[str]
    pci_bus_id: Optional[str]
    kernel_driver: Optional[str]
    pci_vendor_id: Optional[int]
    pci_device_id: Optional[int]
    cuda_index: Optional[int]
    nvml_index: Optional[int]
    hip_index: Optional[int]
    directml_index: Optional[int]
    memory_total: Optional[int]
    memory_free: Optional[int]
    memory_used: Optional[int]
    utilization: Optional[int]
    temperature: Optional[int]
    multiprocessors: Optional[int]
    warp_size: Optional[int]
    max_threads_per_block: Optional[int]
    registers_per_block: Optional[int]
    shared_memory_per_block: Optional[int]
    shared_memory_per_block_optin: Optional[int]
    l2_cache_size: Optional[int]
    usable: bool
    hidden: bool
    exclusive: bool
    integrated: bool
    software: bool
    apis: list[str]


@dataclass(frozen=True)
class Driver:
    version: Optional[str]
    cuda: Optional[str]
    library: Optional[str]


@dataclass(frozen=True)
class Toolkit:
    version: Optional[str]
    compiler: Optional[str]
    root: Optional[str]


@dataclass(frozen=True)
class Library:
    version: Optional[str]
    path: Optional[str]
    include_dir: Optional[str]


@dataclass(frozen=True)
class Libraries:
    cudnn: Library
    nccl: Library
    tensorrt: Library


@dataclass(frozen=True)
class Cpu:
    model: Optional[str]
    architecture: Optional[str]
    threads: Optional[int]
    features: list[str]


@dataclass(frozen=True)
class Machine:
    schema: int
    hostname: Optional[str]
    devices: list[Device]
    driver: Driver
    toolkit: Toolkit
    libraries: Libraries
    cpu: Cpu
    findings: list[Finding]


@dataclass(frozen=True)
class Count(Result):
    api: str
    usable: Optional[int]
    physical: Optional[int]


@dataclass(frozen=True)
class SelectedDevice(Device):
    index: int


@dataclass(frozen=True)
class Selection(Result):
    api: Optional[str]
    devices: list[SelectedDevice]


@dataclass(frozen=True)
class Subject:
    """One line of the diagnosis: the GPU, the driver or the toolkit."""

    subject: str
    status: str
    summary: Optional[str]


@dataclass(frozen=True)
class LoadedLibrary:
    name: str
    version: Optional[str]
    path: str


@dataclass(frozen=True)
class Framework:
    name: str
    version: Optional[str]
    built_for: str
    ok: bool
    verdict: str
    reason: Optional[str]
    without: list[str]
    answer: Optional[str]
    said: Optional[str]
    loads: list[LoadedLibrary]


@dataclass(frozen=True)
class Diagnosis(Result, Machine):
    checks: list[Subject]
    environment: Optional[str]
    frameworks: list[Framework]


@dataclass(frozen=True)
class GpuVerdict:
    name: Optional[str]
    arch: str
    machine: Optional[str]
    driver_cuda: Optional[str]
    verdict: str


@dataclass(frozen=True)
class Cause:
    code: str
    part: Optional[str]


@dataclass(frozen=True)
class GpuAnswer(GpuVerdict):
    reason: Optional[str]
    causes: list[Cause]
    without: list[str]


@dataclass(frozen=True)
class FileVerdict(GpuVerdict):
    served: int
    total: int


@dataclass(frozen=True)
class File:
    path: str
    verdict: Optional[str]
    holds: list[str]
    serves: list[str]
    oldest_driver: Optional[int]
    targets: list[FileVerdict]


@dataclass(frozen=True)
class Package:
    name: str
    version: Optional[str]
    verdict: Optional[str]
    built_for: str
    decides: bool
    main_library: Optional[str]
    holds: list[str]
    serves: list[str]
    oldest_driver: Optional[int]
    targets: list[GpuVerdict]


@dataclass(frozen=True)
class MachineVerdict:
    name: str
    host: Optional[str]
    verdict: str
    reason: Optional[str]


@dataclass(frozen=True)
class Check(Result):
    verdict: Optional[str]
    targets: list[GpuAnswer]
    platform: Optional[str]
    started_by: Optional[str]
    packages: list[Package]
    files: list[File]
    files_without_gpu_code: int
    machines: list[MachineVerdict]


@dataclass(frozen=True)
class KernelOnGpu:
    arch: str
    state: str
    code: Optional[str]
    registers: Optional[int]
    shared_memory: Optional[int]
    stack: Optional[int]
    spills: Optional[int]
    spill_loads: Optional[int]
    max_block: Optional[int]
    launches: Optional[bool]
    resident_blocks: Optional[int]


@dataclass(frozen=True)
class Kernel:
    name: str
    symbol: str
    file: str
    targets: list[KernelOnGpu]


@dataclass(frozen=True)
class Size:
    code: str
    bytes: int
    unpacked_bytes: int
    identical_bytes: int
    identical_to: list[str]


@dataclass(frozen=True)
class Kernels(Result):
    kernels: list[Kernel]
    sizes: list[Size]
    targets_named: bool
    verdict: Optional[str]
    targets: list[GpuAnswer]
