"""A kernel runs only if it has an effect."""

import pytest

from support.binaries import compile_cuda, gencode, states

SOURCE = r"""
#include <cassert>
#include <cstdio>
#define KERNEL extern "C" __global__ void
#define FUNCTION static __device__ __noinline__
FUNCTION void fail() { __trap(); }
FUNCTION void fail_deeper(int* x) { if (x) fail(); else fail(); }
FUNCTION void store(int* x) { *x = 1; }
__device__ void (*by_pointer)(int*);
KERNEL idle_loop(unsigned n) { for (unsigned i = 0; i < n; i += 3) asm volatile(""); }
KERNEL only_shares(int n) { __shared__ volatile int s[64]; s[n] = n; __syncthreads(); }
KERNEL calls_trap(int* x) { fail(); }
KERNEL calls_deeper_trap(int* x) { fail_deeper(x); *x = 1; }
KERNEL may_call_trap(int* x) { if (*x) fail(); *x = 1; }
KERNEL calls_store(int* x) { store(x); }
KERNEL calls_pointer(int* x) { by_pointer(x); }
KERNEL spins(long long n) { for (long long start = clock64(); clock64() - start < n;) {} }
KERNEL polls(volatile int* x) { while (*x == 0) {} }
KERNEL checks(int* x) { assert(*x > 0); }
KERNEL shows(int* x) { printf("%d", *x); }
KERNEL adds(int* x) { atomicAdd(x, 1); }
KERNEL adds_float(float* x) { atomicAdd(x, 1); }
KERNEL swaps(int* x) { atomicCAS(x, 1, 2); }
KERNEL stores_anywhere(int** x) { **x = 1; }
KERNEL paints(cudaSurfaceObject_t s) { surf2Dwrite(1, s, 0, 0); }
KERNEL chooses(int* x, int n) {
  switch (n) { case 0: x[3] = 7; break; case 1: x[9] = clock(); break; case 2: x[5]++; break;
               case 3: x[6] *= 5; break; case 4: atomicAdd(x, 2); break; case 5: x[1] ^= 1; }
}
"""
EXPECTED = {
    "idle_loop": "empty",
    "only_shares": "empty",
    "calls_trap": "trap",
    "calls_deeper_trap": "trap",
    "calls_pointer": "unknown",
    "spins": "unknown",
    "polls": "unknown",
}


@pytest.mark.parametrize(
    ("version", "image", "form"),
    [
        ("12.4", "sm_70", "-cubin"),
        ("13.0", "sm_80", "-cubin"),
        ("13.0", "sm_90", "-cubin"),
        ("13.5", "sm_120", "-cubin"),
        ("13.0", "compute_80", "-ptx"),
        ("13.0", "sm_80", "-rdc=true -c"),
        ("13.0", "sm_90", "-rdc=true -shared -Xcompiler=-fPIC"),
    ],
)
def test_each_kind_of_body(world, version, image, form):
    path = compile_cuda(world, "k", *form.split(), *gencode(image), source=SOURCE, version=version)
    found = states(world, path, image.split("_")[1])
    works = "jit" if form == "-ptx" else "runs"
    assert len(found) == 17 and found == {name: EXPECTED.get(name, works) for name in found}


@pytest.mark.parametrize("image", ["sm_75", "sm_120", "compute_80"])
def test_debug_code_is_judged_as_optimised_code_is_or_not_at_all(world, image):
    path = compile_cuda(world, "k", "-fatbin", "-G", *gencode(image), source=SOURCE)
    found = states(world, path, image.split("_")[1])
    judged = {name: state for name, state in found.items() if state != "unknown"}
    assert judged == {name: EXPECTED.get(name, "runs") for name in judged}
    assert "calls_deeper_trap" in judged


@pytest.mark.parametrize(
    ("flags", "body", "status"),
    [
        (["-G"], "int own[4] = {1, 2, 3, 4}; own[n] = *x;", 3),
        (["-G"], "x[threadIdx.x] = n;", 0),
        ([], "if (threadIdx.x < n) __trap();", 3),
        ([], "while (clock64() < n) {}", 0),
    ],
)
def test_a_kernel_that_may_be_hollow_earns_no_yes(world, flags, body, status):
    source = f"__global__ void k(int* x, int n) {{ {body} }}"
    path = compile_cuda(world, "k.o", "-c", *flags, *gencode("sm_80"), source=source)
    for command in ("check", "kernels"):
        run = world.gpuprobe(command, path, "--targets", "A100")
        assert (run.status, "[kernels-unknown]" in run.err) == (status, status == 3)


def test_old_code_runs_only_with_a_write(world):
    path = compile_cuda(world, "k", "-cubin", *gencode("sm_61"), source=SOURCE, version="12.4")
    found = states(world, path, "6.1")
    assert {name for name, state in found.items() if state != "runs"} == set(EXPECTED)


@pytest.mark.parametrize("image", ["sm_80", "compute_80"])
def test_a_kernel_that_only_reads_where_it_elsewhere_writes_is_empty(world, image):
    source = """extern "C" __global__ void copy(volatile int* from, int* to) {
  int value = *from;
#if __CUDA_ARCH__ >= 900
  *to = value;
#endif
}"""
    path = compile_cuda(world, "k", "-fatbin", *gencode(image, "sm_90"), source=source)
    assert states(world, path, "A100") == {"copy": "empty"}


def test_blackwells_widest_store_is_work(world):
    source = """extern "C" __global__ void wide(long long* x) {
  asm volatile("st.global.v4.b64 [%0], {%0, %0, %0, %0};" :: "l"(x));
}"""
    path = compile_cuda(world, "k", "-cubin", "-arch=sm_100", source=source, version="13.0")
    assert states(world, path, "B200") == {"wide": "runs"}


def test_a_bulk_copy_works_only_towards_global_memory(world):
    source = """extern "C" __global__ void out(int* x, unsigned s) {
  asm volatile("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {0}], [%1];" :: "l"(x), "r"(s));
}
extern "C" __global__ void in(int* x, unsigned s) {
  asm volatile("cp.async.ca.shared.global [%1], [%0], 4;" :: "l"(x), "r"(s));
}"""
    for form, works in (("-cubin", "runs"), ("-ptx", "jit")):
        path = compile_cuda(world, "k", form, "-arch=sm_90", source=source, version="13.0")
        assert states(world, path, "H100") == {"out": works, "in": "unknown"}


def test_what_is_left_of_a_kernel_on_hopper(world):
    source = """#include <cassert>
#include <cstdio>
#include <cuda_fp16.h>
extern "C" __global__ void cutlass(int* x) {
#if __CUDA_ARCH__ < 900
  *x = 1;
#else
  assert(!x);
  printf("not for this GPU");
  __brkpt();
#endif
}
extern "C" __global__ void histogram(int* x, half* out) {
  __shared__ half bins[64];
  atomicAdd(bins + x[threadIdx.x], half(1.f));
#if __CUDA_ARCH__ < 900
  *out = bins[0];
#endif
}"""
    path = compile_cuda(world, "k", "-fatbin", *gencode("sm_80", "sm_90"), source=source)
    assert states(world, path, "H100") == {"cutlass": "trap", "histogram": "unknown"}
