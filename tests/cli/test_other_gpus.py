"""Cards without a compute driver, software renderers and screens."""

from support import tools


def rows(world, keys, *options, **env):
    return [
        tuple(device[key] for key in keys.split())
        for device in world.gpuprobe("--json", *options, **env).json["devices"]
    ]


def test_cards_without_their_compute_driver(world):
    world.pci_card(0x56A0, 0x8086, "i915", bus=3, kind=0x030000).pci_card(
        0x744C, 0x1002, bus=4, kind=0x030000
    )
    adreno = world.system_file("/sys/class/drm/renderD128/device/uevent")
    adreno.with_name("driver").symlink_to("../drivers/msm")
    assert rows(world, "vendor") == [("intel",), ("amd",), ("qualcomm",)]
    assert world.gpuprobe("--json").codes.count("no-driver") == 3
    world.system_file("/etc/OpenCL/vendors/intel.icd")
    assert world.gpuprobe("--json").codes.count("no-driver") == 2


def test_real_software_drivers_are_marked_and_never_counted(world):
    env = {
        "VK_ICD_FILENAMES": tools.need("/usr/share/vulkan/icd.d/lvp_icd.x86_64.json"),
        "OCL_ICD_VENDORS": tools.need("/etc/OpenCL/vendors/pocl.icd"),
    }
    assert rows(world, "apis", **env) == []
    assert rows(world, "apis software usable", "--all", **env) == [
        (["vulkan"], True, False),
        (["opencl"], True, False),
    ]
    assert "llvmpipe" in world.gpuprobe("--all", **env).out


def test_the_screen_of_a_virtual_machine_is_no_gpu(world):
    world.pci_card(0x1111, 0x1234, kind=0x030000).pci_card(0x1111, 0x1D0F, bus=2, kind=0x030000)
    assert world.gpuprobe("count", "--physical").out == "0\n"
    assert world.gpuprobe().out.count("display only") == 2


def test_doctor_starts_with_the_card_that_is_there(world):
    world.pci_card(0x744C, 0x1002, kind=0x030000)
    found = world.gpuprobe("doctor", "--json").json["findings"]
    assert [(one["code"], one["severity"]) for one in found[:2]] == [
        ("no-driver", "error"),
        ("no-gpu", "warning"),
    ]
    run = world.amd_gpus(100301).gpuprobe("doctor", "--json", HSA_OVERRIDE_GFX_VERSION="10.3")
    assert run.status == 1 and run.json["checks"][1]["summary"].startswith("amdgpu")


def test_all_is_honoured_or_refused(world):
    env = {
        "VK_ICD_FILENAMES": tools.need("/usr/share/vulkan/icd.d/lvp_icd.x86_64.json"),
        "OCL_ICD_VENDORS": "none",
    }
    assert world.gpuprobe("doctor", "--all", "--json", **env).json["devices"][0]["apis"] == [
        "vulkan"
    ]
    assert world.gpus(90).amd_gpus(90010).gpuprobe("count", "--all", **env).out == "2\n"
    assert (
        world.gpuprobe("--all", "select").status == world.gpuprobe("--json", "header").status == 2
    )
