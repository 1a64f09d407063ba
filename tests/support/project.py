"""A user's CMake project, outside the checkout."""

import re
import shutil

from support import tools

KERNEL = "__global__ void twice(float* x) { x[threadIdx.x] *= 2; }\n"
PROGRAM = KERNEL + '#include <cstdio>\nint main() { std::puts("main ran"); }\n'
FIND = "project(app LANGUAGES NONE)\nfind_package(GpuProbe REQUIRED)\n"
FIND_CUDA = "project(app LANGUAGES CXX)\nfind_package(GpuProbe REQUIRED)\nenable_language(CUDA)\n"
INJECT = f"-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES={tools.PREFIX}/share/cmake/GpuProbe/Inject.cmake"
FROM_SOURCE = f"-DGpuProbe_DIR={tools.SOURCE}/cmake"
SHOW = '\nmessage(STATUS "list=<${CMAKE_CUDA_ARCHITECTURES}>")\n'


class Project:
    def __init__(self, world):
        self.world = world
        self.source = world.folder / "my app"
        self.binary = world.folder / "build dir é"
        self.cmake = tools.cmake()
        self.generator = "Ninja"
        self.find = f"-DCMAKE_PREFIX_PATH={tools.PREFIX}"
        # Spares the second of CMake's two trials of the CUDA compiler, which is a third of a configure.
        self.shortcuts = ["-DCMAKE_CUDA_ABI_COMPILED=TRUE"]

    def write(self, text, **files):
        """Writes CMakeLists.txt, and the files whose names have _ for their dot."""
        self.file("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.22)\n{text}{SHOW}")
        self.file("main.cu", PROGRAM)
        for name, content in files.items():
            self.file(".".join(name.rsplit("_", 1)), content)
        return self

    def file(self, name, content):
        return self.world.write(f"{self.source.name}/{name}", content)

    def anew(self):
        shutil.rmtree(self.binary, ignore_errors=True)
        return self

    def configure(self, *options, env=None, **variables):
        if not (self.source / "CMakeLists.txt").exists():
            self.write(FIND)
        settings = [f"-D{name}={value}" for name, value in variables.items()]
        folders = ["-S", self.source, "-B", self.binary, "-G", self.generator]
        quiet = ["--no-warn-unused-cli", "-Werror=dev"]
        fixed = [*folders, *quiet, *self.shortcuts, self.find]
        return self.world.run(self.cmake, *fixed, *options, *settings, env=env)

    def with_clang(self):
        """Sets up clang as the CUDA compiler, and gives the variables that name it."""
        self.cmake = tools.cmake("newest")
        clang = tools.need(tools.TOOLS / "clang/bin/clang++")
        # Clang knows only NVIDIA's layout, and includes a header of cuRAND's that this toolkit lacks.
        headers = self.world.write("curand/curand_mtgp32_kernel.h", "").parent
        conda, toolkit = tools.nvcc("12.9").parents[1], self.world.folder / "toolkit"
        (toolkit / "bin").mkdir(parents=True)
        shutil.copy(conda / "bin/nvcc", toolkit / "bin")
        shutil.copy(tools.nvcc("13.5").with_name("nvcc.profile"), toolkit / "bin")
        for part in ("bin/ptxas", "bin/fatbinary", "bin/nvlink", "bin/crt", "nvvm"):
            (toolkit / part).symlink_to(conda / part)
        for part in ("include", "lib"):
            (toolkit / part).symlink_to(conda / "targets/x86_64-linux" / part)
        return {
            "CMAKE_CUDA_COMPILER": clang,
            "CUDAToolkit_ROOT": toolkit,
            "CMAKE_CUDA_FLAGS": f"--no-offload-new-driver -I{headers}",
        }

    def list(self, *options, **more):
        """Configures, and gives the final CMAKE_CUDA_ARCHITECTURES."""
        return shown(self.configure(*options, **more))

    def build(self, *options):
        return self.world.run(self.cmake, "--build", self.binary, *options)

    def make(self, *options, **more):
        self.configure(*options, **more).succeeded()
        return self.build().succeeded()

    def start(self, name="app", *arguments, **env):
        return self.world.run(self.binary / name, *arguments, env=env)

    def holds(self, name="app"):
        """The images in a file that was built."""
        report = self.world.gpuprobe("check", "--json", self.binary / name)
        return " ".join(report.json["files"][0]["holds"])

    def compiled_for(self):
        """The images that the build's commands ask the compiler for."""
        text = (self.binary / "build.ninja").read_text()
        flags = re.findall(r"(?:code|-arch)=(\S+)", text.replace("=arch=", " "))
        images = set(re.findall(r"(?:sm|compute)_\d+[af]?", " ".join(flags)))
        order = sorted(
            images, key=lambda name: (name[0] == "c", int(re.sub(r"\D", "", name)), name)
        )
        return " ".join(order)

    def cached(self, name):
        cache = (self.binary / "CMakeCache.txt").read_text()
        return re.search(rf"^{name}:\w+=(.*)$", cache, re.MULTILINE)[1]

    @property
    def header(self):
        return self.binary / "gpuprobe/include/gpu_config.h"

    def macros(self):
        return dict(re.findall(r"^#define GPUPROBE_(\w+) (.*)$", self.header.read_text(), re.M))


def shown(run, name="list"):
    return re.findall(rf"{name}=<(.*?)>", run.succeeded().out)[-1]


def copy_of_sources(world, name):
    copy = world.folder / name
    for folder in ("cmake", "src", "templates"):
        shutil.copytree(tools.SOURCE / folder, copy / folder)
    shutil.copy(tools.SOURCE / "CMakeLists.txt", copy)
    return copy
