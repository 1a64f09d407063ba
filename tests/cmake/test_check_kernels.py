"""CHECK_KERNELS, and what CHECK_BINARY says about kernels and damage."""

import pytest

from support.binaries import compile_cuda
from support.kernels import HOLLOW
from support.project import FIND, FIND_CUDA


@pytest.mark.slow
def test_check_binary_warns_and_check_kernels_fails(project):
    text = FIND_CUDA + "add_library(k STATIC k.cu)\ngpuprobe_attach(k NO_RUNTIME ${OPTIONS})"
    project.write(text, k_cu=HOLLOW)
    run = project.make(GPUPROBE_TARGETS="A100;H100", OPTIONS="CHECK_BINARY")
    assert "warning [hollow-kernel]" in run.text
    project.configure(OPTIONS="CHECK_KERNELS;EXCEPT;^a;(traps|complains)$").succeeded()
    run = project.build()
    assert (
        run.status != 0
        and "error [hollow-kernel]" in run.text
        and "empty is empty on 9.0" in run.text
        and "traps" not in run.text
    )
    assert "hollow" not in project.make(OPTIONS="CHECK_KERNELS;EXCEPT;^a;s$;empty").text
    project.configure(OPTIONS="CHECK_KERNELS;EXCEPT;(").succeeded()
    assert "not a regular expression" in project.build().text
    assert (
        "[CHECK_KERNELS [EXCEPT <regex>... [ON <gpu>...]]...]"
        in project.configure(OPTIONS="CHECK_BINARY;EXCEPT;x").text
    )


@pytest.mark.slow
def test_patterns_keep_their_backslashes(project):
    text = r"""add_library(k STATIC k.cu)
gpuprobe_attach(k CHECK_KERNELS EXCEPT [[^idle\d\(]] "^other\\(" NO_RUNTIME)"""
    source = "".join(f"__global__ void {name}(int*) {{}}\n" for name in ("idle1", "other", "idled"))
    project.write(FIND_CUDA + text, k_cu=source).configure(GPUPROBE_TARGETS="A100").succeeded()
    said = project.build().text
    assert "idled is empty" in said and "idle1" not in said and "other is" not in said


def test_check_binary_refuses_a_damaged_file(world, project):
    content = bytearray(compile_cuda(world, "k.o", "-c", "-arch=sm_80").read_bytes())
    content[content.index(b"\x50\xed\x55\xba") + 18] = 0x7F
    text = (
        FIND
        + "enable_language(CXX)\nadd_library(k STATIC a.cpp k.o)\ngpuprobe_attach(k NO_RUNTIME CHECK_BINARY)"
    )
    project.write(text, a_cpp="int a;", k_o=bytes(content)).configure(
        GPUPROBE_TARGETS="A100"
    ).succeeded()
    run = project.build()
    assert run.status != 0 and "error [file-damaged]" in run.text
