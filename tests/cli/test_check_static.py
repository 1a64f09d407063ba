"""NVIDIA's static libraries inside a file of one's own."""

import pytest

from support.binaries import compile_cuda, gencode, verdict

pytestmark = pytest.mark.slow

# As in cuBLAS: common code for every GPU, of which only some has a name that shows whose it is, and
# kernels for single generations.
NVIDIAS = [
    ("axpy_kernel", "sm_75 sm_80 sm_90"),
    ("cublasGemv_kernel", "sm_75 sm_80 sm_90"),
    ("sm90_xmma_gemm", "sm_90"),
]


def link(world, *own):
    objects = [
        compile_cuda(
            world,
            f"{name}.o",
            "-c",
            "-Xcompiler=-fPIC",
            *gencode(*images.split()),
            source=f"__global__ void {name}(float* x) {{ *x = 1; }}",
        )
        for name, images in [*own, *NVIDIAS]
    ]
    world.run("g++", "-shared", *objects, "-o", "libmine.so").succeeded()
    return "libmine.so"


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ([], ["runs", "runs", "runs"]),
        ([("mine", "sm_80 sm_90")], ["fails", "runs", "runs"]),
        ([("mine", "sm_90")], ["fails", "fails", "runs"]),
        ([("mine", "sm_80 sm_90"), ("stale", "sm_90")], ["fails", "partial", "runs"]),
    ],
    ids=["no-kernel", "narrower", "same-list-as-theirs", "stale-with-their-list"],
)
def test_their_gaps_are_meant_and_their_code_hides_no_gap(world, own, expected):
    path = link(world, *own)
    assert [verdict(world, path, gpu) for gpu in ("T4", "A100", "H100")] == expected
