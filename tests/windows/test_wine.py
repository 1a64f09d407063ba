"""The MinGW build under Wine, with Wine's own DXGI and D3D12 and stand-ins for the rest.

./dev windows runs this, with a display.
"""

import os
import shutil

import pytest

from support import tools
from support.project import KERNEL, Project, shown
from support.world import World

PREFIX = tools.TOOLS / "wine-prefix"
SYSTEM = PREFIX / "drive_c/windows/system32"
STANDINS = {
    "nvcuda": "cuda/nvcuda",
    "nvml": "nvml/nvml",
    "dxcore": "directx/dxcore",
    "directml": "directx/dxcore",
}


def for_wine(world):
    world.env.update(
        WINEPREFIX=str(PREFIX),
        WINEDEBUG="-all",
        WINEDLLOVERRIDES="mscoree,mshtml=;nvcuda,nvml,dxcore,directml=n",
        WINE_D3D_CONFIG="renderer=vulkan",  # Otherwise Wine invents an NVIDIA adapter.
        **{name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY") if name in os.environ},
    )
    return world


@pytest.fixture(scope="module", autouse=True)
def server(tmp_path_factory):
    """Wine's services would keep each run's pipes open, so they are started once, without any."""
    world = for_wine(World(tmp_path_factory.mktemp("wine")))
    PREFIX.mkdir(exist_ok=True)
    with open(os.devnull, "w") as null:
        for command in (
            [tools.program("wineserver"), "-p"],
            [tools.program("wine"), "wineboot", "-i"],
        ):
            world.start(*command, stdout=null, stderr=null).wait()
    yield
    world.run("wineserver", "-k")


def install(*names):
    for name, source in STANDINS.items():
        (SYSTEM / f"{name}.dll").unlink(missing_ok=True)
        if name in names:
            shutil.copy(tools.standin(f"{source}.dll"), SYSTEM / f"{name}.dll")


@pytest.fixture
def world(world):
    install("nvcuda", "nvml")
    return for_wine(world)


def gpuprobe(world, *arguments, **env):
    return world.run("wine", tools.need(tools.BUILD / "gpuprobe.exe"), *arguments, env=env)


def test_unit_tests(world):
    assert (
        "SUCCESS"
        in world.run("wine", tools.BUILD / "unit_tests.exe", "--source-file-exclude=*ptxas.cpp")
        .succeeded()
        .out
    )


def test_cuda_and_nvml(world):
    world.machine("workstation", load=[])
    profile = gpuprobe(world, "--json").json
    assert [(gpu["arch"], gpu["nvml_index"]) for gpu in profile["devices"][:2]] == [
        ("sm_90", 1),
        ("sm_75", 0),
    ]
    assert profile["driver"]["library"].lower() == "c:/windows/system32/nvcuda.dll"
    assert "sse2" in profile["cpu"]["features"]
    assert gpuprobe(world, "arch").out == "75-real;90\r\n"
    assert gpuprobe(world, "test").succeeded().out.count("passed") == 2
    assert gpuprobe(world, "--query-gpu=index", "--format=csv,noheader").out == "0\r\n1\r\n"


def test_a_driver_beside_the_program_is_not_loaded(world):
    install()
    world.gpus(90, load=[])
    for path in (tools.BUILD / "gpuprobe.exe", tools.standin("cuda/nvcuda.dll")):
        shutil.copy(path, world.folder)
    assert world.run("wine", "gpuprobe.exe", "count").out == "0\r\n" and world.calls() == []


@pytest.mark.parametrize(("fault", "code"), [("hang", "probe-timeout"), ("crash", "probe-crashed")])
def test_deadline_without_fork(world, fault, code):
    world.gpus(90, load=[], faults={"cuInit": fault})
    run = gpuprobe(world, "arch", "--json", "--timeout", "5")
    assert (run.json["cmake"], run.codes) == ("90", [code])


def test_paths_beyond_the_code_page(world):
    world.write("узлы 日本/nœud.csv", "name\r\nTesla T4\r\n".encode("utf-16"))
    assert gpuprobe(world, "arch", "--targets", "узлы 日本").out.strip() == "75"
    gpuprobe(world, "header", "--targets", "T4", "-o", "узлы 日本/ü.h").succeeded()
    assert "GPUPROBE_BUILD" in (world.folder / "узлы 日本/ü.h").read_text()


def test_wines_own_dxgi_and_d3d12(world):
    install()
    (adapter,) = gpuprobe(world, "--json").json["devices"]
    assert "llvmpipe" in adapter["name"] and len(adapter["luid"]) == 16
    assert (adapter["apis"], adapter["directml_index"], adapter["software"]) == (
        ["dxgi", "d3d12"],
        0,
        True,
    )
    install("directml")
    world.describe({})
    assert gpuprobe(world, "--json").json["devices"][0]["apis"] == ["dxgi", "d3d12", "directml"]
    assert gpuprobe(world, "select", "--format", "torch").out.strip() == "cpu"


def test_dxcore_joins_cuda_by_luid(world):
    install("nvcuda", "dxcore")
    adapters = [
        {"name": "NPU", "pci_id": 0x7D1D8086, "luid": 8, "integrated": True},
        {"name": "GPU", "luid": 7},
    ]
    world.gpus({"capability": 89, "luid": 7}, load=[], adapters=adapters)
    found = gpuprobe(world, "--json", WINEDLLOVERRIDES="mscoree,mshtml,dxgi,d3d12=").json["devices"]
    assert [(gpu["vendor"], gpu["apis"], gpu["integrated"]) for gpu in found] == [
        ("nvidia", ["cuda", "dxcore"], False),
        ("intel", ["dxcore"], True),
    ]


def test_run_passes_arguments_and_status(world):
    world.gpus(90, load=[])
    run = gpuprobe(world, "run", "--", tools.BUILD / "gpuprobe.exe", "arch", "--targets", 'a "b"\\')
    assert run.status == 2 and "used no GPU" in run.err and '"b"\\' in run.err


def test_a_users_program_checks_its_own_pe_file(world):
    world.run(
        tools.nvcc(), "-fatbin", "-gencode=arch=compute_80,code=sm_80", world.write("k.cu", KERNEL)
    ).succeeded()
    source = f'asm(".section .nv_fatb,\\"dr\\"\\n.incbin \\"{world.folder}/k.fatbin\\"\\n.text");\nint main() {{}}'
    project = Project(world)
    project.find = f"-DGpuProbe_DIR={tools.SOURCE}/cmake"
    project.write(
        "project(app CXX)\nfind_package(GpuProbe REQUIRED)\nadd_executable(app main.cpp)\ngpuprobe_attach(app STARTUP_CHECK ERROR CHECK_BINARY)",
        main_cpp=source,
    )
    project.make(
        CMAKE_SYSTEM_NAME="Windows",
        CMAKE_CXX_COMPILER="x86_64-w64-mingw32-g++-posix",
        CMAKE_EXE_LINKER_FLAGS="-static",
        GPUPROBE_TARGETS="A100",
    )
    app = project.binary / "app.exe"
    assert [world.gpus(gpu, load=[]).run("wine", app).status for gpu in (80, 90)] == [0, 1]
    assert (
        gpuprobe(world, "check", "--deps", "--json", app, "--targets", "A100").json["verdict"]
        == "runs"
    )


def test_a_dlls_check_waits_for_the_loader(world):
    check = 'extern "C" void gpuprobe_startup_check(const char*, int, const void*);\nstatic int here = (gpuprobe_startup_check("architectures=80-real", 1, &here), 0);\nint one() { return 1; }'
    main = "#include <windows.h>\nint one();\nint main() { Sleep(one() * 60000); }"
    compiler = ["x86_64-w64-mingw32-g++-posix", "-static"]
    world.run(
        *compiler,
        "-shared",
        world.write("plugin.cpp", check),
        tools.BUILD / "src/libgpuprobe.a",
        "-o",
        "plugin.dll",
    ).succeeded()
    world.run(*compiler, world.write("main.cpp", main), "plugin.dll", "-o", "app.exe").succeeded()
    run = world.gpus(90, load=[]).run("wine", "app.exe")
    assert run.status == 1 and "[no-kernel-image]" in run.err


def test_windows_own_cmake_configures_with_windows_own_nvcc(world):
    """There is no cl.exe, so nvcc answers questions but fails its trial."""
    programs = tools.need(tools.TOOLS / "windows-tools")
    world.run("cmake", "--install", tools.BUILD, "--prefix", "the prefix").succeeded()
    text = 'project(app NONE)\nfind_package(GpuProbe REQUIRED GPU)\nmessage(STATUS "found=<${GpuProbe_CUDA_FOUND}>")'
    project = Project(world).write(text)
    command = [
        *(
            "wine",
            programs / "cmake/data/bin/cmake.exe",
            "-S",
            project.source.name,
            "-B",
            "build",
            "-G",
            "Ninja",
        ),
        f"-DCMAKE_MAKE_PROGRAM=Z:{programs}/bin/ninja.exe",
        f"-DCMAKE_PREFIX_PATH=Z:{world.folder}/the prefix",
        f"-DCMAKE_CUDA_COMPILER=Z:{programs}/nvidia/cu13/bin/nvcc.exe",
        f"-DGPUPROBE_CACHE_DIR=Z:{world.folder}/cache",
    ]
    run = world.gpus(80, 90, load=[]).run(*command)
    assert (shown(run), shown(run, "found")) == ("80-real;90", "FALSE")
    assert "nvcc 13." in run.out and "Developer Command Prompt" in run.text
    assert list(world.folder.glob("cache/v1/answers/*"))
    assert shown(world.gpus(89, load=[]).run(*command)) == "89"


def test_compressed_kernels_are_read_with_a_dll_and_are_no_damage_without(world):
    source = world.write("k.cu", KERNEL)
    world.run(tools.nvcc(), "-fatbin", "-arch=sm_80", "-Xfatbin=-compress-all", source).succeeded()
    command = ["check", "--json", "k.fatbin", "--targets=A100"]
    run = gpuprobe(world, *command)
    assert (run.json["verdict"], run.codes) == ("unknown", ["file-unreadable"])
    folder = tools.need(tools.TOOLS / "windows-zstd/Library/bin")
    assert gpuprobe(world, *command, WINEPATH=f"Z:{folder}").json["verdict"] == "runs"
