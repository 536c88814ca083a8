"""A job with quota for about half of it is held at the line and finishes after the reset, with nobody there."""

import pytest

from tests.e2e import promises
from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.codex.client import Codex
from tests.rig.quota import SOON


@pytest.mark.parametrize("start", [Codex.headless, Codex.tui_on_the_daemon])
def test_one_agent(codex, guard, start):
    codex.quota.five_hour.set(used=80, resets_in=SOON)

    start(codex, Script(steps=30))

    promises.holds_until_the_reset(codex, guard, 30)
    assert codex.traffic.containing("[tideover] You were paused")
    assert not codex.traffic.containing("[tideover wrap-up]")


@pytest.mark.parametrize("start", [Codex.headless, Codex.tui])
def test_subagents(codex, guard, start):
    codex.quota.five_hour.set(used=76, resets_in=SOON)

    start(codex, Script(steps=10, via="background", fanout=3))

    promises.holds_until_the_reset(codex, guard, 10, steps.subagents(3))


def test_a_goal(codex, guard):
    codex.quota.five_hour.set(used=92, resets_in=SOON)

    terminal = codex.tui(f"/goal Paint the fence. {Script(steps=12)}")

    promises.holds_until_the_reset(codex, guard, 12)
    terminal.press("Escape")
    assert "/goal Paint the fence." in guard.wait_for_handoff().read_text()


@pytest.mark.parametrize(("quirk", "value"), [("sends_readings", False), ("second_limit", "codex_other")])
def test_the_client_is_asked_when_the_rollout_has_no_reading(codex, guard, quirk, value):
    setattr(codex.service, quirk, value)
    codex.quota.five_hour.set(used=80, resets_in=SOON)

    job = codex.headless(Script(steps=24), "--model", "gpt-5.5")

    promises.holds_until_the_reset(codex, guard, 24)
    assert job.wait() == 0


def test_a_run_that_keeps_no_rollout(codex, guard):
    codex.quota.five_hour.set(used=86, resets_in=SOON)

    codex.headless(Script(steps=18), "--ephemeral")

    promises.holds_until_the_reset(codex, guard, 18)
