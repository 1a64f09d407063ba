"""The release archive of ./dev wheel, by the README's snippet."""

import re
import shutil
import tarfile

import pytest

from support import tools
from support.project import KERNEL, Project

README = (tools.SOURCE / "README.md").read_text()
SNIPPET = re.search(r"^```cmake\n(.*?)^```", README, re.M | re.S)[1]
FETCH = SNIPPET.partition("add_executable")[0]


@pytest.fixture
def project(world):
    (archive,) = (tools.SOURCE / "build/packages").glob("*-cmake.tar.gz")
    project = Project(world.gpus(86)).write(SNIPPET)
    project.find = "-DGPUPROBE_CACHE_DIR=OFF"
    shutil.copy(archive, project.source)
    return project


def test_nothing_of_ours_is_compiled(world, project):
    assert "from source" not in project.configure(GPUPROBE_HOST_CXX="/bin/false").succeeded().out
    assert "for_build" not in project.build().succeeded().out
    assert project.holds() == "sm_86 compute_86"
    world.gpus(75)
    assert "[no-kernel-image]" in project.start().err


def test_the_prebuilt_check_is_no_larger_than_that_from_source(project):
    sizes = []
    for prebuilt in ("ON", "OFF"):
        run = project.anew().configure(GPUPROBE_PREBUILT=prebuilt, CMAKE_BUILD_TYPE="Release")
        assert ("compiling its probe from source" in run.succeeded().out) == (prebuilt == "OFF")
        project.build().succeeded()
        sizes.append((project.binary / "app").stat().st_size)
    assert sizes[0] <= sizes[1]


def test_on_a_machine_that_it_does_not_fit(world, project):
    with tarfile.open(next(project.source.glob("*.tar.gz"))) as archive:
        archive.extractall(world.folder / "unpacked")
    (folder,) = (world.folder / "unpacked").iterdir()
    for tool in (folder / "prebuilt/libexec/gpuprobe").iterdir():
        tool.write_bytes(tool.read_bytes().replace(b"/ld-linux", b"/ld-other"))
    run = project.configure(FETCHCONTENT_SOURCE_DIR_GPUPROBE=folder).succeeded()
    assert "compiling its probe from source" in run.out
    assert "libgpuprobe.a" not in (project.binary / "build.ninja").read_text()


def test_a_fix_names_the_archives_own_gpuprobe(world, project):
    project.write(SNIPPET + 'gpuprobe_expect_launch(app KERNEL "absent" THREADS 32)')
    project.configure().succeeded()
    path = re.search(r"Your gpuprobe is (.*?/bin/gpuprobe)", project.build().text)[1]
    assert "twice" in world.run(path, "kernels", project.binary / "app").succeeded().out
    assert world.run(path, "--cmake-dir").out.endswith("gpuprobe-src/cmake\n")


def test_a_static_library_reaches_users_without_gpuprobe(world, project):
    library = """add_executable(app main.cu)
gpuprobe_attach(app STARTUP_CHECK ERROR)
add_library(lib STATIC lib.cu)
gpuprobe_attach(lib STARTUP_CHECK ERROR)
install(TARGETS lib EXPORT lib)
install(EXPORT lib DESTINATION lib/cmake/lib FILE libConfig.cmake)"""
    project.write(FETCH + library, lib_cu=KERNEL + "void use() {}").make()
    world.run(project.cmake, "--install", project.binary, "--prefix", "prefix").succeeded()
    user = "project(user CXX CUDA)\nfind_package(lib REQUIRED)\nadd_executable(app use.cu)\ntarget_link_libraries(app lib)"
    project.anew().write(user, use_cu="void use(); int main() { use(); }")
    project.make(CMAKE_PREFIX_PATH=world.folder / "prefix")
    world.gpus(75)
    assert "[no-kernel-image]" in project.start().err
