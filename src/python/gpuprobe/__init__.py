"""Is there a GPU, which, why not, and will this code run on it?

Each function runs the gpuprobe executable and gives its JSON as typed values. No driver is loaded
into this process. An answer of "no" is a result whose `ok` is false; bad input raises Error.
"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Optional, Union

from ._executable import Error, PathLike, Words, ask, flags, operands, repeated
from .results import Check, Count, Diagnosis, Kernels, Machine, Selection

__all__ = [
    "Error",
    "check",
    "cmake_dir",
    "device_count",
    "doctor",
    "is_available",
    "kernels",
    "probe",
    "select",
]


def probe(*, timeout: Optional[float] = None) -> Machine:
    """The devices, driver, toolkit, libraries and CPU of this machine."""
    return ask(Machine, flags(timeout=timeout))


def device_count(*, api: Optional[str] = None, timeout: Optional[float] = None) -> int:
    """The GPUs that can be used through "cuda", "hip" or "dml". For 0, doctor() says why."""
    return ask(Count, ["count", *flags(api=api, timeout=timeout)]).usable or 0


def is_available(*, api: Optional[str] = None, timeout: Optional[float] = None) -> bool:
    """Whether there is a GPU to use."""
    return device_count(api=api, timeout=timeout) > 0


def select(
    *,
    limit: Optional[int] = None,
    order: Optional[str] = None,
    max_load: Optional[float] = None,
    max_memory: Optional[float] = None,
    min_free: Optional[str] = None,
    exclude: Iterable[object] = (),
    exclude_unknown: bool = False,
    require: Words = (),
    runs: Words = (),
    api: Optional[str] = None,
    wait: Optional[float] = None,
    timeout: Optional[float] = None,
) -> Selection:
    """GPUs that are free. The arguments are the options of `gpuprobe select`."""
    options = flags(
        limit=limit,
        order=order,
        max_load=max_load,
        max_memory=max_memory,
        min_free=min_free,
        exclude_unknown=exclude_unknown,
        api=api,
        wait=wait,
        timeout=timeout,
    )
    lists = repeated(exclude=[str(entry) for entry in exclude], require=require, runs=runs)
    return ask(Selection, ["select", *options, *lists])


def doctor(
    *packages: str,
    env: Optional[PathLike] = None,
    imports: Optional[bool] = None,
    toolkit: bool = False,
    timeout: Optional[float] = None,
) -> Diagnosis:
    """Whether the frameworks will use the GPU: those of this interpreter, or of `env`.

    This interpreter's are imported in a child and asked, and those of `env` are only read, unless
    `imports` says otherwise.
    """
    options = flags(env=env or sys.executable, toolkit=toolkit, timeout=timeout)
    options.append("--import" if (not env if imports is None else imports) else "--no-import")
    return ask(Diagnosis, ["doctor", *options, *operands(packages)])


def check(
    *paths: PathLike,
    targets: Words = (),
    driver: Optional[str] = None,
    platform: Optional[str] = None,
    deps: bool = False,
    allow_partial: bool = False,
    require_gpu_code: bool = False,
    timeout: Optional[float] = None,
) -> Check:
    """Whether binaries, wheels, environments or images run on `targets`, or else on this machine."""
    options = flags(
        driver=driver,
        platform=platform,
        deps=deps,
        allow_partial=allow_partial,
        require_gpu_code=require_gpu_code,
        timeout=timeout,
    )
    return ask(Check, ["check", *options, *repeated(targets=targets), *operands(paths)])


def kernels(
    *paths: PathLike,
    targets: Words = (),
    filter: Optional[str] = None,
    size: bool = False,
    baseline: Optional[PathLike] = None,
    driver: Optional[str] = None,
    allow_partial: bool = False,
    threads: Optional[int] = None,
    shared_memory: Union[int, str, None] = None,
) -> Kernels:
    """What becomes of each kernel on each GPU."""
    options = flags(
        filter=filter,
        size=size,
        baseline=baseline,
        driver=driver,
        allow_partial=allow_partial,
        threads=threads,
        shared_memory=shared_memory,
    )
    return ask(Kernels, ["kernels", *options, *repeated(targets=targets), *operands(paths)])


def cmake_dir() -> str:
    """The folder for GpuProbe_DIR."""
    return str(Path(__file__).parent / "share" / "cmake" / "GpuProbe")
