"""gpuprobe_check_source()."""

import os

import pytest

from support.kernels import AMPERE, FP4, HOPPER
from support.project import FIND, shown

SHOW = '\nmessage(STATUS "result=<${all} ${some}>")'


def check(project, arguments, before="", **options):
    project.write(
        f"{FIND}{before}\ngpuprobe_check_source(all {arguments} ARCHITECTURES_VARIABLE some){SHOW}"
    )
    project.run = project.configure(**{"GPUPROBE_TARGETS": "H100", **options})
    return shown(project.run, "result")


@pytest.fixture
def compilations(world):
    """A function that counts the compilations of try.cu since its last call."""
    log = world.folder / "host.log"
    world.env["CUDAHOSTCXX"] = str(
        world.script("g++", f'echo "$@" >>"{log}"\nexec /usr/bin/g++ "$@"')
    )

    def count():
        text = log.read_text() if log.exists() else ""
        log.unlink(missing_ok=True)
        return sum(
            "try.cu" in line and " -v " not in line for line in text.splitlines()
        )  # -v only asks.

    return count


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "targets", "expected"),
    [
        (AMPERE, "A100;H100", "TRUE 80-real;90"),
        (AMPERE, "T4;A100", "FALSE 80"),
        (HOPPER, "A100;H100", "FALSE 90a"),
        (HOPPER, "90a", "TRUE 90a"),
        (FP4, "B200;RTX 5090", "FALSE 100f-real;120f"),
        ("#ifndef __CUDA_ARCH__\n#error Only the host's half is wrong\n#endif\n", "H100", "FALSE "),
    ],
    ids="all some suffix suffix-given family host".split(),
)
def test_which_gpus_take_a_source(project, source, targets, expected):
    project.file("try.cu", source)
    assert check(project, "FILE try.cu", GPUPROBE_TARGETS=targets) == expected


@pytest.mark.slow
def test_code_in_the_call_gets_options_and_what_its_libraries_pass_on(project):
    project.file("my headers/own.h", "#define OWN 1\n")
    before = """add_library(deep INTERFACE)
target_include_directories(deep INTERFACE "$<BUILD_INTERFACE:${CMAKE_SOURCE_DIR}/my headers>")
target_compile_features(deep INTERFACE cuda_std_20)
add_library(near INTERFACE)
target_compile_definitions(near INTERFACE "NEAR=1 + 1")
target_link_libraries(near INTERFACE deep)"""
    code = "[[#include <own.h>\nconsteval int sum() { return OWN + NEAR + MORE; }\nstatic_assert(sum() == 6);]]"
    assert (
        check(project, f"SOURCE {code} OPTIONS -DMORE=3 LINK_LIBRARIES near", before) == "TRUE 90"
    )
    assert check(project, f"SOURCE {code} OPTIONS -DMORE=4 LINK_LIBRARIES near", before) == "FALSE "


@pytest.mark.slow
@pytest.mark.parametrize("text", ["#error Not yet\n", "#include <later.h>\n", "junk\n"])
def test_a_failure_keeps_its_log_and_holds_until_a_file_changes(project, compilations, text):
    project.file("try.cu", '#include "own.h"\n')
    header = project.file("own.h", text)
    arguments = 'FILE try.cu OPTIONS "-I${CMAKE_SOURCE_DIR}"'
    for tried in (True, False):
        assert check(project, arguments, GPUPROBE_TARGETS="A100") == "FALSE "
        log = project.binary / "CMakeFiles/GpuProbe/all.log"
        assert str(log) in project.run.out and "error" in log.read_text()
        assert (compilations() > 0) == (tried or text.startswith("#"))  # It is not preprocessed.
    if "later" in text:
        project.file("later.h", "")
        assert check(project, arguments, GPUPROBE_TARGETS="A100") == "TRUE 80"
    else:
        header.write_text("")
        os.utime(header, (header.stat().st_mtime + 5,) * 2)
        assert "result=<TRUE 80>" in project.build().out


@pytest.mark.slow
def test_a_new_tree_compiles_nothing_that_is_known(project, compilations):
    project.file("try.cu", AMPERE)
    assert [check(project.anew(), "FILE try.cu") and compilations() > 0 for _ in range(2)] == [
        True,
        False,
    ]


def test_without_a_compiler_nothing_compiles(project):
    assert check(project, 'SOURCE "int a;"', CMAKE_CUDA_COMPILER="NOTFOUND") == "FALSE "


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("", "Write: gpuprobe_check_source(<result> FILE"),
        ("FILE main.cu", "Write: gpuprobe_check_source(<result> FILE"),
        ("ok FILE main.cu SOURCE x", "either FILE or SOURCE"),
        ("ok FILE main.cu LINK_LIBRARIES absent", '"absent" is not a target'),
        ("ok FILE absent.cu", "absent.cu does not exist"),
    ],
)
def test_bad_arguments_get_the_right_call(project, arguments, said):
    run = project.write(f"{FIND}gpuprobe_check_source({arguments})").configure()
    assert run.status == 1 and said in run.text


@pytest.mark.slow
def test_a_header_that_hides_another_and_a_file_of_options_are_noticed(project):
    text = """project(app NONE)
find_package(GpuProbe REQUIRED)
set(here "${CMAKE_SOURCE_DIR}")
gpuprobe_check_source(ok FILE try.cu OPTIONS "-I${here}/first" "-I${here}/second" --options-file "${here}/options")
message(STATUS "ok=<${ok}>")"""
    project.write(text, try_cu="#include <x.h>\nstatic_assert(OK);").file("second/x.h", "")
    answers = []
    for name, content in (
        ("options", "-DOK=1"),
        ("options", "-DOK=0"),
        ("options", "-DOK=1"),
        ("first/x.h", "#error hidden"),
    ):
        project.file(name, content)
        answers.append(shown(project.configure(GPUPROBE_TARGETS="H100"), "ok"))
    assert answers == ["TRUE", "FALSE", "TRUE", "FALSE"]
