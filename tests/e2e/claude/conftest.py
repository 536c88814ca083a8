import pytest

from tests.rig.claude.client import Claude
from tests.rig.claude.script import Script
from tests.rig.guard import Guard
from tests.rig.quota import HOUR


@pytest.fixture
def claude(sandbox):
    with Claude(sandbox) as claude:
        yield claude


@pytest.fixture
def guard(sandbox, claude):
    guard = Guard(sandbox)
    guard.run("init", "claude")
    return guard


@pytest.fixture
def held_job(claude, guard):
    """A headless job of four steps, held for an hour. The points above the line are enough to finish it."""
    claude.quota.five_hour.set(used=95, resets_in=HOUR)
    job = claude.headless(f"Paint the fence. {Script(steps=4)}")
    guard.wait_for("held")
    return job


@pytest.fixture
def held_tui(claude, guard):
    """The same job in a terminal."""
    claude.quota.five_hour.set(used=95, resets_in=HOUR)
    terminal = claude.tui(f"Paint the fence. {Script(steps=4)}")
    guard.wait_for("held")
    return terminal
