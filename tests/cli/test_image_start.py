"""Whether NVIDIA's runtime starts an image, and which driver the container then gets."""

import pytest

from support import tools
from support.images import Image, Link, base_system, every_form, save
from support.project import Project
from support.wheels import Environment

COMPAT = "usr/local/cuda-13.2/compat"
REQUIRE = "NVIDIA_REQUIRE_CUDA=cuda>=13.2 brand=nvidia,driver>=535,driver<536 brand=tesla,driver>=535,driver<536"


@pytest.fixture
def app(world):
    library = Environment(world).library("app.so", kernels=["sm_75 sm_80 sm_89"])
    return {"etc/os-release": "", "app.so": library}


def real_compat():
    """It lists the branches 535, 570, 580, 590 and 595."""
    (library,) = tools.need(tools.TOOLS / "driver-595").rglob("libcuda.so.595.45.04")
    return library


@pytest.fixture
def compat(world):
    """A small library with the real one's note."""
    section = ".note.cuda.fwd_compatibility"
    library = world.library("libcuda.so.595.45.04", "")
    world.run(
        "objcopy",
        "-O",
        "binary",
        "-j",
        section,
        "--set-section-flags",
        f"{section}=alloc",
        real_compat(),
        "note",
    ).succeeded()
    world.run("objcopy", f"--add-section={section}=note", library).succeeded()
    return {
        f"{COMPAT}/{library.name}": library,
        f"{COMPAT}/libcuda.so.1": Link(library.name),
        "etc/alternatives/cuda": Link("/usr/local/cuda-13.2"),
        "usr/local/cuda": Link("/etc/alternatives/cuda"),
    }


def answer(world, image, gpu, driver):
    run = world.gpuprobe("check", "--json", image, "--targets", gpu, "--driver", driver)
    (target,) = run.json["targets"]
    return " ".join([target["verdict"], *(cause["code"] for cause in target["causes"])][:2])


def test_the_requirement(world, app):
    image = save(world, Image(app, env=["NVIDIA_REQUIRE_CUDA=cuda>=13.2 brand=nvidia,driver>=580"]))
    assert answer(world, image, "RTX 4090", "580") == "fails image-refused"
    assert answer(world, image, "RTX 4090", "595") == answer(world, image, "L4", "580") == "runs"
    assert answer(world, image, "8.9", "580") == "unknown image-refused"
    run = world.gpuprobe("check", image, "--targets", "L4;RTX 4090", "--driver", "580")
    assert "L4: yes" in run.text and "no, `docker run --gpus` refuses it for cuda>=13.2" in run.text
    assert "NVIDIA_DISABLE_REQUIRE=1" in run.text
    world.gpuprobe("check", image, "--targets", "RTX 4090").succeeded()


def test_compat_that_the_runtime_takes(world, app, compat):
    image = save(world, Image(app, compat))
    assert answer(world, image, "A100", "535") == "runs"
    assert answer(world, image, "A100", "550") == "fails compat-driver"
    assert answer(world, image, "RTX 4090", "580") == "fails compat-driver"
    assert answer(world, image, "RTX 4090", "595") == "runs"
    run = world.gpuprobe("check", image, "--targets", "A100", "--driver", "535")
    assert "takes the place of driver 535" in run.text and "not with Apptainer" in run.text


@pytest.mark.parametrize("way", ["variable", "ld.so.conf"])
def test_compat_that_the_image_names(world, app, compat, way):
    env = ["LD_LIBRARY_PATH=/usr/local/cuda/compat"] if way == "variable" else []
    settings = {} if env else {"etc/ld.so.conf.d/compat.conf": "/usr/local/cuda/compat\n"}
    image = save(world, Image(app, compat, settings, env=env))
    assert (
        answer(world, image, "A100", "580")
        == answer(world, image, "RTX 4090", "595.45.04")
        == "runs"
    )
    assert answer(world, image, "A100", "610") == "fails compat-driver"


def test_compat_without_a_list_of_its_own(world, app):
    files = {"usr/local/cuda/compat/libcuda.so.580.65.06": world.library("libcuda.so.1", "")}
    assert answer(world, save(world, Image(app, files)), "A100", "535") == "unknown compat-driver"
    assert answer(world, save(world, Image(app, files, env=[REQUIRE])), "A100", "535") == "runs"


@pytest.mark.slow
def test_only_apptainer_starts_it_in_another_way(world, app, compat):
    *others, sif = every_form(
        world,
        Image(app, {**compat, f"{COMPAT}/libcuda.so.595.45.04": real_compat()}, env=[REQUIRE]),
    )
    for image in others:
        assert answer(world, image, "A100", "535") == "runs"
        assert answer(world, image, "RTX 4090", "580") == "fails image-refused"
    assert answer(world, sif, "A100", "535") == "fails driver-too-old"
    assert answer(world, sif, "RTX 4090", "580") == "runs"


def test_a_stub_on_the_library_path(world, app):
    stub = {"usr/local/cuda/lib64/stubs/libcuda.so.1": world.library("libcuda.so.1", "")}
    assert answer(world, save(world, Image(app, stub)), "A100", "580") == "runs"
    image = Image(app, stub, env=["LD_LIBRARY_PATH=/usr/local/cuda/lib64/stubs"])
    assert answer(world, save(world, image), "A100", "580") == "fails stub-driver"


@pytest.fixture
def fleet(world):
    kinds = [("NVIDIA L4", "535.54.03")] * 5 + [("NVIDIA GeForce RTX 4090", "580.65.06")] * 2
    for number, (name, driver) in enumerate([*kinds, ("NVIDIA GeForce GTX 1080", "535.54.03")]):
        world.write(f"fleet/node{number}.csv", f"name, driver_version\n{name}, {driver}\n")
    return world.folder / "fleet"


def test_a_fleet_by_cause(world, app, compat, fleet):
    image = save(world, Image(app, compat, env=[REQUIRE]))
    run = world.gpuprobe("check", image, "--targets", fleet)
    assert run.status == 1 and "On 3 machines, `docker run --gpus` refuses it" in run.text
    assert "It runs on 5 of 8 machines" in run.out.splitlines()[-1]
    machines = world.gpuprobe("check", "--json", image, "--targets", fleet).json["machines"]
    assert [machine["name"] for machine in machines if machine["reason"]] == [
        f"node{number}.csv" for number in (5, 6, 7)
    ]


def test_a_configure_in_an_image_build_warns_of_machines_that_refuse_it(world, fleet):
    (fleet / "node7.csv").unlink()
    project = Project(world).write("project(app NONE)\nfind_package(GpuProbe REQUIRED)")
    env = dict([REQUIRE.split("=", 1)])
    run = project.configure(GPUPROBE_TARGETS=fleet, env=env).succeeded()
    assert "[image-refused]" in run.text and "node5.csv" in run.text.split("[image-refused]")[1]
    run = project.configure(GPUPROBE_TARGETS=fleet, env={**env, "NVIDIA_DISABLE_REQUIRE": "1"})
    assert "[image-refused]" not in run.text


def test_an_image_that_does_not_ask_for_cuda(world, app):
    for wanted, expected in (
        ("utility", "fails no-driver"),
        ("video,compute", "runs"),
        ("all", "runs"),
    ):
        image = save(world, Image(app, env=[f"NVIDIA_DRIVER_CAPABILITIES={wanted}"]))
        assert answer(world, image, "A100", "580") == expected


def test_a_compat_that_lacks_its_ptx_compiler_or_the_gpu(world, compat):
    ptx = {
        "etc/os-release": "",
        "app.so": Environment(world).library("app.so", kernels=["compute_75"]),
    }
    assert answer(world, save(world, Image(ptx, compat)), "A100", "535").startswith("fails")
    whole = save(world, Image(ptx, compat, {f"{COMPAT}/libnvidia-ptxjitcompiler.so.595.45.04": ""}))
    assert answer(world, whole, "A100", "535") == "jit"
    assert answer(world, whole, "V100", "535") == "fails compat-driver"


@pytest.mark.parametrize(
    ("command", "files", "expected"),
    [
        (["/bin/sh", "-c", "exec /app/own --fast"], {}, "runs"),
        (["/entry.sh", "own"], {"entry.sh": "#!/usr/bin/env sh\n"}, "runs"),
        (["sh", "-c", "cd /app && ./own"], {}, "runs"),
        (
            ["/bin/sh", "-c", "A=1 /app/own"],
            {"app/.wh.libneeded.so.1": ""},
            "fails library-not-found",
        ),
        (["/app/server"], {}, "fails command-fails"),
        (["/bin/sh", "-c", "/app/server"], {}, "fails command-fails"),
        (["/entry.sh"], {"entry.sh": "#!/bin/sh\r\n"}, "fails command-fails"),
        (["/entry.py"], {"entry.py": "#!/usr/bin/env python\n"}, "fails command-fails"),
        (["/app/own"], {".wh.lib64": ""}, "fails command-fails"),
    ],
)
def test_the_command(world, app, command, files, expected):
    needed = world.library("libneeded.so.1", "void needed(void) {}")
    source = world.write("own.c", "void needed(void); int main(void) { needed(); }")
    world.run("gcc", source, needed, "-Wl,-rpath,$ORIGIN", "-o", "own").succeeded()
    own = {
        "app/own": world.folder / "own",
        "app/libneeded.so.1": needed,
        "bin/sh": tools.need("/bin/dash"),
    }
    image = save(world, Image(base_system(), app, own, files, command=command))
    assert answer(world, image, "A100", "580") == expected


LONG_START = "#!/bin/sh\n" + "# LD_LIBRARY_PATH is left alone.\n" * 200
ENTRY = ["/entry.sh", "/app/own"]
REST = '\nexec "$@"'
LOST, MAYBE = "fails library-not-found", "unknown library-not-found"


@pytest.fixture
def started(world, app):
    """Gives the answer for an image whose /app/own is plain C, and needs a library in /opt/lib."""
    needed = world.library("libneeded.so.1", "void needed(void) {}")
    source = world.write("own.c", "void needed(void); int main(void) { needed(); }")
    world.run("gcc", source, needed, "-o", "own").succeeded()
    files = {
        "app/own": world.folder / "own",
        "opt/lib/libneeded.so.1": needed,
        "opt/stubs/libcuda.so.1": world.library("stubs/libcuda.so.1", "void cuInit(void) {}"),
        "second.sh": "#!/bin/sh\nexport LD_LIBRARY_PATH=/opt/lib\n/app/own",
        "adds.bash": "export LD_LIBRARY_PATH=/x:$LD_LIBRARY_PATH",
        "replaces.bash": ". /adds.bash\nexport LD_LIBRARY_PATH=/x",
        "crlf.sh": "#!/bin/sh\r\n",
        **dict.fromkeys(("bin/sh", "bin/tini", "bin/env", "bin/gosu"), tools.need("/bin/dash")),
    }

    def run(command, script="", env=()):
        scripts = dict.fromkeys(
            ("entry.sh", "app/run.sh", "nvidia_entrypoint.sh"), LONG_START + script
        )
        image = Image(base_system(), app, files, scripts, command=command, env=list(env))
        return answer(world, save(world, image), "A100", "580")

    return run


def test_the_program_behind_launchers_and_scripts_has_to_load(started):
    for command, script in (
        (["tini", "-s", "--", "/app/own"], ""),
        (["tini", "--", *ENTRY], REST),
        (["env", "A=1", "/app/own"], ""),
        (["gosu", "user", "/app/own"], ""),
        (["sh", "-ec", "cd /app && ./own"], ""),
        (["/entry.sh"], "echo open source is welcome\nexec /app/own"),
        (["/entry.sh"], 'if [ -z "$1" ]; then exec /app/own; fi\nexit 2'),
        (["/app/run.sh"], 'here=$(dirname "$0")\n"$here/own"'),
        (["/nvidia_entrypoint.sh", "/app/own"], 'source "$part"' + REST),
    ):
        assert started(command, script) == LOST, (command, script)


def test_a_command_that_is_missing_behind_them(started):
    assert started(["tini", "--", "/app/none"]) == "fails command-fails"
    assert started(["tini", "--", "/crlf.sh"]) == "fails command-fails"
    assert started(["/entry.sh", "/app/none"], "make" + REST) == "unknown command-fails"
    assert started(["/entry.sh"], "[ -x /hook ] && /hook\nexec /second.sh") == "runs"


def test_a_library_path_that_a_script_sets(started):
    for command, script, expected in (
        (ENTRY, 'top=/opt\nexport LD_LIBRARY_PATH="$top/lib:$LD_LIBRARY_PATH"' + REST, "runs"),
        (["/bin/sh", "-c", "LD_LIBRARY_PATH=/opt/lib /app/own"], "", "runs"),
        (["env", "LD_LIBRARY_PATH=/opt/lib", "/app/own"], "", "runs"),
        (["/bin/sh", "entry.sh"], "exec /second.sh", "runs"),
        (ENTRY, "export LD_LIBRARY_PATH=/opt/stubs:/opt/lib" + REST, "fails stub-driver"),
        (ENTRY, "export LD_LIBRARY_PATH=$(find-it)" + REST, MAYBE),
        (ENTRY, "[ -d /x ] && export LD_LIBRARY_PATH=/opt/lib" + REST, MAYBE),
        (ENTRY, "if [ -f /setup ]; then . /setup; fi" + REST, MAYBE),
        (ENTRY, "for f in /opt/*.sh; do source $f; done" + REST, MAYBE),
        (ENTRY, 'eval "$(conda shell.bash hook)"' + REST, MAYBE),
        (["sh", "-lc", "/app/own"], "", MAYBE),
    ):
        assert started(command, script) == expected, (command, script)
    assert started(ENTRY, REST, ["BASH_ENV=/setup"]) == MAYBE


def test_a_script_that_drops_the_images_library_path(started):
    for script, expected in (
        ("", "runs"),
        ("export LD_LIBRARY_PATH=$(find-it):$LD_LIBRARY_PATH", "runs"),
        ("export LD_LIBRARY_PATH=/usr/lib", MAYBE),
        ("unset LD_LIBRARY_PATH", MAYBE),
        ('[ -d /x ] && export LD_LIBRARY_PATH="/x:$LD_LIBRARY_PATH"', "runs"),
        ("[ -d /x ] && export LD_LIBRARY_PATH=/x", MAYBE),
        ("if true; then LD_LIBRARY_PATH=/opt/stubs:$LD_LIBRARY_PATH; fi", MAYBE),
        (". /adds.bash", "runs"),
        (". /replaces.bash", MAYBE),
    ):
        assert started(ENTRY, script + REST, ["LD_LIBRARY_PATH=/opt/lib"]) == expected, script


def test_a_stub_that_the_loader_finds(world, app):
    stub = world.library("stubs/libcuda.so.1", "void cuInit(void) {}")
    files = {**base_system(), **app, "opt/stubs/libcuda.so.1": stub}
    assert answer(world, save(world, Image(files)), "A100", "580") == "runs"
    listed = Image(files, {"etc/ld.so.conf": "/opt/stubs\n"})
    assert answer(world, save(world, listed), "A100", "580") == "unknown stub-driver"
    source = world.write("own.c", "void cuInit(void); int main(void) { cuInit(); }")
    world.run("gcc", source, stub, "-Wl,-rpath,/opt/stubs", "-o", "own").succeeded()
    linked = Image(files, {"own": world.folder / "own"}, command=["/own"])
    assert answer(world, save(world, linked), "A100", "580") == "fails stub-driver"
