"""A job that Claude Code holds goes to Gemini CLI or Copilot CLI, and one that they hold goes to Claude Code."""

import time

import pytest

from tests.e2e import promises
from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.copilot.client import Copilot
from tests.rig.gemini.client import Gemini
from tests.rig.guard import Guard
from tests.rig.quota import HOUR, SOON

TASK = f"Paint the fence, as @colours.txt says. {Script(steps=12)}"


@pytest.fixture(params=[Gemini, Copilot])
def other(request, sandbox, claude):
    with request.param(sandbox) as other:
        other.name = request.param.__name__.lower()
        yield other


@pytest.fixture
def guard(sandbox, other):
    guard = Guard(sandbox)
    guard.run("init", "claude", other.name)
    return guard


def test_from_claude_code(sandbox, claude, other, guard):
    claude.quota.five_hour.set(used=94, resets_in=SOON)
    job = claude.headless(TASK)
    guard.wait_for("held")
    held_at = time.time()
    (sandbox.project / "colours.txt").write_text("Vermilion")

    guard.run("resume", "--to", other.name, "--headless")

    request = other.traffic.containing("[tideover handoff]")[0].body
    assert "Paint the fence" in request
    assert steps.done(sandbox)[-1] in request
    assert "Vermilion" not in request, "a word of the handoff was taken for an order to read a file"
    assert job.wait() != 0
    promises.stays_silent_past_the_reset(claude, held_at)
    assert not guard.faults


def test_to_claude_code(sandbox, claude, other, guard):
    if other.name == "gemini":
        guard.configure(hosts_gemini_daily_requests=4)
        other.let_the_day_end_in(HOUR)
    else:
        other.quota.five_hour.set(used=97, resets_in=HOUR)  # so that no new reading can end the hold
    job = other.headless(TASK)
    guard.wait_for("held")

    guard.run("resume", "--to", "claude", "--headless")

    assert any("Paint the fence" in request.body for request in claude.traffic.containing("[tideover handoff]"))
    assert job.wait() != 0
    assert not other.traffic.finished("main")


def test_relay_to_starts_no_agent_that_might_bill(sandbox, claude, other, guard):
    """Gemini has a key and no stated allowance, and Copilot a provider of the user's own."""
    if other.name == "copilot":
        other.use_own_provider()
    guard.configure(relay_to=other.name)
    claude.quota.five_hour.set(used=94, resets_in=HOUR)

    claude.headless(TASK)

    sandbox.wait_for(lambda: "might bill you" in guard.run("history", "--json"), "the relay to decline", interval=1)
    assert guard.sessions("held")
    assert not other.traffic
