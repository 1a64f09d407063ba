"""The header's features and limits, held against the vendors' own tools."""

import re

import pytest

from support import tools

TRAITS = """#include <cuda/devices>
#include <cstdio>
int main() {
  for (int cc : {CAPABILITIES}) {
    const auto gpu = cuda::arch_traits_for(cuda::compute_capability(cc));
    std::printf("%d %d %d %zu %zu\\n", cc, gpu.warp_size, gpu.max_threads_per_block,
                gpu.max_shared_memory_per_block, gpu.max_shared_memory_per_block_optin);
  }
}"""
LIMITS = (
    "WARP_SIZE",
    "MAX_THREADS_PER_BLOCK",
    "SHARED_MEMORY_PER_BLOCK",
    "SHARED_MEMORY_PER_BLOCK_OPTIN",
)
# Any one of a feature's builtins will do.
AMD_BUILTINS = {
    "DP4A": "sdot4 sudot4",
    "FP64_ATOMICS": "global_atomic_fadd_f64",
    "TENSOR_CORES": "mfma_f32_32x32x8f16 wmma_f32_16x16x16_f16_w32 wmma_f32_16x16x16_f16_w32_gfx12 wmma_f32_16x16x32_f16",
    "BF16": "mfma_f32_32x32x4bf16 wmma_f32_16x16x16_bf16_w32 wmma_f32_16x16x16_bf16_w32_gfx12 wmma_f32_16x16x32_bf16",
    "FP8": "cvt_pk_fp8_f32",
    "FP4": "cvt_scalef32_pk_fp4_f32 cvt_scalef32_pk8_fp4_f32",
}


def macros(world, *options, **env):
    text = world.gpuprobe("header", *options, **env).succeeded().out
    return dict(re.findall(r"^#define GPUPROBE_(\w+) (.*)$", text, re.M))


def have(found):
    return {
        name[9:].lower() for name, value in found.items() if "ALL_HAVE" in name and value == "1"
    }


@pytest.mark.slow
def test_limits_agree_with_cccls_traits(world):
    capabilities = "50,52,53,60,61,62,70,75,80,86,87,88,89,90,100,103,107,110,120,121"
    source = world.write("traits.cu", TRAITS.replace("CAPABILITIES", capabilities))
    world.run(tools.nvcc("13.5"), source).succeeded()
    rows = [line.split() for line in world.run("./a.out").succeeded().out.splitlines()]
    assert len(rows) == 20
    for cc, *theirs in rows:
        ours = macros(world, "--targets", f"sm_{cc}", PATH="")
        assert [ours[name] for name in LIMITS] == theirs, cc


def test_amds_features_agree_with_clang(world):
    clang = tools.need(tools.TOOLS / "clang/bin/clang")
    text = "".join(
        f"#if __has_builtin(__builtin_amdgcn_{builtin})\n{name}\n#endif\n"
        for name, builtins in AMD_BUILTINS.items()
        for builtin in builtins.split()
    )
    command = [
        clang,
        "--target=amdgcn-amd-amdhsa",
        "-nogpulib",
        "-cl-no-stdinc",
        "-E",
        "-P",
        world.write("has.cl", text),
    ]
    names = set(re.findall(r'"(gfx[\w-]+)"', (tools.SOURCE / "src/gpu/tables/amd.hpp").read_text()))
    assert len(names) > 30
    for gfx in names:
        theirs = set(world.run(*command, f"-mcpu={gfx}").succeeded().out.split())
        ours = macros(world, "--targets", gfx, PATH="")
        assert {name for name in AMD_BUILTINS if ours[f"ALL_HAVE_{name}"] == "1"} == theirs, gfx


@pytest.mark.parametrize(
    ("targets", "limits", "has", "lacks"),
    [
        ("MI250X", "64 1024 65536 65536", {"bf16"}, {"fp8", "cp_async"}),
        ("H100;MI250X", "0 1024 49152 65536", {"bf16"}, {"fp8", "tma"}),
        ("portable", "32 1024 49152 65536", {"dp4a"}, {"bf16", "tensor_cores"}),
        ("B200;RTX 5090", "32 1024 49152 101376", {"fp8", "tma"}, {"fp4", "setmaxnreg"}),
        ("100f;120f", "32 1024 49152 101376", {"fp4", "setmaxnreg"}, {"tcgen05", "wgmma"}),
        ("90a;90-virtual", "32 1024 49152 232448", {"clusters"}, {"wgmma"}),
        ("GTX 1650;T4", "32 1024 49152 65536", {"dp4a"}, {"tensor_cores"}),
    ],
)
def test_what_holds_on_every_target(world, targets, limits, has, lacks):
    found = macros(world, "--targets", targets)
    assert " ".join(found[name] for name in LIMITS) == limits
    assert has <= have(found) and not lacks & have(found)


def test_a_detected_chip_without_tensor_cores(world):
    world.gpus({"capability": 75, "name": "NVIDIA GeForce GTX 1660 Ti"})
    assert macros(world)["ALL_HAVE_TENSOR_CORES"] == "0"
    assert world.gpuprobe("features", "tensor_cores").status == 1
    assert world.gpus(75).gpuprobe("features", "tensor_cores").status == 0


@pytest.mark.parametrize(
    ("real", "has", "lacks"), [("100", "tcgen05", "wgmma"), ("120", "fp4", "tcgen05")]
)
def test_ptxas_is_asked_about_a_target_that_the_table_does_not_know(world, real, has, lacks):
    """A later toolkit, whose sm_190 is another name for one of today's architectures."""
    nvcc = tools.nvcc()
    world.script(
        "later/bin/nvcc",
        f"""case $1 in
--list-gpu-code) echo sm_75 sm_190;;
--help) printf '\\n--gpu-code\\nAllowed values: sm_190, sm_190a.';;
--dryrun) echo '#$ _HERE_={world.folder}/later/bin';;
*) exec {nvcc} "$@";; esac""",
    )
    world.script(
        "later/bin/ptxas",
        f'sed -i s/sm_190/sm_{real}/ "$3"\nexec {nvcc.with_name("ptxas")} $(echo "$@" | sed s/sm_190/sm_{real}/)',
    )
    found = have(macros(world, "--nvcc", "later/bin/nvcc", "--targets", "sm_190a"))
    assert has in found and lacks not in found
