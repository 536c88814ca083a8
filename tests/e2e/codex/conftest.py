import pytest

from tests.rig.claude.script import Script
from tests.rig.codex.client import Codex
from tests.rig.guard import Guard
from tests.rig.quota import HOUR


@pytest.fixture
def codex(sandbox):
    with Codex(sandbox) as codex:
        yield codex


@pytest.fixture
def guard(sandbox, codex):
    guard = Guard(sandbox)
    guard.run("init", "codex")
    codex.approve_hooks()
    yield guard
    assert not guard.faults


@pytest.fixture
def held_job(codex, guard):
    """A headless job of four steps, held for an hour. The points above the line are enough to finish it."""
    codex.quota.five_hour.set(used=95, resets_in=HOUR)
    job = codex.headless(f"Paint the fence. {Script(steps=4)}")
    guard.wait_for("held")
    return job


@pytest.fixture
def held_tui(codex, guard):
    """The same job in a terminal."""
    codex.quota.five_hour.set(used=95, resets_in=HOUR)
    terminal = codex.tui(f"Paint the fence. {Script(steps=4)}")
    guard.wait_for("held")
    return terminal
