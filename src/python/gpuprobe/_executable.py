"""Runs the executable, and turns its JSON into the classes of results.py."""

import dataclasses
import functools
import json
import os
import subprocess
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

PathLike = Union[str, "os.PathLike[str]"]
Words = Union[PathLike, Iterable[PathLike]]
Value = TypeVar("Value")

BAD_INPUT = 2


class Error(Exception):
    """The input was bad, or the executable gave no answer. The text says what to do."""


@functools.cache
def executable() -> str:
    name = "gpuprobe.exe" if os.name == "nt" else "gpuprobe"
    # The record has the wrong place after `pip install --target`.
    candidates = [Path(__file__).parents[1] / "bin" / name]
    candidates += [
        Path(file.locate()) for file in metadata.files("gpuprobe") or [] if file.name == name
    ]
    for path in candidates:
        if path.is_file():
            return str(path)
    raise Error("The gpuprobe executable is missing. Run: pip install --force-reinstall gpuprobe")


def flags(**options: object) -> list[str]:
    """--name=value for each that is given, and --name for True."""
    return [
        "--" + name.replace("_", "-") + ("" if value is True else f"={value}")
        for name, value in options.items()
        if value is not None and value is not False
    ]


def repeated(**options: Words) -> list[str]:
    """--name=word for each word of each."""
    return [
        f"--{name}={os.fspath(word) if isinstance(word, os.PathLike) else word}"
        for name, words in options.items()
        for word in ([words] if isinstance(words, (str, os.PathLike)) else words)
    ]


def operands(words: Iterable[PathLike]) -> list[str]:
    given = [os.fspath(word) for word in words]
    return ["--", *given] if given else []


@functools.cache
def members(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def convert(kind: Any, value: Any) -> Any:
    if get_origin(kind) is list:
        return [convert(get_args(kind)[0], item) for item in value or []]
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return kind(**{key: convert(hint, value.get(key)) for key, hint in members(kind).items()})
    return value


def ask(kind: type[Value], arguments: list[str]) -> Value:
    run = subprocess.run(
        [executable(), "--json", *arguments],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if not run.stdout:
        raise Error(run.stderr.strip() or f"gpuprobe ended with status {run.returncode}")
    document = json.loads(run.stdout)
    if run.returncode == BAD_INPUT:
        errors = [entry for entry in document["findings"] if entry["severity"] == "error"]
        raise Error("\n".join(f"{entry['message']}. {entry['fix']}" for entry in errors))
    return cast(Value, convert(kind, document))
