"""gpuprobe features."""


def test_features(world):
    world.gpus(80, 90).system_file("/proc/cpuinfo", "flags : sse avx2\n")
    world.library("blas/libopenblas.so.0", "")
    world.load("cuda", "nvml", world.folder / "blas")
    found = world.gpuprobe("features", "--json").json["features"]
    present = {name for name, feature in found.items() if feature["on_machine"]}
    assert {"cuda", "cudnn", "nccl", "nvrtc", "cublas", "blas", "lapack", "avx2", "bf16"} <= present
    assert not {"tensorrt", "avx512f", "neon", "fp8"} & present
    assert found["cublas"]["machine_version"].startswith("13.")
    assert [
        world.gpuprobe("features", *names).status for names in (["cuDNN", "bf16"], ["cudnn", "fp8"])
    ] == [0, 1]


def test_features_of_a_hung_driver_are_unknown(world):
    run = world.gpus(90, faults={"cuInit": "hang"}).gpuprobe("features", "bf16", "--timeout", "0.5")
    assert run.status == 3 and "[probe-timeout]" in run.err
