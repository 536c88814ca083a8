"""Whatever takes over a second says what it is waiting for, on a terminal and nowhere else."""

import shlex

import pytest

from tests.rig.guard import Guard
from tests.rig.terminal import Terminal

ENDED = "The command has ended."


def stall(sandbox, program):
    """Put a program on PATH that does nothing until the test lets it."""
    script = sandbox.bin / program
    script.write_text(f"#!/bin/sh\ncd {sandbox.root}; touch asked; until test -e go; do sleep 0.1; done; exit 1")
    script.chmod(0o755)
    (sandbox.home / ".claude").mkdir(exist_ok=True)


@pytest.mark.parametrize(
    ("command", "program", "activity"),
    [
        ("init claude", "claude", "Looking at Claude Code"),
        ("check", "claude", "Asking Claude Code for its usage"),
        ("doctor", "notify-send", "Sending a test notification"),
        ("doctor claude --no-toast", "claude", "Testing"),
        ("watchdog on", "systemctl", "Waiting for the service manager"),
    ],
)
def test_the_line_comes_and_goes(sandbox, command, program, activity):
    guard = Guard(sandbox)
    guard.configure(notify_desktop="true")
    if command.startswith("doctor claude"):
        guard.run("init", "claude")
    stall(sandbox, program)

    terminal = Terminal(sandbox, "sh", "-c", f"{shlex.quote(str(*guard.command))} {command}; echo {ENDED}; sleep 60")

    terminal.wait_for(f"{activity} (")
    (sandbox.root / "go").touch()
    terminal.wait_for(ENDED)
    assert " s)" not in terminal.screen


def test_a_pipe_gets_none_of_it(sandbox):
    stall(sandbox, "claude")
    job = Guard(sandbox).start("check")
    sandbox.wait_for((sandbox.root / "asked").exists, "the probe")

    sandbox.run("sh", "-c", f"sleep 1; touch {sandbox.root}/go")

    assert (job.wait(), job.stdout, job.stderr) == (0, "no usage signal on this host\n", "")
