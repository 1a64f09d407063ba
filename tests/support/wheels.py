"""Small Python packages with real GPU code in them, laid out as the big ones are."""

import hashlib
import zipfile

from support import tools
from support.binaries import compile_cuda, gencode

TORCH_BUILDS = """
PYTORCH_RELEASES_CODE_CC: dict[str, dict[str, set[int]]] = {
    "12.6": {
        "x86_64": {50, 60, 70, 75, 80, 86, 90},
    },
    "13.0": {
        "x86_64": {75, 80, 90},
    },
}
"""
# What a library with kernels calls, so that it needs no CUDA runtime.
RUNTIME = "".join(
    f"void {name}(void) {{}}"
    for name in "__cudaRegisterFatBinary __cudaRegisterFatBinaryEnd __cudaUnregisterFatBinary __cudaRegisterFunction __cudaInitModule "
    "__cudaPopCallConfiguration cudaLaunchKernel __cudaGetKernel __cudaLaunchKernel __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort __gxx_personality_v0".split()
)


def kernel_object(world, images, version):
    """Compiled once for all tests."""
    path = tools.BUILD / "test kernels" / f"{version}-{'-'.join(images)}.o"
    if not path.exists():
        source = "static __global__ void twice(float* x) { x[threadIdx.x] *= 2; }\nstatic void* keep __attribute__((used)) = (void*)twice;"
        built = compile_cuda(
            world,
            "kernel.o",
            "-c",
            "-Xcompiler=-fPIC",
            *gencode(*images),
            version=version,
            source=source,
        )
        path.parent.mkdir(exist_ok=True)
        copy = path.with_name(f"{path.name}.{hashlib.sha1(bytes(world.folder)).hexdigest()}")
        copy.write_bytes(built.read_bytes())
        copy.replace(path)
    return path


class Environment:
    def __init__(self, world, name="env", real=False):
        """A real one has an interpreter."""
        self.world = world
        self.prefix = world.folder / name
        self.python = self.prefix / "bin/python"
        if real:
            world.run("/usr/bin/python3", "-m", "venv", "--without-pip", self.prefix).succeeded()
            (self.site,) = self.prefix.glob("lib/python3*/site-packages")
            return
        self.site = self.prefix / "lib/python3.12/site-packages"
        self.site.mkdir(parents=True)
        (self.prefix / "pyvenv.cfg").write_text("include-system-site-packages = false\n")

    def library(self, name, source="", *flags, kernels=(), toolkit="13.0"):
        """Each of `kernels` is one source file's images, such as "sm_80 sm_90"."""
        objects = [kernel_object(self.world, images.split(), toolkit) for images in kernels]
        path = self.site / name
        path.parent.mkdir(parents=True, exist_ok=True)
        code = self.world.write("library.c", source + (RUNTIME if kernels else ""))
        link = ["-shared", "-fPIC", "-fno-builtin", f"-Wl,--no-as-needed,-soname,{path.name}"]
        self.world.run("gcc", *link, code, *objects, *flags, "-o", path).succeeded()
        return path

    def text(self, name, content):
        return self.world.write(self.site / name, content)

    def install(self, name, version, *files, requires=(), tag=None):
        """Records files that are in place already."""
        info = f"{name.replace('-', '_')}-{version}.dist-info"
        needs = "".join(f"Requires-Dist: {need}\n" for need in requires)
        self.text(
            f"{info}/METADATA",
            f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}\nName: prose\n",
        )
        rows = [
            f"{path.relative_to(self.site)},sha256={hashlib.sha256(path.read_bytes()).hexdigest()},{path.stat().st_size}\n"
            for path in files
        ]
        self.text(f"{info}/RECORD", "".join(rows))
        if tag:
            self.text(f"{info}/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
        return self

    def remove(self, name):
        (info,) = self.site.glob(f"{name.replace('-', '_')}-*.dist-info")
        for row in (info / "RECORD").read_text().splitlines():
            (self.site / row.split(",")[0]).unlink()
        for path in info.iterdir():
            path.unlink()
        info.rmdir()

    def with_torch(self, rpath="--disable-new-dtags"):
        """For CUDA 13 and 7.5 to 9.0, with a kernel for Hopper alone, cuDNN and NCCL."""
        nccl = self.library(
            "nvidia/lib/libnccl.so.2", "void ncclCommRegister(void) {}", kernels=["sm_90"]
        )
        cudnn = self.library("nvidia/lib/libcudnn.so.9", kernels=["sm_75 sm_80 sm_90"])
        self.install("nvidia-nccl-cu13", "2.30.1", nccl).install(
            "nvidia-cudnn-cu13", "9.20.0.4", cudnn
        )
        code = "void ncclCommRegister(void); void torch_add(void) { ncclCommRegister(); }"
        link = [nccl, cudnn, f"-Wl,{rpath},-rpath,$ORIGIN/../../nvidia/lib"]
        files = [
            self.library(
                "torch/lib/libtorch_cuda.so", code, *link, kernels=["sm_75 sm_80 sm_90", "sm_90"]
            ),
            self.library(
                "torch/lib/libtorch_mpi.so", "void MPI_Init(void); void f(void) { MPI_Init(); }"
            ),
            self.text(
                "torch/version.py", "cuda: Optional[str] = '13.0'\nhip: Optional[str] = None\n"
            ),
            self.text(
                "torch/cuda/__init__.py", f"raise SystemExit('this must never run')\n{TORCH_BUILDS}"
            ),
        ]
        needs = [
            'nvidia-cudnn-cu13==9.20.0.4; platform_system == "Linux"',
            'nvidia-nccl-cu13 (==2.30.1) ; platform_system == "Linux"',
            'pywin32; sys_platform == "win32"',
        ]
        return self.install("torch", "2.16.0", *files, requires=needs)

    def wheel(self, name):
        """Packs one installed package."""
        (info,) = self.site.glob(f"{name.replace('-', '_')}-*.dist-info")
        path = self.world.write(f"dist/{info.stem}-py3-none-linux_x86_64.whl", "")
        names = [row.split(",")[0] for row in (info / "RECORD").read_text().splitlines()]
        tags = [f"{info.name}/WHEEL"] if (info / "WHEEL").exists() else []
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for member in [*names, f"{info.name}/METADATA", f"{info.name}/RECORD", *tags]:
                archive.write(self.site / member, member)
        return path
