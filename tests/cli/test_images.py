"""check and doctor read a container image as it will be mounted, in each of its forms."""

import os
import random

import pytest

from support import tools
from support.images import (
    Image,
    Link,
    base_system,
    every_form,
    files_below,
    layout_files,
    save,
    tar_of,
)
from support.wheels import Environment


@pytest.fixture
def env(world):
    return Environment(world.gpus(80))


@pytest.fixture
def code(env):
    """A library for each of two GPUs."""
    return {gpu: env.library(f"../lib{gpu}.so", kernels=[f"sm_{gpu}"]) for gpu in (80, 90)}


def check(world, path, *more, targets="A100"):
    return world.gpuprobe("check", "--json", path, "--targets", targets, *more)


def files_of(run):
    return {file["path"]: file["holds"] for file in run.json["files"]}


def test_each_form_gets_the_answer_for_the_tree_that_umoci_unpacks(world, env, code):
    env.with_torch()
    world.write("env/bin/python", "").chmod(0o755)
    needed = env.library("../libneeded.so.1", "void needed(void) {}")
    plugin = env.library(
        "../libplugin.so",
        "void needed(void); void f(void) { needed(); }",
        needed,
        kernels=["sm_80 sm_90"],
    )
    image = Image(
        {**base_system(), "app/old.so": code[90], "cache/a.so": code[90], "opt/real/keep": ""},
        {
            **files_below(env.site, "env/lib/python3.12/site-packages"),
            "env/pyvenv.cfg": "home = /x",
            "env/bin/python": "",
            "opt/link": Link("/opt/real"),
        },
        {"app/.wh.old.so": "", "cache/b": "", "cache/.wh..wh..opq": "", "app/a b.so": plugin},
        {
            "opt/link/libneeded.so.1": needed,
            "opt/link/twin": Link("opt/link/libneeded.so.1", hard=True),
        },
        env=["PATH=/env/bin:/usr/bin", "LD_LIBRARY_PATH=/opt/link"],
    )
    answers = []
    for form in every_form(world, image):
        report = check(world, form, targets="V100;T4;A100;H100").json
        doctor = world.gpuprobe("doctor", "--json", "--env", form).succeeded().json
        answers.append(
            [report["targets"], report["files"], report["findings"], doctor["frameworks"]]
        )
        assert answers[-1] == answers[0], form
    assert [gpu["verdict"] for gpu in answers[0][0]] == ["fails", "fails", "runs", "runs"]
    assert [row["name"] for row in answers[0][3]] == ["torch"]


@pytest.mark.parametrize("seed", range(6))
def test_random_layers_merge_as_umoci_merges_them(world, code, seed):
    choose = random.Random(seed)
    layers = [{"etc/os-release": ""}]
    for _ in range(5):
        layer = {}
        for folder in choose.sample("abc", 2):
            if choose.random() < 0.2:
                layer[choose.choice([f".wh.{folder}", folder])] = ""
                continue
            layer[folder] = None
            names = choose.sample(["x.so", "y.so", "z.so"], 3)
            changes = {name: code[choose.choice([80, 90])] for name in names[:2]}
            changes[choose.choice([f".wh.{names[2]}", ".wh..wh..opq", "other"])] = ""
            order = choose.sample(sorted(changes), 3)
            layer.update({f"{folder}/{name}": changes[name] for name in order})
        layers.append(layer)
    for name, content in layout_files(Image(*layers)).items():
        world.write(f"layout/{name}", content)
    umoci = tools.program("umoci")
    world.run(umoci, "unpack", "--rootless", "--image", "layout:app0", "bundle").succeeded()
    root = world.folder / "bundle/rootfs"
    assert files_of(check(world, "layout")) == {
        f"/{path.relative_to(root)}": [
            "sm_80" if path.read_bytes() == code[80].read_bytes() else "sm_90"
        ]
        for path in root.rglob("*.so")
    }


def test_nothing_of_this_machine_decides(world, env, code):
    needed = env.library("../libneeded.so.1")
    app = env.library("../libapp.so", "", needed, kernels=["sm_80"])
    files = {**base_system(), "app/libapp.so": app, "host": Link(str(needed.parent))}
    world.load(needed.parent)
    run = check(world, save(world, Image(files, env=["LD_LIBRARY_PATH=/host"])))
    assert run.status == 1 and "in the image, /app/libapp.so needs libneeded.so.1" in run.out


def test_its_own_loader_cache(world, env):
    needed = env.library("../../../opt/deep/libneeded.so.1")
    app = env.library("../libapp.so", "", needed, kernels=["sm_80"])
    world.run(
        "/sbin/ldconfig", "-X", "-f", "/dev/null", "-C", "cache", needed.parent.resolve()
    ).succeeded()
    files = {**base_system(), "libapp.so": app, f"usr/local/cuda/{needed.name}": needed}
    place = {str(needed.parent.resolve())[1:]: Link("/usr/local/cuda")}
    assert check(world, save(world, Image(files, place))).status == 1
    cache = {"etc/ld.so.cache": world.folder / "cache"}
    check(world, save(world, Image(files, place, cache))).succeeded()


def test_toolkits_and_caches_decide_only_where_something_loads_them(world, env, code):
    places = "usr/local/cuda-13.0/lib opt/nvidia/nsight-compute root/.cache/pip opt/conda/pkgs/x"
    files = {f"{place}/lib90.so": code[90] for place in places.split()}
    files.update({"opt/conda/conda-meta/history": "", "usr/lib/libcusparseLt.so.0": code[90]})
    check(world, save(world, Image({**files, "app.so": code[80]}))).succeeded()
    app = env.library(
        "../app.so", "", code[90], "-Wl,-rpath,/usr/local/cuda-13.0/lib", kernels=["sm_80"]
    )
    assert check(world, save(world, Image({**files, "app.so": app}))).status == 1


def test_the_program_that_it_starts_counts_wherever_it_lies(world, code):
    files = {"usr/local/cuda/demo": code[90], "start.sh": "#!/bin/sh", "bin/sh": ""}
    image = Image(files, env=["PATH=/usr/local/cuda"], command=["/start.sh", "demo"])
    (target,) = check(world, save(world, image)).json["targets"]
    assert target["causes"] == [{"code": "no-kernel-image", "part": "/usr/local/cuda/demo"}]


def test_the_platform(world, code):
    arm = Image({"arm.so": code[80]}, architecture="arm64")
    both = save(world, Image({"amd.so": code[80]}), arm)
    assert [*files_of(check(world, both))] == ["/amd.so"]
    for more in (["--platform", "linux/arm64/v8"], ["--platform=aarch64"], ["--targets=GH200"]):
        assert [*files_of(world.gpuprobe("check", "--json", both, *more))] == ["/arm.so"]
    run = check(world, both, "--platform", "linux/ppc64le")
    assert run.status == 2 and "is for linux/amd64 and linux/arm64" in run.text
    run = world.gpuprobe("check", save(world, arm))
    assert run.status == 1 and "the image is for linux/arm64" in run.text


def test_what_is_not_one_image_gets_the_way_to_name_one(world, code):
    image = save(world, Image({"a.so": code[80]}), name="images/one.tar")
    two = save(world, Image({"a.so": code[80]}), Image({"b.so": code[80]}))
    for arguments, status, said in (
        (["check", "nvidia/cuda:13.0"], 2, "docker save nvidia/cuda:13.0 -o image.tar"),
        (["doctor", "--env", "docker://ubuntu"], 2, "docker save ubuntu -o image.tar"),
        (["check", image, code[80]], 2, "Check it by itself"),
        (["check", two], 2, "it holds 2 images: app0 and app1"),
        (["check", image.parent], 3, "it is a container image"),
        (["doctor", "--import", "--env", image], 2, "nothing of one is run"),
    ):
        run = world.gpuprobe(*arguments)
        assert run.status == status and said in run.text


@pytest.mark.parametrize("form", ["old", "new"])
def test_no_flipped_bit_and_no_cut_is_a_yes(world, code, form):
    image = Image({"app.so": code[80], "data": "x" * 2000}, {"more": "y"})
    files = image.old_docker_files() if form == "old" else layout_files(image)
    whole = tar_of(files)
    check(world, world.write("whole", whole)).succeeded()
    choose = random.Random(25).randrange
    for name, content in files.items():
        if isinstance(content, str):
            continue  # Nothing has the digest of the index.
        flipped = bytearray(content)
        flipped[choose(len(content))] ^= 1
        assert (
            check(world, world.write("bad.tar", tar_of({**files, name: bytes(flipped)}))).status
            == 3
        )
        without = {other: data for other, data in files.items() if other != name}
        assert check(world, world.write("bad.tar", tar_of(without))).status == 3
    for size in (len(whole.rstrip(b"\0")), len(whole) // 3):
        assert check(world, world.write("cut.tar", whole[: size + -size % 512])).status == 3


def test_a_sif_that_is_cut_short_or_cannot_be_unpacked(world, code):
    sif = every_form(world, Image({**base_system(), "app.so": code[80]}))[-1]
    check(world, sif).succeeded()
    whole = sif.read_bytes()
    middle = len(whole) // 2
    for content in (whole[:middle], whole[:middle] + bytes(999) + whole[middle + 999 :]):
        assert check(world, world.write("bad.sif", content)).status == 3
    run = world.gpuprobe("check", sif, PATH="/nowhere")
    assert run.status == 3 and "Install squashfs-tools" in run.text


def test_limits_and_links_without_end(world, code):
    run = check(world, save(world, Image(*({"n": str(n)} for n in range(1025)))))
    assert run.status == 3 and "more than 1024 layers" in run.out
    loops = {"a": Link("b"), "b": Link("/a"), "up": Link("../../.."), "../../app.so": code[80]}
    assert [*files_of(check(world, save(world, Image(loops))).succeeded())] == ["/app.so"]
    assert not os.path.exists(world.folder.parent / "app.so")


def test_tritons_helpers_are_looked_for_in_the_image(world, env):
    ptxas = env.text("triton/backends/nvidia/bin/ptxas", b"\x7fELF")
    source = 'const char* banner = "Cuda compilation tools, release 12.8, V12.8.93";'
    ptxas.write_bytes(env.library("../banner.so", source).read_bytes())
    env.install("triton", "3.5.1", ptxas)
    files = {**files_below(env.site, "usr/lib/python3/dist-packages"), "sbin/ldconfig": ""}
    assert "Triton needs a C compiler" in check(world, save(world, Image(files))).out
    run = check(world, save(world, Image({**files, "usr/bin/gcc": ""})), targets="A100;B300")
    assert [gpu["verdict"] for gpu in run.json["targets"]] == ["runs", "fails"]


@pytest.mark.parametrize(
    ("place", "more", "expected"),
    [
        ("usr/local/lib/python3.12/dist-packages", {}, 0),
        ("root/.local/lib/python3.12/site-packages", {}, 0),
        ("usr/local/lib/python3.12/site-packages", {}, 3),
        ("usr/local/lib/python3.11/dist-packages", {}, 3),
        (
            "v/lib/python3.12/site-packages",
            {"v/pyvenv.cfg": "", "v/bin/python": Link("/usr/bin/python3")},
            0,
        ),
        (
            "v/lib/python3.12/site-packages",
            {"v/pyvenv.cfg": "", "v/bin/python": Link("/opt/python3")},
            1,
        ),
    ],
)
def test_packages_need_a_python_that_imports_them(world, env, place, more, expected):
    env.with_torch()
    python = {
        "usr/bin/python3.12": "",
        "usr/bin/python3": Link("python3.12"),
        "usr/lib/python3/dist-packages": None,
    }
    packages = files_below(world.folder / "env/lib/python3.12/site-packages", place)
    run = check(world, save(world, Image(base_system(), python, packages, more)))
    assert run.status == expected, run.out


def test_a_package_that_has_lost_its_only_large_library(world, env):
    info = "env/lib/python3.12/site-packages/boost-1.dist-info"
    world.write(f"{info}/METADATA", "Name: boost\nVersion: 1\n")
    world.write(f"{info}/RECORD", "boost/libboost.so,,200000000\n")
    env.library("other.so", "int x;")
    assert "file-damaged" in check(world, "env").codes


def test_a_layer_that_umoci_has_inserted(world, code):
    world.write("tree/app.so", code[80].read_bytes())
    world.write("tree/zz", "Its size is no multiple of 512.")
    umoci = tools.program("umoci")
    for command in (
        "init --layout img",
        "new --image img:v1",
        "insert --rootless --image img:v1 tree /",
    ):
        world.run(umoci, *command.split()).succeeded()
    assert files_of(check(world, "img").succeeded()) == {"/app.so": ["sm_80"]}
    assert "img is an OCI layout" in check(world, "img:v1").err
