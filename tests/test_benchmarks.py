"""The benchmarks still run. What they measure is not judged here."""

import sys

import pytest

from benchmarks import commands, handoff, hooks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the figures are taken on Linux")


def test_commands(capsys):
    commands.time_commands(scale=1, rounds=1)

    assert capsys.readouterr().out.count("Node starts") == len(commands.READERS + commands.WRITERS)


def test_hooks():
    ours, node = hooks.time_steps("claude", rounds=1, scale=1, used=94)

    assert min(ours, node) > 0


def test_handoff(tmp_path, capsys):
    transcript = tmp_path / "session.jsonl"
    handoff.write_story(transcript, 100_000, "claude", "working")

    handoff.compare("claude", transcript, rounds=1)

    assert "against Node's" in capsys.readouterr().out
