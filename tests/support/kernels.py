"""Kernels that compile for some GPUs only."""


def kernel(name, instruction):
    """A source with a kernel, and a function `name` that launches it."""
    body = f'static __global__ void run_{name}() {{ asm volatile("{instruction}"); }}\n'
    return f"{body}void {name}() {{ run_{name}<<<1, 1>>>(); }}\n"


AMPERE = kernel("ampere", "cp.async.commit_group;")
HOPPER = kernel("hopper", "wgmma.fence.sync.aligned;")
FP4 = kernel("fp4", "{ .reg .b8 b; .reg .f32 f; cvt.rn.satfinite.e2m1x2.f32 b, f, f; }")
