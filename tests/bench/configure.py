"""What GpuProbe adds to a configure and to a build."""

import resource
import shutil

from bench.timing import REAL, medians, missed, row, timer
from support import tools

COUNT = '#include <cstdio>\nint main() { int n = 0; cudaGetDeviceCount(&n); std::printf("%d", n); }'
INSTALLED = f"-DCMAKE_PREFIX_PATH={tools.PREFIX}"
SOURCES = f"-DGpuProbe_DIR={tools.SOURCE}/cmake"
ARCHIVE = "-DGPUPROBE_PREBUILT=ON"
START = "cmake_minimum_required(VERSION 3.22...4.0)\nproject(app {})\n"
FIND = "find_package(GpuProbe REQUIRED)\n"


def configure(world, name, find=None, remove=(), text=None, status=0, cmake="cmake"):
    """Times a configure, each time after the folders in `remove` are gone: "b" or "cache"."""
    folder = world.folder / name
    world.write(f"{name}/CMakeLists.txt", text or START.format("NONE") + (FIND if find else ""))

    def clean():
        for part in remove:
            shutil.rmtree(folder / part, ignore_errors=True)

    options = [find, f"-DGPUPROBE_CACHE_DIR={folder}/cache"] if find else []
    if find == ARCHIVE:
        world.write(f"{name}/CMakeLists.txt", text or fetching())
    command = [cmake, "-S", folder, "-B", folder / "b", "-G", "Ninja", *options]
    return timer(world, *command, before=clean, statuses=[status])


def fetching():
    """The README's way, with the archive of ./dev package."""
    (archive,) = (tools.SOURCE / "build/packages").glob("*-cmake.tar.gz")
    declare = f'FetchContent_Declare(GpuProbe URL "{archive}")'
    return f"{START.format('NONE')}include(FetchContent)\n{declare}\nFetchContent_MakeAvailable(GpuProbe)"


def added_time(world):
    """Gives B."""
    source = world.write("count.cu", COUNT)
    nvcc = timer(world, "sh", "-c", f"nvcc {source} -o count && ./count")

    def measure(rounds, remove, *cases, cmake="cmake"):
        b, plain, *times = medians(
            rounds,
            nvcc,
            configure(world, "plain", remove=["b"], cmake=cmake),
            *(
                configure(world, f"case{n}", case[1], remove, cmake=cmake)
                for n, case in enumerate(cases)
            ),
        )
        for (what, _, must, aim), time in zip(cases, times):
            row(what, time - plain, b, (time - plain) / b, " B", must, aim)
        return b

    measure(
        11,
        ["b", "cache"],
        ("Empty cache, installed", INSTALLED, 1, 0.5),
        ("Empty cache, from source", SOURCES, None, None),
        *([] if REAL else [("Empty cache, release archive", ARCHIVE, 1, 0.5)]),
    )
    if not REAL:  # From 3.30 on, FetchContent unpacks without a build of its own.
        case = ("The same with the newest CMake", ARCHIVE, 1, 0.5)
        measure(11, ["b", "cache"], case, cmake=tools.cmake("newest"))
    # These are small differences, which need more rounds.
    b = measure(
        45,
        ["b"],
        ("New tree, installed, warm cache", INSTALLED, 0.1, 0.05),
        ("New tree, from source, warm cache", SOURCES, None, None),
    )
    reconfigure(world, b)
    return b


def reconfigure(world, b):
    ways = {"installed": INSTALLED, "from source": SOURCES}
    plain, *times = medians(
        15,
        configure(world, "plain"),
        *(configure(world, f"case{n}", find) for n, find in enumerate(ways.values())),
    )
    for way, time in zip(ways, times):
        row(f"Reconfigure, {way}", time - plain, b, (time - plain) / b, " B")


def startup_check(world, b):
    """The processor time and the bytes that STARTUP_CHECK adds to a Release build."""

    def cost(name, find, check):
        world.write(f"{name}/main.cpp", "int main() {}")
        text = f"{START.format('CXX')}set(CMAKE_BUILD_TYPE Release)\n{FIND}add_executable(app main.cpp)\n{check}"
        configure(world, name, find, text=text)()
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        world.run("cmake", "--build", f"{name}/b").succeeded()
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        return seconds, (world.folder / name / "b/app").stat().st_size

    attach = "gpuprobe_attach(app STARTUP_CHECK ERROR)"
    plain_seconds, plain = cost("unchecked", INSTALLED, "")
    seconds, from_source = cost("compiled", SOURCES, attach)
    _, prebuilt = cost("prebuilt", INSTALLED, attach)
    row(
        "STARTUP_CHECK from source, CPU time",
        seconds - plain_seconds,
        b,
        (seconds - plain_seconds) / b,
        " B",
    )
    print(
        f"STARTUP_CHECK adds {(prebuilt - plain) / 1000:.0f} KB, and {(from_source - plain) / 1000:.0f} KB from source"
    )
    if prebuilt > from_source:
        missed.append("size")


def growth(world):
    """Tests on a shared library graph. CMake's own generation is left out, as it is not linear."""

    def added(count):
        timers = []
        for add_test, find in (("add_test", None), ("gpuprobe_add_test", INSTALLED)):
            name = f"{add_test}{count}"
            world.write(f"{name}/a.cpp", "int main() {}")
            text = f"""{START.format("CXX")}{FIND if find else ""}enable_testing()
add_library(core a.cpp)
foreach(i RANGE 1 {count})
  add_library(l${{i}} a.cpp)
  target_link_libraries(core PUBLIC l${{i}})
  add_executable(t${{i}} a.cpp)
  target_link_libraries(t${{i}} core)
  {add_test}(NAME t${{i}} COMMAND t${{i}})
endforeach()
cmake_language(DEFER CALL cmake_language DEFER CALL message FATAL_ERROR "Enough")"""
            timers.append(configure(world, name, find, text=text, status=1))
        plain, ours = medians(3, *timers)
        return ours - plain

    few, many = added(50), added(500)
    cells = f"50: {few * 1e3:.0f} ms", f"500: {many * 1e3:.0f} ms"
    print(f"{'Tests on as many libraries':<28}{cells[0]:>24}{cells[1]:>26}{many / few:>7.1f}x")


def growth_with_groups(world):
    def seconds(count):
        name = f"groups{count}"
        world.write(f"{name}/k.cu", "")
        text = f"""{START.format("CXX CUDA")}{FIND}add_library(lib k.cu)
foreach(i RANGE 1 {count})
  gpuprobe_add_kernels(lib NAME G${{i}} SOURCES k.cu COMPUTE_CAPABILITY 9.0)
endforeach()"""
        return medians(3, configure(world, name, INSTALLED, text=text))[0]

    few, many = seconds(30), seconds(300)
    cells = f"30: {few * 1e3:.0f} ms", f"300: {many * 1e3:.0f} ms"
    print(f"{'Kernel groups of a target':<28}{cells[0]:>24}{cells[1]:>26}{many / few:>7.1f}x")
