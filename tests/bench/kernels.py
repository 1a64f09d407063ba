"""gpuprobe_check_source() beside CMake's own check, and what kernel groups save."""

from bench.configure import FIND, INSTALLED, START
from bench.timing import medians, row, timer
from support.project import PROGRAM

FIVE = "T4;A100;RTX 3090;L4;H100"
# A family of templated kernels, as hand-tuned code has them.
KERNELS = """template <int N> __global__ void tile(float* x) {{
#if {condition}
  float sum[N] = {{}};
#pragma unroll
  for (int i = 0; i < 8 * N; ++i) sum[i % N] += __sinf(x[threadIdx.x + 32 * i]) * sum[(i + 1) % N];
  asm volatile("{instruction}");
#pragma unroll
  for (int i = 0; i < N; ++i) x[threadIdx.x + 32 * i] = sum[i];
#endif
}}
template <int N> static void launch(float* x) {{ tile<N + {first}><<<1, 32>>>(x); if constexpr (N > 1) launch<N - 1>(x); }}
void {name}(float* x) {{ launch<16>(x); }}
"""


def configured(world, name, text, *options):
    world.write(
        f"{name}/CMakeLists.txt", f"{START.format('CXX')}{FIND}enable_language(CUDA)\n{text}"
    )
    command = [
        "cmake",
        "-S",
        name,
        "-B",
        f"{name}/b",
        "-G",
        "Ninja",
        INSTALLED,
        f"-DGPUPROBE_TARGETS={FIVE}",
        *options,
    ]
    world.run(*command).succeeded()
    return command


def check_source(world):
    theirs = """include(CheckSourceCompiles)
file(READ try.cu source)
foreach(CMAKE_CUDA_ARCHITECTURES IN ITEMS 75-real 80-real 86-real 89-real 90)
  unset(ok CACHE)
  check_source_compiles(CUDA "${source}" ok)
endforeach()"""
    timers = []
    for name, text in (
        ("none", ""),
        ("ours", "gpuprobe_check_source(ok FILE try.cu)"),
        ("theirs", theirs),
    ):
        source = world.write(f"{name}/try.cu", PROGRAM)
        timers.append(timer(world, *configured(world, name, text), before=source.touch))
    none, ours, peer = medians(3, *timers)
    row(
        "check_source, faster than CMake's five",
        ours - none,
        peer - none,
        (peer - none) / (ours - none),
        "x",
        2,
        3,
    )


def groups(world):
    """An Ampere and a Hopper source, as groups and as plain sources behind #if."""
    plain = "target_sources(lib PRIVATE ampere.cu hopper.cu)"
    grouped = """gpuprobe_add_kernels(lib NAME AMPERE SOURCES ampere.cu WRITTEN_FOR 8.0)
gpuprobe_add_kernels(lib NAME HOPPER SOURCES hopper.cu FEATURES wgmma)"""
    sources = [
        ("ampere", 0, "__CUDA_ARCH__ / 100 == 8", "cp.async.commit_group;"),
        ("hopper", 16, "__CUDA_ARCH__ == 900", "wgmma.fence.sync.aligned;"),
    ]
    timers = []
    for folder, text in (("grouped", grouped), ("guarded", plain)):
        world.write(f"{folder}/lib.cpp", "")
        for name, first, condition, instruction in sources:
            code = KERNELS.format(
                name=name, first=first, condition=condition, instruction=instruction
            )
            world.write(f"{folder}/{name}.cu", code)
        configured(
            world, folder, f"add_library(lib STATIC lib.cpp)\n{text}", "-DGPUPROBE_SPECIALIZE=ARCH"
        )
        timers.append(timer(world, "cmake", "--build", f"{folder}/b", "--clean-first", "-j1"))
    ours, peer = medians(3, *timers)
    row("Build with groups / with #if", ours, peer, ours / peer, "x")
    small, large = (
        (world.folder / name / "b/liblib.a").stat().st_size for name in ("grouped", "guarded")
    )
    print(f"Its size: {small / 1000:.0f} KB against {large / 1000:.0f} KB, {small / large:.2f}x")
