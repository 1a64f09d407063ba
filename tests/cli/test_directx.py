"""DirectX's adapters, as on WSL."""

import shutil

import pytest

from support import tools

pytestmark = pytest.mark.slow


def rows(world, keys, *options, **env):
    return [
        tuple(device[key] for key in keys.split())
        for device in world.gpuprobe("--json", *options, **env).json["devices"]
    ]


@pytest.fixture
def wsl(world):
    for name in ("dxcore", "d3d12", "directml"):
        shutil.copy(tools.standin("directx") / "libdxcore.so", world.write(f"wsl/lib{name}.so", ""))
    world.system_file("/dev/dxg")
    return world.machine("laptop-directx", load=[world.folder / "wsl"])


def test_directml_on_wsl(wsl, project):
    assert rows(
        wsl,
        "vendor directml_index luid integrated software usable",
        "--all",
        VK_ICD_FILENAMES="none",
        OCL_ICD_VENDORS="none",
    ) == [
        ("intel", 0, "0000000000001001", True, False, True),
        ("amd", 1, "0000000000001002", False, False, True),
        ("microsoft", 2, "0000000000001003", False, True, False),
    ]
    assert wsl.gpuprobe("select", "--format", "torch", "--limit", "3").out == "dml:1,dml:0\n"
    wsl.calls()
    project.configure().succeeded()
    assert wsl.calls() == [] and project.macros()["HAS_DIRECTML"] == "0"
    project.write(
        "project(app NONE)\nfind_package(GpuProbe REQUIRED COMPONENTS DirectML)"
    ).configure().succeeded()
    assert (project.cached("GpuProbe_DirectML_FOUND"), project.macros()["HAS_DIRECTML"]) == (
        "TRUE",
        "1",
    )


def test_d3d12_without_directml(wsl):
    (wsl.folder / "wsl/libdirectml.so").unlink()
    assert rows(wsl, "apis usable", "--all")[1] == (["dxcore", "d3d12"], False)
    assert wsl.gpuprobe("select", "--api", "dml").status == 1


@pytest.mark.parametrize(
    "function",
    [
        "DXCoreCreateAdapterFactory",
        "CreateAdapterList",
        "GetAdapter",
        "GetProperty",
        "D3D12CreateDevice",
        "DMLCreateDevice",
    ],
)
@pytest.mark.parametrize("fault", ["crash", "junk", -2147467259])
def test_directx_faults_leave_cuda_alone(wsl, function, fault):
    wsl.gpus(
        90,
        load=["cuda", wsl.folder / "wsl"],
        adapters=[{"name": "Arc", "pci_id": 0x56A08086, "luid": 5}],
        faults={function: fault},
    )
    run = wsl.gpuprobe("doctor", "--json").succeeded()
    assert ("probe-crashed" in run.codes) == (fault == "crash")


def test_wsl_without_an_nvidia_card(wsl):
    assert [wsl.gpuprobe("count", *more).out for more in ([], ["--api=cuda"])] == ["2\n", "0\n"]
    assert "dml:1" in wsl.gpuprobe().out
    (wsl.folder / "wsl/libdirectml.so").unlink()
    run = wsl.gpuprobe("doctor", "--json")
    assert run.codes[0] == "library-not-found" and "no-driver" not in run.codes
