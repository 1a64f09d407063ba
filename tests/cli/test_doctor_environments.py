"""doctor sees the packages that a real interpreter sees, and its fixes act on that environment."""

import random
import re
import shlex
import sys

import pytest
from packaging.specifiers import SpecifierSet

from support import tools
from support.wheels import Environment


@pytest.fixture
def env(world):
    return Environment(world.gpus(80), real=True)


def put_torch(env, folder, version, code="sm_80", **more):
    """Installs a torch in any folder."""
    own, env.site = env.site, folder
    core = env.library("torch/libcore.so", kernels=[code])
    env.install("torch", version, core, env.text("torch/__init__.py", f"v = '{version}'"), **more)
    env.site = own


def versions(world, *arguments, **variables):
    report = world.gpuprobe("doctor", "--json", *arguments, **variables).json
    return [row["version"] for row in report["frameworks"] if row["name"] == "torch"]


@pytest.mark.parametrize(
    ("lines", "inherits", "expected"),
    [
        ("{far}\n", False, "3"),
        ("# {far}\r\n\r\n../../../../far\r\n", False, "3"),
        ("import site; site.addsitedir('{far}')\n", False, "3"),
        ("# {far}\n/nowhere\nimport os\n", False, None),
        ("", True, "2"),
        ("{far}\n", True, "3"),
    ],
)
def test_the_files_lead_to_the_torch_that_python_imports(world, env, lines, inherits, expected):
    put_torch(env, world.folder / "far", "3")
    put_torch(env, world.folder / ".local/lib" / env.site.parent.name / "site-packages", "2")
    env.text("more.pth", lines.format(far=world.folder / "far"))
    settings = env.prefix / "pyvenv.cfg"
    settings.write_text(settings.read_text().replace("= false", f"= {str(inherits).lower()}"))
    for nearest in (expected, "4"):
        imported = world.run(env.python, "-c", "import torch; print(torch.v)").out.split()
        assert imported == ([nearest] if nearest else [])
        assert versions(world, "--env", env.prefix) == imported
        assert versions(world, "--no-import", VIRTUAL_ENV=env.prefix) == imported
        put_torch(env, env.site, "4")


def test_the_interpreter_behind_a_shim_and_a_framework_without_metadata(world, env):
    put_torch(env, world.folder / "built", "3")
    env.text("code.pth", f"import sys; sys.path.append({str(world.folder / 'built')!r})\n")
    shim = world.script("shims/python", f'exec {env.python} "$@"')
    path = f"{shim.parent}:{world.env['PATH']}"
    assert versions(world, PATH=path) == ["3"]
    world.run("rm", "-r", "built/torch-3.dist-info").succeeded()
    assert versions(world, PATH=path) == [None]


@pytest.mark.parametrize("layout", ["src", "flat", "develop"])
def test_an_editable_install_by_real_setuptools(world, env, layout):
    folder = "src/myops" if layout == "src" else "myops"
    world.write(f"project/{folder}/__init__.py", "")
    mapping = {"": "src"} if layout == "src" else {}
    setup = f"setup(name='myops', version='1', packages=['myops'], package_dir={mapping})"
    world.write("project/setup.py", f"from setuptools import setup\n{setup}")
    if layout == "develop":
        world.run("env", "-C", "project", sys.executable, "setup.py", "egg_info").succeeded()
        env.text("easy-install.pth", f"{world.folder / 'project'}\n")
    else:
        options = ["--no-build-isolation", "--no-index", "--prefix", world.folder / "staged"]
        world.run(sys.executable, "-m", "pip", "install", *options, "-e", "project").succeeded()
        (staged,) = world.folder.glob("staged/**/*-packages")
        world.run("cp", "-r", f"{staged}/.", env.site).succeeded()
    world.run(env.python, "-c", "import myops").succeeded()
    env.library(world.folder / "project/build/stale.so", kernels=["sm_75"])
    for code, status in (("sm_90", 1), ("sm_80", 0)):
        env.library(world.folder / f"project/{folder}/_C.so", kernels=[code])
        assert world.gpuprobe("doctor", "--env", env.prefix).status == status
        assert world.gpuprobe("check", env.prefix, "--targets", "A100").status == status


def test_the_conda_packages_of_an_environment_that_is_inherited(world, env):
    base = Environment(world, "conda")
    base.library("../../libsim.so", kernels=["sm_90"])
    world.write(
        "conda/conda-meta/sim.json", '{"name":"sim","version":"1","files":["lib/libsim.so"]}'
    )
    env.text("conda.pth", f"{base.site}\n")
    assert "not ready, sim 1 needs 9.0" in world.gpuprobe("doctor", "--env", env.prefix).text


def test_check_judges_what_a_pth_file_adds(world, env):
    put_torch(env, world.folder / "far", "3", "sm_90")
    env.text("more.pth", f"{world.folder / 'far'}\n")
    assert "no, torch 3" in world.gpuprobe("check", env.prefix, "--targets", "A100").out
    put_torch(env, env.site, "4")
    world.gpuprobe("check", env.prefix, "--targets", "A100").succeeded()


def test_a_wheel_for_another_python(world, env):
    own = env.site.parent.name.replace("python", "cp").replace(".", "")
    for abi, codes in ((own, []), ("cp36", ["other-python"])):
        put_torch(env, env.site, "3", tag=f"{abi}-{abi}-linux_x86_64")
        assert world.gpuprobe("doctor", "--json", "--env", env.prefix).codes == codes
        assert (
            world.gpuprobe("doctor", "--json", "--no-import", VIRTUAL_ENV=env.prefix).codes == codes
        )


def test_finding_no_framework_is_not_ready(world, env):
    for arguments, variables, status in (
        (["--env", env.prefix], {}, 3),
        ([], {"VIRTUAL_ENV": env.prefix}, 3),
        (["--toolkit"], {"VIRTUAL_ENV": env.prefix}, 0),
    ):
        run = world.gpuprobe("doctor", *arguments, **variables)
        assert run.status == status and "no Python framework was found" in run.text


def test_an_interpreter_that_does_not_start(world, env):
    put_torch(env, env.site, "3")
    run = world.gpuprobe("doctor", VIRTUAL_ENV=env.prefix, PYTHONHOME="/nowhere")
    assert run.status == 1 and "Unset PYTHONHOME" in run.text
    (env.prefix / "bin/python3").unlink()
    (env.prefix / "bin/python3").symlink_to("/gone/python3")
    assert world.gpuprobe("doctor", "--json", "--env", env.prefix).codes == ["python-fails"]


@pytest.mark.parametrize("owner", ["uv", "own pip", "other pip"])
def test_a_fix_mends_the_environment_that_was_examined(world, owner):
    env = Environment(world.gpus(80), "it's $here", real=True)
    bin_folder = tools.need(tools.TOOLS / "venv/bin")
    if owner == "uv":
        world.run(
            bin_folder / "uv", "venv", "--clear", "-p", "/usr/bin/python3", env.prefix
        ).succeeded()
    if owner == "own pip":
        (env.site / "pip").symlink_to(next(bin_folder.parent.glob("lib/*/site-packages/pip")))
    helper = env.library("helper/libnccl.so.2")
    env.install("nvidia-nccl-cu13", "2.30", helper, tag="py3-none-any")
    wheel = env.wheel("nvidia-nccl-cu13")
    wheel.rename(wheel.with_name("nvidia_nccl_cu13-2.30-py3-none-any.whl"))
    core = env.library("torch/libcore.so", "", helper, kernels=["sm_80"])
    env.install("torch", "3", core, requires=["nvidia-nccl-cu13==2.30"])
    env.remove("nvidia-nccl-cu13")
    (finding,) = world.gpuprobe("doctor", "--json", "--env", env.prefix).json["findings"]
    command = finding["fix"].removeprefix("Run: ")
    assert shlex.split(command)[0] == {"uv": "uv", "other pip": "pip"}.get(owner, str(env.python))
    offline = f"{command} --no-index --find-links dist"
    world.run("sh", "-c", offline, env={"PATH": f"{bin_folder}:/usr/bin:/bin"}).succeeded()
    world.gpuprobe("doctor", "--env", env.prefix).succeeded()


def random_version(choose, local=True):
    parts = [
        ["", "", "", "", "1!"],
        ["2", "2.6", "2.6.0", "2.6.1", "2.10"],
        ["", "", "a1", "b0", "rc1", "rc2"],
        ["", "", ".post0", ".post1"],
        ["", "", ".dev0", ".dev1"],
        ["", "", "+cpu", "+cu124"] if local else [""],
    ]
    return "".join(choose(options) for options in parts)


def test_versions_compare_as_the_packaging_library_has_it(world):
    choose = random.Random(440).choice
    env = Environment(world.gpus(80))
    core = env.library("ext/core.so", kernels=["sm_80"])
    for _ in range(40):
        version = random_version(choose)
        env.install("torch", version)
        specifiers = {choose(["==", "!="]) + random_version(choose) for _ in range(15)}
        specifiers |= {
            f"{sign}{prefix}.*" for sign in ("==", "!=") for prefix in ("2", "2.6", "2.6.0")
        }
        for sign in ("<", "<=", ">", ">=", "~="):
            bounds = [random_version(choose, local=False) for _ in range(15)]
            specifiers |= {sign + bound for bound in bounds if re.search(r"2\.\d", bound)}
        env.install("ext", "1", core, requires=[f"torch{specifier}" for specifier in specifiers])
        text = world.gpuprobe("doctor", "ext", "--json", "--env", env.prefix).out
        refused = set(re.findall(r"is built for torch(\S+), but", text))
        assert refused == {
            specifier
            for specifier in specifiers
            if not SpecifierSet(specifier).contains(version, prereleases=True)
        }, version
        env.remove("torch")
