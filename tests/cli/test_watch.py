"""gpuprobe watch."""

import time

import pytest

from support import tools


def test_watch_in_a_real_terminal(world):
    def tmux(*arguments):
        return world.run(tools.program("tmux"), "-S", "tmux", *arguments).out

    def screen_with(text):
        for _ in range(600):
            if text in (screen := tmux("capture-pane", "-p")):
                return screen
            time.sleep(0.05)
        pytest.fail(f"no {text} on:\n{screen}")

    world.gpus({"capability": 90, "load": 100, "used_mib": 8192}).amd_gpus(90010)
    tmux(
        "new-session",
        "-d",
        "-x",
        "72",
        "-y",
        "12",
        f"trap : INT; '{tools.GPUPROBE}' watch --interval 0.05; echo ended $?; sleep 60",
    )
    try:
        screen_with("100%")
        world.gpus({"capability": 90, "load": 0, "used_mib": 8192})
        lines = screen_with("█▁").splitlines()
        assert lines[1].startswith("cuda:0  NVIDIA H100") and lines[4].startswith("hip:0")
        assert "8.0 GiB / 16.0 GiB" in lines[3] and "█░" in lines[3]
        tmux("resize-window", "-y", "4")
        lines = screen_with("TEMP").splitlines()
        assert (
            len(lines[2]) <= 72 and "cuda:0  H100" in lines[2] and "8.0 GiB / 16.0 GiB" in lines[2]
        )
        tmux("send-keys", "C-c")
        assert "H100" not in screen_with("ended 0")

        world.gpus(
            *[
                {
                    "capability": 90,
                    "processes": [{"pid": 4001234, "name": "train.py", "memory_mib": 1}],
                }
            ]
            * 8
        )
        tmux("resize-window", "-x", "80", "-y", "24")
        tmux(
            "respawn-window",
            "-k",
            f"'{tools.GPUPROBE}' watch; echo quit $?; stty -a | grep -o ' .echo '; sleep 60",
        )
        screen = screen_with("train.py")
        assert "NAME" in screen and "LOAD" in screen and screen.count("H100 80GB HBM3") == 8
        tmux("send-keys", "q")
        assert "-echo" not in screen_with("quit 0")
    finally:
        tmux("kill-server")


def test_watch_into_a_pipe_is_plain(world):
    out = (
        world.gpus({"capability": 90, "load": 50})
        .gpuprobe("watch", "--count", "2", "--interval", "0.01", LC_ALL="C")
        .succeeded()
        .out
    )
    assert out.count("50%") == 2 and out.isascii() and "\033" not in out
