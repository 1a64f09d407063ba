"""What a configure takes from an earlier one, and what makes it ask again."""

import pytest

from support import tools
from support.project import FIND

pytestmark = pytest.mark.slow


@pytest.fixture
def trials(world):
    """Has nvcc's host compiler keep a log, and gives a function that counts the trials since its last call."""
    log = world.folder / "host.log"
    world.env["CUDAHOSTCXX"] = str(world.script("host/g++", f'echo "$@" >>"{log}"\nexec g++ "$@"'))
    world.env["XDG_CACHE_HOME"] = str(world.folder / "cache")

    def count():
        text = log.read_text() if log.exists() else ""
        log.unlink(missing_ok=True)
        return sum(
            "trial.cu" in line and " -v " not in line for line in text.splitlines()
        )  # -v only asks.

    return count


def test_every_configure_asks_cuda_once(world, project):
    world.gpus(80, 90)
    first = project.configure().out, project.header.read_text()
    assert (project.configure().out, project.header.read_text()) == first
    assert world.initialisations() == ["cuInit", "cuInit"]
    world.gpus(80, 90, faults={"cuInit": 999})
    assert "uvm-unavailable" in project.configure().text
    world.gpus(80, 89)
    assert project.list() == "80-real;89"


def test_a_trial_holds_until_something_that_it_rests_on_changes(world, project, trials):
    world.gpus(90)
    header = world.write("extra/forced.h", "")
    options = {"CMAKE_CUDA_FLAGS": f"-include {header}"}
    assert [project.anew().list(**options) and trials() for _ in range(2)] == [1, 0]
    assert project.list(env={"NVCC_APPEND_FLAGS": "-DMORE"}) and trials() == 1
    assert project.list(**options) and trials() == 0  # Each of two set-ups keeps its answer.
    header.write_text("#error It has changed\n")
    assert "It has changed" in project.configure().err
    assert project.cached("GpuProbe_CUDA_FOUND") == "FALSE"
    header.write_text("")
    assert project.configure().err == ""  # A failure is never kept.


def test_a_trial_during_which_a_header_changes_is_not_kept(world, project, trials):
    """The compiler alone sees a header that works. Its size and time tell of no change."""
    header = world.write("device.h", "typo\n")
    forced = world.write("forced.h", '#ifdef __CUDA_ARCH__\n#include "device.h"\n#endif\n')
    swap = f'echo "$1" >"{header}"; touch -d @0 "{header}"'
    text = f"""put() {{ {swap}; }}
case "$*" in *-fatbin*trial.cu*) [ -z "$MEND" ] || {{ sleep 1; put "//ok"; trap 'put typo' EXIT; }};; esac
"{tools.nvcc()}" "$@"
"""
    options = {
        "CMAKE_CUDA_COMPILER": world.script("nvcc", text),
        "CMAKE_CUDA_FLAGS": f"-include {forced}",
    }
    found = []
    for mend in ("yes", ""):
        project.anew().configure(env={"MEND": mend}, GPUPROBE_TARGETS="H100", **options)
        found.append(project.cached("GpuProbe_CUDA_FOUND"))
    assert found == ["TRUE", "FALSE"]


def test_an_enabled_language_is_tried_once_in_a_build_tree(world, project, trials):
    world.gpus(90)
    project.write("project(app CUDA)\nfind_package(GpuProbe REQUIRED CUDA)")
    runs = [project.configure(CMAKE_CUDA_FLAGS=f"-DN={n}").succeeded() and trials() for n in (1, 2)]
    assert runs == [1, 0]


def test_doctor_always_tries_afresh(world, trials):
    assert [world.gpus(90).gpuprobe("doctor").succeeded() and trials() for _ in range(2)] == [1, 1]


def test_a_wrapper_that_changes_its_compiler_is_noticed(world, project):
    wrapper = world.script("bin/nvcc", 'exec "$REAL" "$@"')
    for version in ("12.4", "13.0"):
        project.list(CMAKE_CUDA_COMPILER=wrapper, env={"REAL": tools.nvcc(version)})
        assert project.cached("GpuProbe_CUDA_VERSION") == version


def test_a_damaged_cache_costs_only_time(world, project, trials):
    world.gpus(90)
    first = project.configure().out
    folder = world.folder / "cache/gpuprobe/v1"
    assert folder.stat().st_mode & 0o077 == 0 and trials() == 1
    for damage in (lambda text: text[:-9], lambda text: text.replace(b"sm_90", b"sm_91") + b"x"):
        for entry in (folder / "answers").iterdir():
            entry.write_bytes(damage(entry.read_bytes()))
        assert project.anew().configure().out == first and trials() == 1


@pytest.mark.parametrize("folder", ["OFF", "/dev/null/below", "shared"])
def test_without_a_usable_cache_the_build_tree_serves(world, project, trials, folder):
    (world.folder / "shared/v1").mkdir(parents=True)
    (world.folder / "shared/v1").chmod(0o777)
    named = world.folder / folder if folder == "shared" else folder
    runs = [project.configure(GPUPROBE_CACHE_DIR=named, GPUPROBE_TARGETS="H100") for _ in range(2)]
    assert [run.err for run in runs] == ["", ""] and trials() == 1
    assert not (world.folder / "cache").exists() and not list(world.folder.glob("shared/v1/*"))


def test_a_repeated_question_starts_no_process(world, project):
    ask = "gpuprobe_require(FEATURES fp8 RESULT_VARIABLE ok)\nfind_package(GpuProbe)\n"
    counts = []
    for times in (1, 20):
        run = project.write(FIND + ask * times).configure("--trace", GPUPROBE_TARGETS="H100")
        counts.append(run.succeeded().err.count("execute_process(COMMAND ${path}"))
    assert counts == [2, 2]
