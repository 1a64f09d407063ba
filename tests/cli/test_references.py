"""The references have all that the code has, and nothing else."""

import ast
import os
import re
import sys

import pytest

from support import tools
from support.wheels import Environment

DOCS = tools.SOURCE / "docs"
HEADERS = tools.SOURCE / "src/include/gpuprobe"


def sections(page, level):
    """The text under each heading of that level, by its title."""
    pattern = rf"^#{{{level}}} ([^\n]*)\n(.*?)(?=^#{{1,{level}}} |\Z)"
    return dict(re.findall(pattern, (DOCS / page).read_text(), re.M | re.S))


def rows(text, title=""):
    """The cells of each row, in the tables whose first column has such a title."""
    tables = re.findall(rf"^\| {title}.*\n\|---.*\n((?:\|.*\n)+)", text, re.M)
    return [line.split("|")[1:-1] for table in tables for line in table.splitlines()]


def names(cell):
    return re.findall(r"`([^`]+)`", cell)


def first_column(text, title=""):
    return {name for row in rows(text, title) for name in names(row[0])}


# JSON

SHAPES = {
    title.lower().replace(" ", "-"): rows(text) for title, text in sections("json.md", 3).items()
}


def documented_keys(anchor):
    """A link to a section of the page puts that section's keys below those of its row."""
    keys = set()
    for cell, value in SHAPES[anchor]:
        below = [
            key for link in re.findall(r"\]\(#(.*?)\)", value) for key in documented_keys(link)
        ]
        for path in [tuple(name.split(".")) for name in names(cell)] or [()]:
            keys |= {path[: length + 1] for length in range(len(path))}
            keys |= {path + key for key in below}
    return keys


def written_keys(value, path=()):
    if isinstance(value, list):
        return {key for item in value for key in written_keys(item, path)}
    keys = set()
    for name, member in value.items() if isinstance(value, dict) else ():
        key = (*path, "*" if path == ("features",) else name)
        keys |= {key, *written_keys(member, key)}
    return keys


# Each run fills every list, so that the keys of its entries show.
RUNS = {
    "the-listing": [""],
    "count": ["count"],
    "arch": ["arch --targets fleet"],
    "check": ["check env --targets fleet"],
    "kernels": ["kernels env --size --targets fleet"],
    "doctor": ["doctor --env env"],
    "fleet": ["fleet fleet"],
    "select": ["select"],
    "features": ["features"],
    "test": ["test"],
    "ps": ["ps"],
    "run": ["run -o /dev/stdout -- sh use.sh"],
    "--query-gpu": ["--query-gpu=name", "--query-compute-apps=pid"],
}
FINDING = {("findings", *key) for key in documented_keys("a-finding")}

USE_GPU = """
import ctypes, os, time
cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
cuda.cuCtxSetCurrent(context)
cuda.cuMemAlloc_v2(ctypes.byref(ctypes.c_ulonglong()), ctypes.c_size_t(1 << 20))
looks = lambda: open(os.environ["STANDIN_LOG"]).read().count("ComputeRunningProcesses")
enough, deadline = looks() + 4, time.monotonic() + 30
while looks() < enough and time.monotonic() < deadline:
    time.sleep(0.01)
"""

CALL = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
function = getattr(library, sys.argv[2])
function.restype = ctypes.c_void_p
library.gpuprobe_json.restype = ctypes.c_char_p
build = b"architectures=90 cuda=13.0"
arguments = {
    "gpuprobe_verify": [build],
    "gpuprobe_features": [build],
    "gpuprobe_choose_device": [build, b"cuda"],
    "gpuprobe_processes": [ctypes.c_int64(0)],
    "gpuprobe_query_gpus": [b"name"],
}.get(sys.argv[2], [])
print(library.gpuprobe_json(ctypes.c_void_p(function(*arguments, None))).decode())
"""


@pytest.fixture
def machine(world):
    world.env["PATH"] = "/usr/bin:/bin"
    return world.gpus({"capability": 90, "processes": [{"pid": os.getpid()}]})


def keys_of(report):
    """With those of a finding, which a sound machine may not have."""
    return written_keys(report) | (FINDING if report["findings"] == [] else set())


@pytest.mark.parametrize(
    ("section", "line"), [(section, line) for section, lines in RUNS.items() for line in lines]
)
def test_the_keys_of_a_command(machine, section, line):
    if "env" in line:
        Environment(machine).with_torch()
    machine.write("fleet/nodes.csv", "host,name\nnew,NVIDIA B200\nold,NVIDIA A100\n")
    machine.write("use.sh", f"'{sys.executable}' '{machine.write('use.py', USE_GPU)}'")
    assert keys_of(machine.gpuprobe("--json", *line.split()).json) == documented_keys(section)


def test_the_keys_of_a_finding(world):
    assert written_keys(world.gpuprobe("count", "--json").json) >= FINDING


def test_each_command_with_json_has_a_section_and_a_run(world):
    commands = re.findall(r"^  ([a-z]+)  ", world.gpuprobe("--help").out, re.M)
    with_json = {name for name in commands if "--json" in world.gpuprobe(name, "--help").out}
    titles = re.findall(r"^### (.*)", sections("json.md", 2)["Commands"], re.M)
    assert {title.lower().replace(" ", "-") for title in titles} == set(RUNS)
    assert set(RUNS) == with_json | {"the-listing", "--query-gpu"}


def test_each_section_of_keys_is_used():
    links = re.findall(r"\]\(#(.*?)\)", (DOCS / "json.md").read_text())
    assert set(SHAPES) == {*RUNS, *links, *C_REPORTS.values()}


# Environment variables

SOURCES = {
    path.relative_to(tools.SOURCE).as_posix(): path.read_text()
    for folder, patterns in (("src", ("*.cpp", "*.hpp", "*.py")), ("cmake", ("*.cmake",)))
    for pattern in patterns
    for path in (tools.SOURCE / folder).rglob(pattern)
}
QUOTED = r'"([A-Z][\w{}]*)"'
# Where a name is not written in the call that reads it: by file, the stretches that have the names.
PASSED_ON = {
    "src/cli/configure.cpp": r"or_variable\(.*",
    "src/cli/doctor_report.cpp": r"char\* name : \{[^}]*",
    "src/cli/watch.cpp": r"char\* name : \{[^}]*",
    "src/cmake_helper/test_launcher.cpp": r"variable\(format\(.*",
    "src/machine/evidence.cpp": r"char\* name : \{[^}]*",
    "src/machine/hosts.cpp": r"char\* name : \{[^}]*|is_on\(.*",
    "src/machine/kfd.cpp": r'"HSA_\S*"|hip_variable =[^;]*',
    "src/packages/python/ask_framework.py": r"for name in \(.*",
    "src/packages/run_time_compilers.cpp": r'has_tool\(.*| ptxas\(".*',
    "src/toolchain/environment.cpp": r"compiler_from\(.*",
    "src/toolchain/search.cpp": r"char\* name : \{[^}]*",
}
# What CMake's calls put together.
COMPOSED = {
    "${lang}ARCHS": ["CUDAARCHS", "HIPARCHS"],
    "CUDA_PATH_V${suffix}": ["CUDA_PATH_V*"],
    "${upper}": [
        name.upper()
        for name in re.findall(
            r"DECIDES ((?:TCNN|AMReX)_\w+)", SOURCES["cmake/detail/known_projects.cmake"]
        )
    ],
    "GPUPROBE_${name}": [
        f"GPUPROBE_{name}"
        for name in re.search(r"ITEMS (TARGETS.*)", SOURCES["cmake/detail/request.cmake"])[
            1
        ].split()
    ],
    "${name}": [],  # The two functions that read for the others.
}


def variables_in_the_code():
    found = set()
    for path, text in SOURCES.items():
        if path.startswith("cmake/"):
            calls = r"_gpuprobe_(?:environment|input)\(\w+ (\S+)\)|ENV\{((?:\w|\$\{\w+\})+)\}"
            for name in map("".join, re.findall(calls, text)):
                found.update(COMPOSED[name] if "$" in name else [name])
            continue
        found.update(re.findall(r'\b(?:(?:find_)?variable|getenv|environ\.get)\("(\w+)"', text))
        for start in re.findall(r'variables_starting_with\("([^"]+)"', text):
            found.add(start[:-1] if start.endswith("=") else f"{start}*")
        for stretch in re.findall(PASSED_ON[path], text) if path in PASSED_ON else ():
            found.update(name.replace("{}", "*") for name in re.findall(QUOTED, stretch))
    return found


def test_the_environment_variables():
    assert (
        first_column((DOCS / "environment.md").read_text(), "Variable") == variables_in_the_code()
    )


def test_no_other_file_reads_a_variable_by_a_name_that_is_passed_on():
    call = r'\b(?:(?:find_)?variable|getenv|environ\.get)\((?!"|const )'
    readers = {path for path, text in SOURCES.items() if re.search(call, text)}
    assert {path for path in readers if not path.startswith("src/base/os/")} == set(PASSED_ON)


def test_the_hints_for_libraries():
    starts = re.findall(
        r'\{"\w+", "\w+", "\w+", "(.*?)"', SOURCES["src/gpu/tables/library_kinds.hpp"]
    )
    lists = re.findall(r"collect\(request[^;]*", SOURCES["src/toolchain/library_places.cpp"])
    ends = [f"_{end}" for end in re.findall(QUOTED, "".join(lists))]
    documented = first_column((DOCS / "environment.md").read_text(), "Part of the name")
    assert documented == {*" ".join(starts).split(), *ends}


# Types

TYPES = sections("types.md", 2)
C_REPORTS = {
    names(function)[0]: re.search(r"json\.md#(.*?)\)", keys)[1]
    for function, keys in rows(TYPES["C"], "Function")
}


def documented_types(language):
    """By name, the bases and the members. A link stands for the keys that it leads to."""
    types = {}
    for name, bases, members, _ in rows(TYPES[language], "Type"):
        links = re.findall(r"json\.md#(.*?)\)", members)
        keys = {key[0] for link in links for key in documented_keys(link)}
        types[names(name)[0]] = (names(bases), {*names(members), *keys})
    return types


def cpp_headers():
    text = "".join(path.read_text() for path in HEADERS.glob("*.hpp"))
    return re.sub(r"//.*|GPUPROBE_(API|DETAIL_ABI) ", "", text)


def test_the_types_of_cpp():
    member = r"^  (?!static|friend|using)(?:[\w:<>,*]+ )+(\w+)(?: = [^;]*|\{[^;]*\})?;"
    structs = re.findall(
        r"^(?:struct|class) (\w+)([^{;]*)\{\n(.*?)^\};", cpp_headers(), re.M | re.S
    )
    assert documented_types("C++") == {
        name: (re.findall(r"\w+", bases), set(re.findall(member, body, re.M)))
        for name, bases, body in structs
    }


def test_the_enumerations_of_cpp():
    enumerations = re.findall(r"enum class (\w+) \{(.*?)\}", cpp_headers(), re.S)
    documented = {names(name)[0]: names(cell) for name, cell in rows(TYPES["C++"], "Enumeration")}
    assert documented == {name: re.findall(r"\w+", body) for name, body in enumerations}


def test_the_functions_of_c_that_make_and_read_a_report():
    header = (HEADERS / "gpuprobe.h").read_text()
    assert set(C_REPORTS) == set(re.findall(r"GPUPROBE_API gpuprobe_report\* (\w+)", header))
    assert first_column(TYPES["C"], "Reader") == set(
        re.findall(r"(\w+)\(const gpuprobe_report\*", header)
    )


@pytest.mark.parametrize("function", C_REPORTS)
@pytest.mark.without_asan
def test_the_keys_of_a_report_in_c(machine, function):
    library = tools.need(tools.PREFIX / "lib/libgpuprobe.so")
    report = machine.run(sys.executable, "-c", CALL, library, function).succeeded().json
    assert keys_of(report) == documented_keys(C_REPORTS[function])


def test_the_types_of_python():
    module = ast.parse(SOURCES["src/python/gpuprobe/results.py"])
    assert documented_types("Python") == {
        node.name: (
            [base.id for base in node.bases],
            {line.target.id for line in node.body if isinstance(line, ast.AnnAssign)},
        )
        for node in module.body
        if isinstance(node, ast.ClassDef)
    }
