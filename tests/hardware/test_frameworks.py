"""doctor against the real frameworks of the interpreter that runs these tests, on a real GPU."""

import importlib.util
import sys

import pytest

pytestmark = pytest.mark.hardware

# What a user would try, written apart from what doctor runs.
PROGRAMS = {
    "torch": "assert torch.ones(9, device='cuda').sum().item() == 9",
    "tensorflow": "assert 'GPU' in tensorflow.reduce_sum(tensorflow.ones(9)).device",
    "jax": "assert jax.numpy.ones(9).sum().devices().pop().platform == 'gpu'",
    "cupy": "assert cupy.ones(9).sum() == 9",
}


def doctor(world, module, *options, **variables):
    if not importlib.util.find_spec(module):
        pytest.skip(f"{module} is not installed")
    run = world.gpuprobe("doctor", module, "--json", "--env", sys.executable, *options, **variables)
    return run.json["frameworks"][0]


def works(world, module, program, **variables):
    return world.run(sys.executable, "-c", f"import {module}; {program}", env=variables).status == 0


@pytest.mark.parametrize("variables", [{}, {"CUDA_VISIBLE_DEVICES": ""}], ids=["seen", "hidden"])
@pytest.mark.parametrize("module", PROGRAMS)
def test_the_answer_is_what_a_program_finds(world, module, variables):
    answer = doctor(world.real(), module, "--import", **variables)["answer"]
    assert (answer == "works") == works(world, module, PROGRAMS[module], **variables)


@pytest.mark.parametrize("variables", [{}, {"CC": "no-such-cc"}], ids=["with cc", "without"])
def test_the_verdict_on_torch_compile(world, variables):
    world.real().env.update(
        TRITON_CACHE_DIR=str(world.folder / "triton"),
        TORCHINDUCTOR_CACHE_DIR=str(world.folder / "inductor"),
    )
    row = doctor(world, "torch", **variables)
    program = "torch.compile(lambda x: x * 2 + 1)(torch.ones(9, device='cuda'))"
    assert row["ok"] == works(world, "torch", program, **variables)
