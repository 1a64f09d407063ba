"""Machines on which the usual advice would be wrong."""


def test_mig_mode_without_an_instance(world):
    world.gpus({"capability": 80, "instances": []}, faults={"cuInit": 100})
    run = world.gpuprobe("doctor", "--no-import")
    assert (
        run.status == 1
        and "nvidia-smi mig -cgi" in run.text
        and "CUDA_VISIBLE_DEVICES" not in run.text
    )


def test_a_jetsons_container_without_its_device_nodes(world):
    world.gpus(87, faults={"cuInit": 999}, load=["cuda"])
    world.system_file("/etc/nv_tegra_release", "# R36")
    assert "nvidia_uvm" not in world.gpuprobe("doctor", "--no-import").text
    world.system_file("/.dockerenv")
    assert "--runtime nvidia" in world.gpuprobe("doctor", "--no-import").text


def test_cards_that_only_the_kernels_driver_lists(world):
    world.kernel_module()
    for bus in ("0004:04:00.0", "0035:03:00.0"):
        world.system_file(
            f"/proc/driver/nvidia/gpus/{bus}/information", "Model: \t\t Tesla V100-SXM2-16GB\n"
        )
    run = world.gpuprobe("--json")
    assert [device["name"] for device in run.json["devices"]] == ["Tesla V100-SXM2-16GB"] * 2
    assert "no-gpu" not in run.codes


def test_a_gpu_that_may_not_compute(world):
    run = world.gpus(80, {"capability": 90, "compute_mode": 2}).gpuprobe()
    assert "compute mode Prohibited" in run.text


def test_a_jetson_is_one_gpu_to_cuda_and_its_files(world):
    world.gpus(87, load=["cuda"]).system_file("/etc/nv_tegra_release", "# R36")
    world.system_file("/proc/device-tree/compatible", "nvidia,p3737-0000\0nvidia,tegra234\0")
    (device,) = world.gpuprobe("--json").json["devices"]
    assert len(device["apis"]) == 2
