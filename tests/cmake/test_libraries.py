"""cuDNN, NCCL and TensorRT in each layout that they are installed in."""

import pytest

from support import tools
from support.project import (
    FIND,
    FIND_CUDA,
)

pytestmark = pytest.mark.slow

SHOW = """if(TARGET GpuProbe::cudnn)
  get_target_property(file GpuProbe::cudnn IMPORTED_LOCATION)
  message(STATUS "file=<${file}>")
endif()"""


@pytest.fixture
def find(world, project):
    """Configures with a toolkit that has no cuDNN of its own, and gives the version found."""

    def configure(**options):
        configure.run = (
            project.write(FIND + SHOW)
            .configure(
                CMAKE_CUDA_COMPILER=tools.nvcc("12.9"), **{"GPUPROBE_TARGETS": "H100", **options}
            )
            .succeeded()
        )
        return (
            project.cached("GpuProbe_cuDNN_VERSION")
            if project.cached("GpuProbe_cuDNN_FOUND") == "TRUE"
            else None
        )

    return configure


@pytest.mark.parametrize(
    ("version", "layout"),
    [
        ("9.1.0", {}),
        ("7.6.5", {"header": "cudnn.h", "include": "cuda/include", "lib": "cuda/lib64"}),
        (
            "9.1.0",
            {
                "header": "cudnn_version_v9.h",
                "include": "include/x86_64-linux-gnu",
                "lib": "lib/x86_64-linux-gnu",
            },
        ),
        ("8.9.7", {"wheel": True}),
    ],
)
def test_layouts(world, find, version, layout):
    assert find(CUDNN_ROOT=world.cudnn("cudnn", version, **layout)) == version
    assert f"file=<{world.folder}/cudnn/" in find.run.out and find.run.err == ""


def test_nothing_installed(find):
    assert find() is None and find.run.err == ""


def test_environments_are_searched_and_a_hint_beats_them(world, find):
    world.cudnn("root/usr", "9.0.0")
    assert find() == "9.0.0"
    assert find(env={"CONDA_PREFIX": world.cudnn("conda", "9.2.0")}) == "9.2.0"
    world.cudnn("venv/lib/python3.12/site-packages/nvidia/cudnn", "9.3.0", wheel=True)
    assert find(env={"VIRTUAL_ENV": world.folder / "venv"}) == "9.3.0"
    assert (
        find(env={"VIRTUAL_ENV": world.folder / "venv", "CUDNN_PATH": world.cudnn("mine", "9.4.0")})
        == "9.4.0"
    )


def test_a_wheel_for_another_toolkit_is_passed_over(world, find):
    packages = "venv/lib/python3.12/site-packages"
    world.cudnn(f"{packages}/nvidia/cudnn", "9.3.0", wheel=True)
    world.write(f"{packages}/nvidia_cudnn_cu13-9.3.0.dist-info/RECORD", "")
    assert find(env={"VIRTUAL_ENV": world.folder / "venv"}) is None


def test_windows_installer_has_one_for_each_toolkit(world, find):
    for toolkit in ("12.9", "13.0"):
        world.cudnn("v9.5", "9.5.1", include=f"include/{toolkit}", lib=None)
        world.write(f"v9.5/lib/{toolkit}/x64/cudnn.lib", "")
    assert (
        find(CUDNN_ROOT=world.folder / "v9.5") == "9.5.1"
        and "lib/12.9/x64/cudnn.lib" in find.run.out
    )


def test_a_dangling_link_is_not_found(world, find):
    root = world.cudnn("cudnn", "9.1.0")
    (root / "lib/libcudnn.so.9.1.0").unlink()
    assert find(CUDNN_ROOT=root) is None


def test_unreadable_is_not_too_old(world, project):
    root = world.cudnn("cudnn", "9.1.0", include=None, lib=None)
    world.write("cudnn/include/cudnn_version.h", "/* nothing */")
    world.write("cudnn/lib/libcudnn.so", "")
    run = project.write(FIND + "gpuprobe_require(CUDNN 9.0)").configure(CUDNN_ROOT=root).succeeded()
    assert "[library-version-unknown]" in run.err and "cannot be read" in run.text


@pytest.mark.parametrize("wheel", [False, True])
def test_header_and_library_from_two_installs(world, find, wheel):
    one, two = (
        world.cudnn("one", "9.1.0", lib=None),
        world.cudnn("two", "9.4.0", include=None, wheel=wheel),
    )
    assert find(CUDNN_INCLUDE_DIR=one / "include", CUDNN_LIBRARY=two / "lib") is None
    assert all(text in find.run.err for text in ("[library-mismatch]", str(one), str(two)))


def test_cudnn_that_has_dropped_the_gpu(world, project):
    world.gpus(61)
    project.write("project(app NONE)\nfind_package(GpuProbe REQUIRED cuDNN)")
    run = project.configure(
        CMAKE_CUDA_COMPILER=tools.nvcc("12.9"), CUDNN_ROOT=world.cudnn("cudnn", "9.14.0")
    )
    assert "[cudnn-unsupported-gpu]" in run.err and "9.10" in run.err


def test_tensorrts_aliased_macros(world, project):
    parts = {"MAJOR": 10, "MINOR": 11, "PATCH": 0}
    world.write(
        "trt/include/NvInferVersion.h",
        "".join(
            f"#define TRT_{key}_ENTERPRISE {value}\n#define NV_TENSORRT_{key} TRT_{key}_ENTERPRISE //!< A part.\n"
            for key, value in parts.items()
        ),
    )
    world.library("trt/lib/libnvinfer.so.10", "")
    project.configure(TENSORRT_ROOT=world.folder / "trt").succeeded()
    assert project.cached("GpuProbe_TensorRT_VERSION") == "10.11.0"


def test_the_real_nccl_links(project):
    source = "#include <gpu_config.h>\n#include <nccl.h>\nint main() { int v; ncclGetVersion(&v); return v / 100 % 100 != GPUPROBE_NCCL_VERSION_MINOR; }"
    project.write(
        "project(app CXX)\nfind_package(GpuProbe REQUIRED NCCL)\nadd_executable(app main.cpp)\ntarget_link_libraries(app GpuProbe::nccl GpuProbe::config)",
        main_cpp=source,
    ).make(CMAKE_EXE_LINKER_FLAGS="-Wl,--allow-shlib-undefined")  # Conda's has its own libstdc++.
    project.start().succeeded()


def test_a_cudnn_says_itself_which_toolkit_it_is_for(world, find):
    wrong, right = (
        world.cudnn("wrong", "9.8.0", cuda=13000),
        world.cudnn("right", "9.7.0", cuda=12080),
    )
    assert find(env={"CMAKE_PREFIX_PATH": f"{wrong}:{right}"}) == "9.7.0"
    assert find(CUDNN_ROOT=wrong) is None and "built for CUDA 13" in find.run.text


@pytest.mark.parametrize("below", ["lib", "lib/", "include", "lib/libcudnn.so"])
def test_a_hint_may_point_into_the_install(world, project, find, below):
    root = world.cudnn("cudnn", "9.1.0")
    assert find(env={"CUDNN_PATH": f"{root}/{below}"}) == "9.1.0"
    assert project.cached("GpuProbe_cuDNN_INCLUDE_DIR") == f"{root}/include"
    assert project.cached("GpuProbe_cuDNN_LIBRARY") == f"{root}/lib/libcudnn.so"


@pytest.mark.parametrize(
    ("folder", "said"), [("absent", "does not exist"), ("root", "has neither")]
)
def test_a_hint_that_leads_nowhere_says_why(world, find, folder, said):
    assert find(CUDNN_ROOT=world.folder / folder) is None
    assert f"CUDNN_ROOT is {world.folder / folder}, which {said}" in find.run.text


@pytest.mark.parametrize("version", ["3.22", "newest"])
def test_neither_cudnn_nor_the_toolkit_hides_the_others_headers(world, project, version):
    project.cmake = tools.cmake(version)
    root = world.cudnn("cudnn", "9.1.0")
    world.write("cudnn/include/cuda_runtime_api.h", "#error This is another toolkit's\n")
    source = "#include <cudnn_version.h>\n#include <cuda_runtime_api.h>\nstatic_assert(CUDNN_MINOR == 1);\n"
    text = "add_library(user OBJECT user.cu user.cpp)\ntarget_link_libraries(user GpuProbe::cudnn)"
    project.write(FIND_CUDA + text, user_cu=source, user_cpp=source)
    project.make(CUDNN_ROOT=root, GPUPROBE_TARGETS="H100")


def test_a_cudnn_that_is_older_than_the_gpu(world, project):
    project.write("project(app NONE)\nfind_package(GpuProbe REQUIRED cuDNN)")
    run = project.configure(GPUPROBE_TARGETS="RTX 5090", CUDNN_ROOT=world.cudnn("cudnn", "9.1.0"))
    assert "[cudnn-unsupported-gpu]" in run.succeeded().err and "9.7" in run.err


def test_a_part_of_cudnn_from_another_install(world, project):
    root = world.cudnn("wheel", "9.1.0", wheel=True)
    world.library("wheel/lib/libcudnn_graph.so.9", "")
    stray = world.library("system/libcudnn_ops.so.9.8.0", "")
    project.write("project(app NONE)\nfind_package(GpuProbe REQUIRED cuDNN)")
    run = project.configure(
        GPUPROBE_TARGETS="H100", CUDNN_ROOT=root, env={"LD_LIBRARY_PATH": stray.parent}
    )
    assert "[cudnn-mismatch]" in run.succeeded().err and str(stray) in run.err


def test_static_cudnn_keeps_the_engines_that_register_themselves(world, project):
    root = world.cudnn("cudnn", "9.1.0", lib=None)
    (root / "lib").mkdir()
    parts = {
        "graph": "int engines; int cudnnEngines(void) { return engines; }",
        "engines_precompiled": "extern int engines; __attribute__((constructor)) static void add(void) { ++engines; }",
    }
    for name, source in parts.items():
        world.run("gcc", "-c", "-fPIC", world.write(f"{name}.c", source)).succeeded()
        world.run("ar", "rcs", root / f"lib/libcudnn_{name}_static.a", f"{name}.o").succeeded()
    text = "project(app C)\nfind_package(GpuProbe REQUIRED Libraries cuDNN)\nadd_executable(app main.c)\ntarget_link_libraries(app GpuProbe::cudnn_static)"
    main = "#include <cudnn_version.h>\nint cudnnEngines(void);\nint main(void) { return cudnnEngines() != CUDNN_MINOR; }"
    project.write(text, main_c=main).make(CUDNN_ROOT=root, CMAKE_CUDA_COMPILER=tools.nvcc("12.9"))
    project.start().succeeded()
