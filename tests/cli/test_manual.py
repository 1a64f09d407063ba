"""The manual, the man page and the completions keep up with the code."""

import functools
import json
import re
import shlex

from support import tools
from support.wheels import Environment

DOCS = tools.SOURCE / "docs"


def commands(world):
    found = re.findall(r"^  ([a-z]+)  ", world.gpuprobe("--help").out, re.M)
    assert "doctor" in found
    return found


def test_the_man_page_has_every_command_and_option(world):
    page = tools.PREFIX / "share/man/man1/gpuprobe.1"
    assert world.run(tools.program("groff"), "-man", "-ww", "-z", page).succeeded().err == ""
    text = page.read_text().replace("\\-", "-")
    for command in ["", *commands(world)]:
        options = re.findall(
            r"^ +(?:-., ?)?(--[a-z-]+)", world.gpuprobe(*command.split(), "--help").out, re.M
        )
        assert (
            f".SS {command}" in text
            and options
            and [option for option in options if option not in text] == []
        )


def test_the_man_page_has_no_other_option(world):
    page = (tools.PREFIX / "share/man/man1/gpuprobe.1").read_text().replace("\\-", "-")
    helps = "".join(
        world.gpuprobe(*command.split(), "--help").out for command in ["", *commands(world)]
    )
    assert set(re.findall(r"--[a-z][a-z-]+", page)) <= set(re.findall(r"--[a-z][a-z-]+", helps))
    assert set(re.findall(r"^\.SS (\w+)", page, re.M)) == set(commands(world))


def test_each_example_of_the_help_runs_and_is_in_the_man_page(world):
    page = " ".join(
        (tools.PREFIX / "share/man/man1/gpuprobe.1").read_text().replace("\\-", "-").split()
    )
    environment = Environment(world.gpus(80), ".venv", real=True).with_torch()
    environment.wheel("torch")
    world.write("build/app", environment.library("app", kernels=["sm_80"]).read_bytes())
    world.write("fleet/node.csv", "name\nNVIDIA A100\n")
    world.write("train.py", "")
    world.env["PATH"] += f":{tools.PREFIX}/bin"
    for command in ["", *commands(world)]:
        text = world.gpuprobe(*command.split(), "--help").out
        examples = re.findall(r"^    (gpuprobe.*)", text.partition("Examples:")[2], re.M)
        explained = re.findall(
            r"^    ([a-z-]+) +([A-Z].*)",
            text.partition("Verdicts:")[2] or text.partition("States:")[2],
            re.M,
        )
        assert (
            examples
            and [line for line in [*examples, *map(" ".join, explained)] if line not in page] == []
        )
        for example in examples:
            assert world.run("sh", "-c", example).status in (0, 1), example


def test_completions_offer_the_words_that_the_options_take(world):
    for command, option in (
        ("arch", "--format"),
        ("select", "--format"),
        ("select", "--api"),
        ("select", "--order"),
    ):
        line = re.search(
            rf"{option} WORD\s+(.*?)\n +-", world.gpuprobe(command, "--help").out, re.S
        )[1]
        words = " ".join(
            re.findall(r"[a-z]+", re.sub(r".*: |\(default\)| or\b", "", " ".join(line.split())))
        )
        for shell in ("bash", "fish"):
            assert words in (tools.SOURCE / f"packaging/completions/gpuprobe.{shell}").read_text()


def test_completions(world):
    env = {"PATH": f"{tools.PREFIX}/bin:/usr/bin:/bin"}
    share = tools.PREFIX / "share"
    bash = 'source "$1"; COMP_WORDS=($2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _gpuprobe gpuprobe; echo "${COMPREPLY[@]}"'
    zsh = 'words=(${=2}); CURRENT=$#words; PREFIX=$words[-1]; compadd() { echo ${(M)${(P)2}:#$PREFIX*}; }; _describe() { compadd "$@" | cut -d: -f1; }; f() { source "$1"; }; f "$1"'
    fish = "source $argv[1]; complete -C $argv[2] | cut -f1"
    for line, expected in (
        ("gpuprobe doc", "doctor"),
        ("gpuprobe --json doc", "doctor"),
        ("gpuprobe --json check --al", "--allow-partial"),
        ("gpuprobe check --al", "--allow-partial"),
    ):
        for command in (
            ["bash", "-c", bash, "bash", share / "bash-completion/completions/gpuprobe"],
            [tools.program("zsh"), "-c", zsh, "zsh", share / "zsh/site-functions/_gpuprobe"],
            [tools.program("fish"), "-c", fish, share / "fish/vendor_completions.d/gpuprobe.fish"],
        ):
            assert world.run(*command, line, env=env).out.split() == [expected], command[0]


def test_the_findings_page_has_exactly_the_codes():
    table = (tools.SOURCE / "src/base/code.hpp").read_text()
    codes = set(re.findall(r'{Code::\w+, "([a-z-]+)"', table))
    cells = "".join(re.findall(r"^\| (`.*?) \|", (DOCS / "findings.md").read_text(), re.M))
    assert len(codes) > 35 and set(re.findall(r"`([a-z-]+)`", cells)) == codes
    module = "".join(path.read_text() for path in (tools.SOURCE / "cmake").rglob("*.cmake"))
    assert set(re.findall(r'"\[([a-z-]+)\] ', module)) <= codes


def test_links_lead_somewhere_once_installed():
    pages = list((tools.PREFIX / "share/doc").rglob("*.md"))
    assert len(pages) > len(list(DOCS.glob("*.md")))
    for page in pages:
        for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)


def test_the_table_of_modules_says_what_each_uses():
    rows = re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", (DOCS / "architecture.md").read_text(), re.M)
    modules = {
        path.parent.name: ", ".join(re.findall(r"using namespace (\w+);", path.read_text())) or "-"
        for path in (tools.SOURCE / "src").glob("*/module.hpp")
    }
    assert dict(rows) == modules


def test_a_module_cannot_include_one_that_it_does_not_use(world):
    commands = json.loads((tools.BUILD / "compile_commands.json").read_text())
    (command,) = [entry["command"] for entry in commands if "/module_gpu.dir/" in entry["file"]]
    folders = [word for word in shlex.split(command) if word.startswith("-I")]

    def includes(header):
        source = world.write("user.cpp", f'#include "{header}"\n')
        return world.run("g++", "-std=c++17", "-E", *folders, source).status == 0

    assert includes("base/text.hpp")
    assert not includes("machine/pci.hpp")


def test_rules_reach_no_header_of_the_system():
    @functools.cache
    def reached(path):
        names = re.findall(r'#include "(\w+/.*)"', path.read_text())
        return set(names).union(*(reached(tools.SOURCE / "src" / name) for name in names))

    rules = list((tools.SOURCE / "src").glob("*/rules/*pp"))
    assert rules
    for path in rules:
        assert not [name for name in reached(path) if name.startswith("base/os/")], path


def test_links_lead_to_a_heading():
    def anchors(page):
        found = []
        text = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
        for title in re.findall(r"^#+ (.*)", text, re.M):
            anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            found.append(f"{anchor}-1" if anchor in found else anchor)
        return found

    for page in [*tools.SOURCE.glob("*.md"), *DOCS.glob("*.md")]:
        for file, anchor in re.findall(r"\]\(([\w./-]+\.md)?(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / (file or page.name)
            assert anchor in ["", *anchors(target)], (page.name, file)


def test_the_readme_lists_every_page():
    table = (tools.SOURCE / "README.md").read_text().partition("## Manual")[2]
    assert set(re.findall(r"\(docs/(.*?)\)", table)) == {page.name for page in DOCS.glob("*.md")}
