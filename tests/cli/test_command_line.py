"""The command line, and its answers at a terminal of 80 columns."""

import pytest

from support.wheels import Environment


@pytest.mark.parametrize("arguments", [[], ["doctor", "--no-import"], ["--help"]])
@pytest.mark.parametrize("machine", ["workstation", "mig", "broken"])
def test_lines_fit(world, arguments, machine):
    world.gpus(90, faults={"cuInit": 803}) if machine == "broken" else world.machine(machine)
    run = world.gpuprobe(*arguments, COLUMNS=80)
    lines = (run.out + run.err).splitlines()
    # A path is not broken.
    assert lines and [line for line in lines if len(line) > 80 and len(line.split()) > 1] == []


def test_the_help_of_each_command_fits(world):
    listed = world.gpuprobe("--help").out.lower().partition("subcommands:")[2].split("\n\n")[0]
    commands = [line.split()[0] for line in listed.splitlines() if line[2:3].isalpha()]
    assert "check" in commands
    for command in commands:
        assert max(map(len, world.gpuprobe(command, "--help").succeeded().out.splitlines())) <= 80


def test_targets_as_several_words(world):
    library = Environment(world).library("libk.so", kernels=["compute_80"])
    run = world.gpuprobe("check", "--targets", "a100", "RTX", "4090", "h100", library).succeeded()
    assert all(name in run.out for name in ("a100", "RTX 4090", "h100"))
    assert world.gpuprobe("arch", "--targets", "A100", "H100").out == "80-real;90\n"


def test_an_idle_machine_says_so(world):
    assert world.gpus(90).gpuprobe("ps").succeeded().out == "No process is using a GPU.\n"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("docter", "doctor"),
        ("chekc app", "check"),
        ("help kernel", "kernels"),
        ("check app --target=H100", "--targets"),
        ("arch --explian", "--explain"),
        ("--jsn", "--json"),
    ],
)
def test_did_you_mean(world, typed, meant):
    run = world.gpuprobe(*typed.split())
    assert run.status == 2
    assert f"Did you mean {meant}?" in run.err


def test_no_guess_for_a_word_that_is_like_none(world):
    assert "Did you mean" not in world.gpuprobe("upgrade").err


@pytest.mark.parametrize("command", [[], ["check"]])
def test_help_is_a_command_too(world, command):
    assert world.gpuprobe("help", *command).succeeded() == world.gpuprobe(*command, "--help")


def test_an_option_before_its_command(world):
    assert "Put it after arch" in world.gpuprobe("--targets", "A100", "arch").err


def test_a_list_of_nodes_that_is_not_there(world):
    assert "node.txt does not exist" in world.gpuprobe("arch", "--targets", "node.txt").err
