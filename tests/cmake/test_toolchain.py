"""A compiler counts as found when it compiles, whatever its version or layout."""

import shutil

import pytest

from support import tools
from support.project import FIND_CUDA

pytestmark = [pytest.mark.slow, pytest.mark.no_shortcuts]

APP = "add_executable(app main.cu)\ngpuprobe_attach(app CHECK_BINARY NO_RUNTIME)\n"
# A GCC that calls itself 99, as nvcc's headers see it.
TOO_NEW = """case $1 in -dumpversion) echo 99; exit;; --version) echo "g++ (GCC) 99.1.0"; exit;; esac
exec /usr/bin/g++ -w -U__GNUC__ -D__GNUC__=99 "$@" """


def verdict(project, **options):
    """Whether CUDA is found, and what is said about it."""
    run = project.anew().configure(GPUPROBE_TARGETS="H100", **options).succeeded()
    return project.cached("GpuProbe_CUDA_FOUND") == "TRUE", " ".join(run.err.split())


@pytest.fixture(autouse=True)
def no_copy_of_nvcc_stays(world):
    yield
    (world.folder / "toolkit/bin/nvcc").unlink(missing_ok=True)


def own_toolkit(world, without):
    """A copy of toolkit 13.5, made of links, whose parts can be replaced."""
    real, copy = tools.nvcc("13.5").parents[1], world.folder / "toolkit"
    (copy / "bin").mkdir(parents=True)
    for path in [*real.iterdir(), *real.glob("bin/*")]:
        part = str(path.relative_to(real))
        if part == "bin/nvcc":
            shutil.copy(path, copy / part)  # It looks for its toolkit beside its real self.
        elif part not in ("bin", *without):
            (copy / part).symlink_to(path)
    return copy


def test_a_host_compiler_that_is_too_new_is_named_with_one_that_works(world, project):
    host = world.script("new/g++", TOO_NEW)
    found, said = verdict(
        project, CMAKE_CUDA_COMPILER=tools.nvcc("12.4"), CMAKE_CUDA_HOST_COMPILER=host
    )
    assert not found and "[host-compiler-too-new]" in said and "allows 13 at most" in said
    assert "unsupported GNU version" in said and "-DCMAKE_CUDA_HOST_COMPILER=/usr/bin/" in said


def test_a_host_compiler_that_only_looks_too_new_works(world, project):
    host = world.script("new/g++", TOO_NEW.replace("-U__GNUC__ -D__GNUC__=99", ""))
    assert verdict(
        project, CMAKE_CUDA_COMPILER=tools.nvcc("12.4"), CMAKE_CUDA_HOST_COMPILER=host
    ) == (True, "")


def test_nvccs_profile_may_choose_its_own_host_compiler_as_on_debian(world, project):
    toolkit = own_toolkit(world, without=["bin/nvcc.profile"])
    world.script("toolkit/bin/gcc", 'exec /usr/bin/gcc "$@"')
    shutil.copy(tools.nvcc("13.5").with_name("nvcc.profile"), toolkit / "bin")
    world.script("path/gcc", 'case " $* " in *" c++ "*) exit 1;; esac\nexec /usr/bin/gcc "$@"')
    world.script("path/nvcc", f'exec "{toolkit}/bin/nvcc" "$@"')
    assert verdict(project, env={"PATH": f"{world.folder}/path:/usr/bin:/bin"}) == (True, "")


def test_a_split_toolkit_leaves_its_headers_to_the_host_compiler(world, project):
    nvcc = own_toolkit(world, without=["include"]) / "bin/nvcc"
    headers = tools.nvcc("13.5").parents[1] / "include"
    assert verdict(project, CMAKE_CUDA_COMPILER=nvcc, env={"CPATH": headers}) == (True, "")


def test_a_gcc_without_its_cxx_front_end(world, project):
    message = "gcc: fatal error: cannot execute 'cc1plus'"
    world.script(
        "path/gcc",
        f'case " $* " in *" c++ "*) echo "{message}" >&2; exit 1;; esac\nexec /usr/bin/gcc "$@"',
    )
    found, said = verdict(project, env={"PATH": f"{world.folder}/path:{world.env['PATH']}"})
    assert not found and message in said and "no C++ front end" in said


def test_a_glibc_whose_math_functions_conflict_with_the_toolkits(world, project):
    text = '#include_next <bits/math-vector.h>\nextern "C" double rsqrt(double) noexcept(true);\n'
    env = {"CPATH": world.write("glibc/bits/math-vector.h", text).parents[1]}
    found, said = verdict(project, CMAKE_CUDA_COMPILER=tools.nvcc("12.9"), env=env)
    assert not found and "exception specification" in said and "glibc 2.41" in said
    run = world.gpus(90).gpuprobe("doctor", CUDACXX=tools.nvcc("12.9"), **env)
    assert "[compiler-broken]" in run.text and "Verdict: not ready" in run.out


def test_a_toolkit_of_two_releases_is_named_with_one_that_works(world, project):
    toolkit = own_toolkit(world, without=["bin/ptxas"])
    (toolkit / "bin/ptxas").symlink_to(tools.nvcc("12.4").with_name("ptxas"))
    found, said = verdict(project, CMAKE_CUDA_COMPILER=toolkit / "bin/nvcc")
    assert not found and "nvvm is newer than its ptxas" in said
    assert "nvcc 13.0 is installed and works" in said


def test_a_toolkit_that_compiles_but_cannot_link(world, project):
    toolkit = own_toolkit(world, without=["lib"])
    world.write("toolkit/lib/libcudart_static.a", "cut short")
    found, said = verdict(project, CMAKE_CUDA_COMPILER=toolkit / "bin/nvcc")
    assert not found and "cannot link a program" in said and "libcudart_static.a" in said


def test_pips_nvcc_in_the_active_environment_builds_a_program(world, project):
    env = {"VIRTUAL_ENV": tools.nvcc("13.5").parents[6], "PATH": "/usr/bin:/bin"}
    project.cmake = tools.cmake("newest")
    project.write(FIND_CUDA + APP).make(GPUPROBE_TARGETS="A100;10.7", env=env)
    assert project.cached("GpuProbe_CUDA_VERSION") == "13.5"
    assert project.holds() == "sm_80 sm_107 compute_107"


def test_clang_builds_a_program(project):
    project.write(FIND_CUDA + APP).make(GPUPROBE_TARGETS="A100;H100", **project.with_clang())
    assert project.cached("GpuProbe_CUDA_FOUND") == "TRUE"
    assert project.holds().startswith("sm_80 sm_90")


def test_a_clang_that_cannot_use_the_toolkit(project):
    found, said = verdict(
        project,
        CMAKE_CUDA_COMPILER=tools.program("clang++"),
        CUDAToolkit_ROOT=tools.nvcc("12.9").parents[1],
    )
    assert not found and "[compiler-broken]" in said and "error" in said


@pytest.mark.parametrize(("flags", "found"), [("", "TRUE"), ("-include absent.h", "FALSE")])
def test_a_hip_compiler_is_tried_too(project, flags, found):
    tools.program("hipcc")
    project.write("project(app NONE)\nfind_package(GpuProbe OPTIONAL_COMPONENTS HIP)")
    run = project.configure(GPUPROBE_TARGETS="MI250X;H100", CMAKE_HIP_FLAGS=flags).succeeded()
    assert project.cached("GpuProbe_HIP_FOUND") == found and ("absent.h" in run.err) == bool(flags)


def test_run_kernel_launches_what_the_build_would_compile(world, project):
    world.gpus(80, 90)
    assert (
        "the trial kernel ran on NVIDIA A100"
        in project.configure(GPUPROBE_RUN_KERNEL="ON").succeeded().out
    )
    run = project.configure(CMAKE_CUDA_ARCHITECTURES="80-real")
    assert run.status == 1 and "cuModuleLoadData gave error 209" in run.text
    world.load()
    assert "[kernel-not-run]" in project.configure().succeeded().err


@pytest.mark.parametrize("languages", ["NONE", "CUDA"])
def test_a_pair_that_cannot_read_a_standard_header_is_found_with_a_warning(
    world, project, languages
):
    header = world.write("broken/bits/std_function.h", "#error parameter packs not expanded\n")
    project.write(f"project(app {languages})\nfind_package(GpuProbe REQUIRED)")
    found, said = verdict(project, CMAKE_CUDA_FLAGS=f"-I{header.parents[1]}")
    assert found and "such as <functional>" in said and "parameter packs" in said


def test_a_host_compiler_whose_library_is_too_old_for_the_projects_compiler(world, project):
    old = world.library("old/libstdc++.so", "int nothing_else;")
    host = world.script("old/g++", f'exec /usr/bin/g++ "-L{old.parent}" "$@"')
    project.write("project(app CXX)\nfind_package(GpuProbe REQUIRED)")
    for _ in ("tried", "cached"):
        found, said = verdict(project, CMAKE_CUDA_HOST_COMPILER=host)
        assert found and f"would get {old}" in said and "-DCMAKE_CUDA_HOST_COMPILER=/usr/" in said


def test_a_toolkit_that_changed_under_a_build_tree_is_noticed(world, project):
    project.write(FIND_CUDA)
    said = []
    for version in ("13.0", "13.0", "12.9"):
        nvcc = world.script("current/nvcc", f'exec "{tools.nvcc(version)}" "$@"')
        said.append(project.configure(GPUPROBE_TARGETS="H100", CMAKE_CUDA_COMPILER=nvcc).err)
    assert said[:2] == ["", ""] and "[toolkit-changed]" in said[2] and "for CUDA 13.0" in said[2]
