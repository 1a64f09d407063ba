"""AMD's GPUs."""

import pytest

from support import tools


def rows(world, keys, *options, **env):
    return [
        tuple(device[key] for key in keys.split())
        for device in world.gpuprobe("--json", *options, **env).json["devices"]
    ]


def test_amd_needs_no_rocm(world):
    world.amd_gpus(90010, 110000)
    assert rows(world, "arch hip_index usable memory_free", PATH="/nowhere") == [
        ("gfx90a", 0, True, 15 << 30),
        ("gfx1100", 1, True, 15 << 30),
    ]
    assert world.gpuprobe("arch", "--format", "hip", PATH="/nowhere").out == "gfx90a;gfx1100\n"
    assert world.gpuprobe("doctor").status == 0


def test_amd_card_is_one_device_with_several_apis(world):
    world.amd_gpus(100300).pci_card(0x73BF, 0x1002, "amdgpu", bus=0x40, kind=0x030000)
    world.system_file(
        "/usr/share/misc/pci.ids", "# ids\n1002  AMD\n\t73be  Other\n\t73bf  Navi 21\n1003  X\n"
    )
    assert rows(world, "name apis") == [("AMD Navi 21", ["kfd", "pci"])]


def test_hsa_override_gfx_version_changes_the_architecture(world):
    world.amd_gpus(100301)
    assert rows(world, "arch effective_arch", HSA_OVERRIDE_GFX_VERSION="10.3.0") == [
        ("gfx1031", "gfx1030")
    ]
    assert (
        world.gpuprobe("arch", "--format", "hip", HSA_OVERRIDE_GFX_VERSION="10.3.0").out
        == "gfx1030\n"
    )


@pytest.mark.parametrize(
    ("env", "indices"),
    [
        ({"ROCR_VISIBLE_DEVICES": "2,0"}, [1, None, 0]),
        ({"ROCR_VISIBLE_DEVICES": "2,0", "HIP_VISIBLE_DEVICES": "1"}, [0, None, None]),
        ({"CUDA_VISIBLE_DEVICES": "1"}, [None, 0, None]),
        ({"ROCR_VISIBLE_DEVICES": ""}, [None] * 3),
    ],
)
def test_amd_masks(world, env, indices):
    assert [
        index for (index,) in rows(world.amd_gpus(90010, 90010, 90010), "hip_index", **env)
    ] == indices


def test_select_prefers_the_discrete_amd_gpu(world):
    world.amd_gpus(110003, 110000, 110000, busy=[1])
    assert world.gpuprobe("select", "--limit", "3").out == "2,0\n"
    assert world.gpuprobe("select", "--format", "env").out == "export HIP_VISIBLE_DEVICES=2\n"


def test_amd_processes(world):
    world.amd_gpus(90010, 90010).system_file("/sys/class/kfd/kfd/proc/1/vram_501", "4096")
    listed = world.gpuprobe("ps", "--json").succeeded().json["processes"]
    assert [
        (process["pid"], process["memory"], process["device"]["hip_index"]) for process in listed
    ] == [(1, 4096, 1)]


def test_cudas_tools_do_not_count_against_an_amd_gpu(world):
    run = world.amd_gpus(90010).gpuprobe("doctor", "--json", CUDACXX="/absent/nvcc").succeeded()
    assert "compiler-broken" in run.codes


@pytest.mark.parametrize(
    ("faults", "env"),
    [
        ({}, {"CUDA_VISIBLE_DEVICES": ""}),
        ({"cuInit": 803, "nvmlInit_v2": 18}, {}),
        ({"cuInit": "crash", "nvmlInit_v2": "crash"}, {}),
    ],
)
def test_a_processors_graphics_do_not_stand_in_for_cuda(world, faults, env):
    world.gpus(89, 89).amd_gpus(100306)
    assert [world.gpuprobe("count", *more).out for more in ([], ["--api=hip"])] == ["2\n", "1\n"]
    world.gpus(89, 89, faults=faults)
    assert world.gpuprobe("select", "--format", "torch", **env).out == "cpu\n"
    run = world.gpuprobe("count", **env)
    assert (run.status, run.out) == (
        3 if "crash" in faults.values() else 1,
        "0\n",
    ) and "--api hip" in run.err
    assert world.gpuprobe("select", "--api", "hip", **env).out == "0\n"


def test_hip_as_a_feature_is_the_software(world):
    tools.program("hipcc")
    assert (
        world.gpuprobe("features", "hip", "--json")
        .json["features"]["hip"]["machine_version"]
        .startswith("5.")
    )


def test_hip_lists_on_the_command_line(world):
    tools.program("hipcc")
    assert world.gpuprobe("arch", "--format", "hip", HIPARCHS="gfx908").out == "gfx908\n"
    run = world.gpuprobe("arch", "--format", "hip", "--targets", "RDNA4")
    assert (run.status, run.out) == (1, "") and "[compiler-too-old]" in run.err
    assert "--format hip" in world.gpuprobe("arch", "--targets", "MI250X").err
