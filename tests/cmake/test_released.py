"""The examples of each earlier release, unchanged, against today's package."""

import pytest

from support import tools

pytestmark = pytest.mark.no_shortcuts

RELEASED = tools.SOURCE / "tests/released"


@pytest.mark.parametrize(
    ("example", "gpu", "status", "said"),
    [
        ("0.1/minimal", 75, 1, "[no-kernel-image]"),
        ("0.1/optional-cuda", 75, 0, "338350, computed on cpu"),
        ("0.1/cudnn", 90, 0, "Built with cuDNN 9."),
    ],
)
def test_it_builds_and_behaves_as_it_did(world, project, example, gpu, status, said):
    project.source = RELEASED / example
    assert project.configure(GPUPROBE_TARGETS="H100").succeeded().err == ""
    project.build().succeeded()
    world.gpus(gpu)
    run = project.start()
    assert run.status == status and said in run.text
