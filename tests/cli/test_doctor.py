"""Why there is no GPU: each cause from its evidence."""

import os
import shutil

import pytest

from support import tools


def cause(world, **env):
    run = world.gpuprobe("doctor", "--json", **env)
    first = run.json["findings"][0]
    assert run.status == (3 if first["code"].startswith("probe-") else 1) and first["fix"]
    return first["code"], f"{first['message']} {first['fix']}"


def as_libcuda(world, library, folder):
    path = world.folder / folder / "libcuda.so.1"
    path.parent.mkdir(parents=True)
    shutil.copy(library, path)
    return path.parent


def test_all_is_well(world):
    world.gpus(90)
    before = sorted(world.root.rglob("*"))
    run = world.gpuprobe("doctor", CUDA_VISIBLE_DEVICES="0").succeeded()
    assert (
        "Verdict: the GPU works, but no Python framework" in run.out
        and "standin/cuda/libcuda.so.1" in run.out
    )
    assert 'CUDA_VISIBLE_DEVICES  "0"' in run.out and "GPU-" not in run.out
    checks = world.gpuprobe("doctor", "--json").json["checks"]
    assert [(check["subject"], check["status"]) for check in checks] == [
        (subject, "ok") for subject in ("gpu", "driver", "toolkit", "host-compiler", "cudnn")
    ]
    assert sorted(world.root.rglob("*")) == before


def test_no_gpu(world):
    assert cause(world)[0] == "no-gpu"


def test_real_driver_without_a_gpu(world):
    world.load(tools.need(tools.TOOLS / "driver-595/cuda-compat"))
    profile = world.gpuprobe("--json", CUDA_VISIBLE_DEVICES="").json
    assert (profile["driver"]["version"], profile["driver"]["cuda"]) == ("595.45.04", "13.2")
    assert not any(device["usable"] for device in profile["devices"])


def test_card_without_a_driver(world):
    assert cause(world.pci_card())[0] == "no-driver"
    world.system_file("/.dockerenv")
    assert "--gpus all" in cause(world)[1]


@pytest.mark.parametrize("driver", ["nouveau", "vfio-pci"])
def test_wrong_kernel_driver(world, driver):
    code, text = cause(world.pci_card(driver=driver))
    assert code == "wrong-kernel-driver" and driver in text


def test_blackwell_with_the_proprietary_module(world):
    world.gpus().pci_card(0x2B85, driver="nvidia").kernel_module(kind="x86_64 Kernel Module")
    assert cause(world)[0] == "open-module-required"


def test_the_toolkits_real_stub(world):
    folder = as_libcuda(world, tools.toolkit_file("lib/stubs/libcuda.so"), "stubs")
    world.load(folder)
    code, text = cause(world)
    assert code == "stub-driver" and str(folder) in text and "LD_LIBRARY_PATH" in text


def test_the_real_nvml_stub_prints_into_no_report(world):
    stub = tools.need(tools.TOOLS / "nvml/lib/stubs/libnvidia-ml.so")
    world.load(world.write("stubs/libnvidia-ml.so.1", stub.read_bytes()).parent)
    assert cause(world)[0] == "no-gpu"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("faults", "code"),
    [
        ({"cuInit": 803, "nvmlInit_v2": 18}, "driver-mismatch"),
        ({"cuInit": 804}, "driver-shadowed"),
        ({"cuInit": 802}, "fabric-not-ready"),
        ({"cuInit": 999}, "uvm-unavailable"),
        ({"cuInit": 3}, "forked-after-init"),
        ({"cuInit": 100, "nvmlInit_v2": 4}, "permission-denied"),
        ({"cuInit": "crash"}, "probe-crashed"),
        ({"cuInit": "hang"}, "probe-timeout"),
    ],
)
def test_driver_faults_and_configure_names_the_same(world, project, faults, code):
    world.gpus(90, faults=faults).pci_card(driver="nvidia").kernel_module()
    timeout = "1" if code == "probe-timeout" else "60"
    found, text = cause(world, GPUPROBE_TIMEOUT=timeout)
    assert found == code and ("cuInit" in text or code == "permission-denied")
    assert f"[{code}]" in project.configure(GPUPROBE_TIMEOUT=timeout).succeeded().text


def test_compat_library_shadows_the_hosts(world):
    folder = as_libcuda(world, tools.standin("cuda") / "libcuda.so.1", "cuda/compat")
    world.gpus(90, faults={"cuInit": 803}, load=[folder, "nvml"])
    assert cause(world)[0] == "driver-shadowed"


def test_linux_driver_shadows_wsls(world):
    world.gpus(90, faults={"cuInit": 100}).system_file("/dev/dxg")
    code, text = cause(world)
    assert code == "driver-shadowed" and "WSL" in text


@pytest.mark.parametrize("node", ["/dev/nvidiactl", "/dev/kfd"])
def test_denied_device_node(world, node):
    if node == "/dev/kfd":
        world.amd_gpus(90010)
    else:
        world.gpus(90, faults={"cuInit": 100, "nvmlInit_v2": 999}).pci_card(driver="nvidia")
    world.system_file(node).chmod(0)
    # Root opens any file until it gives that power up.
    unprivileged = (
        [tools.program("setpriv"), "--bounding-set=-dac_override,-dac_read_search"]
        if os.geteuid() == 0
        else []
    )
    run = world.run(*unprivileged, tools.GPUPROBE, "doctor", "--json")
    first = run.json["findings"][0]
    assert run.status == 1 and first["code"] == "permission-denied" and node in first["message"]


@pytest.mark.parametrize("mask", ["", "-1", "7", "0,0"])
def test_hidden_is_not_absent(world, mask):
    code, text = cause(world.gpus(80, 90), CUDA_VISIBLE_DEVICES=mask)
    assert code == "devices-hidden" and f'"{mask}"' in text


def test_a_lost_gpu_leaves_the_others_their_indices(world):
    run = world.gpus(80, {"capability": 80, "lost": True}, 90).gpuprobe("doctor", "--json")
    assert run.codes == ["gpu-lost"]
    assert [device["nvml_index"] for device in run.json["devices"]] == [0, 2]


def test_the_verdict_covers_toolkit_and_cudnn(world):
    assert cause(world.gpus(80, driver=535))[0] == "driver-too-old"
    assert cause(world.gpus(70))[0] == "gpu-too-old"
    cudnn = world.cudnn("cudnn", "9.14.0")
    world.gpus(61, load=["cuda", "nvml", cudnn / "lib"])
    code, text = cause(world, CUDACXX=tools.nvcc("12.9"), CUDNN_ROOT=cudnn)
    assert code == "cudnn-unsupported-gpu" and "9.10" in text


def test_no_toolkit_is_no_fault(world):
    assert world.gpus(90).gpuprobe("doctor", PATH="/nowhere").status == 0


def test_a_masks_uuid_is_not_pasted(world):
    mask = "GPU-aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee"
    out = world.machine("workstation").gpuprobe("doctor", CUDA_VISIBLE_DEVICES=mask).out
    assert "GPU-aaaa..." in out and "bbbb" not in out


@pytest.mark.parametrize("folder", ["/usr/local/nvidia/lib64", "/run/opengl-driver/lib"])
def test_a_driver_that_is_off_the_library_path(world, folder):
    world.pci_card(driver="nvidia").system_file(f"{folder}/libcuda.so.1")
    assert cause(world)[1].endswith(f"Add {folder} to LD_LIBRARY_PATH.")


@pytest.mark.parametrize(
    ("card", "version", "kind", "advice"),
    [
        (0x1DB4, "590.48.01", "x86_64 Kernel Module", "branch 580"),
        (0x102D, "535.54.03", "x86_64 Kernel Module", "branch 470"),
        (0x1DB4, "580.65.06", "Open Kernel Module", "proprietary"),
    ],
)
def test_a_card_that_the_driver_has_dropped(world, card, version, kind, advice):
    world.gpus().pci_card(card, driver="nvidia").kernel_module(version, kind)
    code, text = cause(world)
    assert code == "driver-dropped-gpu" and advice in text


def test_an_upgrade_without_a_reboot_is_not_blamed_on_the_library(world):
    world.gpus(86, faults={"cuInit": 804, "nvmlInit_v2": 18}).kernel_module()
    code, text = cause(world)
    assert code == "driver-mismatch" and "Reboot" in text and "Remove" not in text


@pytest.mark.parametrize(("value", "codes"), [("11.0.0", ["override-mismatch"]), ("10.3.0", [])])
def test_an_amd_override_across_generations(world, value, codes):
    run = world.amd_gpus(100301).gpuprobe("doctor", "--json", HSA_OVERRIDE_GFX_VERSION=value)
    assert [code for code in run.codes if "override" in code] == codes


def test_a_lost_gpu_is_in_the_verdict_and_never_selected(world):
    world.gpus({"capability": 90, "lost": True}, 80).pci_card(driver="nvidia")
    assert "0000:01:00.0 is lost" in world.gpuprobe("doctor").out.splitlines()[-1]
    assert [
        gpu["arch"] for gpu in world.gpuprobe("select", "--json", "--limit", "2").json["devices"]
    ] == ["sm_80"]


def test_cudas_order_is_not_guessed_from_nvmls(world):
    world.gpus(75, 90, load=["nvml"])
    world.env["CUDA_VISIBLE_DEVICES"] = "0"
    assert world.gpuprobe("arch").out == "75-real;90\n"
    assert world.gpuprobe("arch", CUDA_DEVICE_ORDER="PCI_BUS_ID").out == "75\n"
