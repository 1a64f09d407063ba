"""Every caller of the assessment gives the same answer about the same files."""

import pytest

from support import tools
from support.binaries import compile_cuda, gencode, verdict
from support.kernels import kernel
from support.project import FIND_CUDA, Project
from support.wheels import Environment
from support.world import World

pytestmark = pytest.mark.slow
MAIN = """#include <gpu_config.h>
#include <gpuprobe/gpuprobe.hpp>
#include <cstdio>
void extra();
int main(int count, char**) {
  if (count > 1) extra();
  std::puts(gpuprobe::verdict_name(gpuprobe::verify().devices.at(0).verdict));
}
"""
# Each program has a kernel for every GPU of the build, and gets extra() in another way.
PROJECT = """
add_library(common OBJECT common.cu)
function(program name)
  add_executable(${name} main.cpp $<TARGET_OBJECTS:common> empty.cu)
  target_link_libraries(${name} PRIVATE ${ARGN})
  gpuprobe_attach(${name} CHECK_BINARY)
endfunction()
foreach(kind IN ITEMS STATIC SHARED)
  add_library(hopper_${kind} ${kind} extra.cu)
  gpuprobe_set_architectures(hopper_${kind} TARGETS H100)
endforeach()
add_library(other STATIC other.cu)
gpuprobe_set_architectures(other TARGETS H100)

program(group)
gpuprobe_add_kernels(group NAME EXTRA SOURCES extra.cu COMPUTE_CAPABILITY 9.0)
program(planned_static hopper_STATIC)
program(planned_shared hopper_SHARED)
program(suffixed "${PREBUILT}/suffixed.o")
program(stale "${PREBUILT}/stale.o")
program(stale_beside_planned "${PREBUILT}/stale.o" -Wl,--whole-archive other -Wl,--no-whole-archive)
program(stale_library "${PREBUILT}/libstale.so")
"""
ON_AN_A100 = {
    "group": "runs",
    "planned_static": "runs",
    "planned_shared": "runs",
    "suffixed": "runs",
    "stale": "partial",
    "stale_beside_planned": "partial",
    "stale_library": "fails",
}
WORK = "bar.sync 0;"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(World(tmp_path_factory.mktemp("agreement")))
    world = project.world
    for name, form, images in (
        ("suffixed.o", "-c", ["sm_90a"]),
        ("stale.o", "-c", ["sm_90", "compute_90"]),
        ("libstale.so", "-shared", ["sm_90"]),
    ):
        flags = [form, "-Xcompiler=-fPIC", *gencode(*images)]
        compile_cuda(world, name, *flags, source=kernel("extra", WORK), version="13.0")
    sources = {f"{name}_cu": kernel(name, WORK) for name in ("common", "extra", "other")}
    project.write(FIND_CUDA + PROJECT, main_cpp=MAIN, empty_cu="", **sources)
    project.configure(GPUPROBE_TARGETS="A100;H100", PREBUILT=world.folder).succeeded()
    return project, {name: project.build("--target", name) for name in ON_AN_A100}


@pytest.mark.parametrize(("name", "expected"), ON_AN_A100.items())
def test_every_caller_agrees(world, built, name, expected):
    project, builds = built
    program = project.binary / name
    world.gpus(80)
    code = {"runs": [], "partial": ["partial-coverage"], "fails": ["no-kernel-image"]}[expected]

    assert (builds[name].status == 0) == (expected == "runs")
    assert [found for found in code if f"error [{found}]" in builds[name].out] == code
    for command in (["check"], ["check", "--targets=A100"], ["kernels", "--targets=A100"]):
        run = world.gpuprobe(*command, "--json", program)
        assert (run.json["verdict"], run.codes) == (expected, code)
        assert run.json["targets"][0]["without"] or expected != "runs"
    assert (world.gpuprobe("select", "--runs", program).status == 0) == (expected == "runs")
    assert world.run(program).out == f"{expected}\n"

    env = Environment(world)
    files = [program, *project.binary.glob("libhopper_SHARED.so" if "shared" in name else "none")]
    files += project.world.folder.glob("libstale.so" if "library" in name else "none")
    copies = [env.text(f"mine/{path.stem}.so", path.read_bytes()) for path in files]
    env.install("mine", "1.0", *copies).text(
        "mine-1.0.dist-info/direct_url.json", '{"dir_info": {}}'
    )
    (row,) = world.gpuprobe("doctor", "--json", "--env", env.prefix).json["frameworks"]
    assert (
        row["verdict"] == world.gpuprobe("check", "--json", env.prefix).json["verdict"] == expected
    )


@pytest.mark.parametrize(
    ("compiler", "link"), [("12.4", "-fuse-ld=gold"), ("13.0", "-Wl,--gc-sections"), ("clang", "")]
)
def test_a_source_carries_its_intent_through_any_compiler_and_linker(
    world, project, compiler, link
):
    text = """add_library(lib SHARED common.cu)
gpuprobe_add_kernels(lib NAME EXTRA SOURCES extra.cu host_only.cu COMPUTE_CAPABILITY 9.0)
target_link_libraries(lib PRIVATE ${STALE})"""
    sources = {f"{name}_cu": kernel(name, WORK) for name in ("common", "extra")}
    project.write(FIND_CUDA + text, host_only_cu="int host_only;", **sources)
    settings = (
        project.with_clang()
        if compiler == "clang"
        else {"CMAKE_CUDA_COMPILER": tools.nvcc(compiler)}
    )
    settings.update(CMAKE_BUILD_TYPE="Release", CMAKE_SHARED_LINKER_FLAGS=link)
    # It is linked right behind the group, and has the same list.
    flags = ["-c", "-Xcompiler=-fPIC", *gencode("sm_90", "compute_90")]
    stale = compile_cuda(world, "stale.o", *flags, source=kernel("stale", WORK), version="12.4")
    for objects, expected in (("", "runs"), (stale, "partial")):
        project.make(GPUPROBE_TARGETS="A100;H100", STALE=objects, **settings)
        assert verdict(world, project.binary / "liblib.so", "A100") == expected


def test_a_program_without_kernels_answers_for_its_libraries(world, project):
    text = """foreach(name IN ITEMS hopper hollow)
  add_library(${name} SHARED ${name}.cu)
  add_executable(uses_${name} main.cpp)
  target_link_libraries(uses_${name} PRIVATE -Wl,--no-as-needed ${name})
  gpuprobe_attach(uses_${name} CHECK_BINARY NO_RUNTIME)
endforeach()
gpuprobe_set_architectures(hopper TARGETS H100)"""
    hollow = "__global__ void k(int* p) {\n#if __CUDA_ARCH__ >= 900\n*p = 1;\n#endif\n}"
    project.write(
        FIND_CUDA + text, main_cpp="int main() {}", hopper_cu=kernel("k", WORK), hollow_cu=hollow
    )
    project.configure(GPUPROBE_TARGETS="A100;H100").succeeded()

    project.build("--target", "uses_hopper").succeeded()
    program, library = project.binary / "uses_hopper", project.binary / "libhopper.so"
    assert [verdict(world, program, gpu) for gpu in ("T4", "A100")] == ["fails", "runs"]
    assert world.gpuprobe("check", program, library, "--targets=A100").status == 0
    assert verdict(world, library, "A100") == "fails"

    build = project.build("--target", "uses_hollow")
    assert build.status != 0 and "error [hollow-kernel]" in build.out
    assert verdict(world, project.binary / "uses_hollow", "A100") == "fails"
