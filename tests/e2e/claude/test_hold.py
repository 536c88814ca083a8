"""A job with quota for about half of it is held at the line and finishes after the reset, with nobody there."""

import pytest

from tests.e2e import promises
from tests.rig import steps
from tests.rig.claude.client import Claude
from tests.rig.claude.script import Script
from tests.rig.quota import HOUR, SOON

in_both_interfaces = pytest.mark.parametrize("start", [Claude.headless, Claude.tui])
with_and_without_extra_usage = pytest.mark.parametrize("extra_usage", [False, True], ids=["capped", "extra_usage"])


@in_both_interfaces
@with_and_without_extra_usage
def test_one_agent(claude, guard, start, extra_usage):
    claude.sign_in(extra_usage)
    claude.quota.five_hour.set(used=83, resets_in=SOON)

    start(claude, Script(steps=30))

    promises.holds_until_the_reset(claude, guard, 30)
    woken = claude.traffic.of_agents(after=claude.quota.five_hour.resets[0].at)[0]
    assert "[tideover]" in woken.body
    assert not claude.traffic.containing("[tideover wrap-up]")


@in_both_interfaces
@with_and_without_extra_usage
def test_background_subagents(claude, guard, start, extra_usage):
    claude.sign_in(extra_usage)
    claude.quota.five_hour.set(used=76, resets_in=SOON)

    start(claude, Script(steps=10, via="background", fanout=4))

    promises.holds_until_the_reset(claude, guard, 10, steps.subagents(4))


def test_a_first_request_is_not_billed_for_want_of_a_reading(claude, guard):
    claude.sign_in(extra_usage=True)
    claude.quota.five_hour.set(used=100, resets_in=HOUR)

    claude.headless(Script(steps=3))

    guard.wait_for("held")
    assert not claude.traffic.of_agents()


def test_foreground_subagents(claude, guard):
    claude.quota.five_hour.set(used=76, resets_in=SOON)

    job = claude.headless(Script(steps=10, via="foreground", fanout=4))

    promises.holds_until_the_reset(claude, guard, 10, steps.subagents(4))
    assert job.wait() == 0
    assert job.stdout == "main finished\n"


def test_workflow_agents(claude, guard):
    claude.quota.five_hour.set(used=76, resets_in=SOON)

    claude.tui(Script(steps=10, via="workflow", fanout=4))

    promises.holds_until_the_reset(claude, guard, 10, steps.subagents(4))


def test_a_client_without_modules(claude, guard):
    claude.use_package("claude-without-modules")
    guard.run("init", "claude")
    claude.quota.five_hour.set(used=83, resets_in=SOON)

    claude.tui(Script(steps=30))

    promises.finishes_every_step_once(claude, 30)
    promises.filled_without_crossing(claude.quota.five_hour, at_least=90)


@pytest.mark.slow
@pytest.mark.timeout(20 * 60)
def test_a_hold_outlasts_the_clients_ten_minute_watchdogs(claude, guard):
    claude.quota.five_hour.set(used=76, resets_in=12 * 60 + SOON)

    job = claude.headless(Script(steps=10, via="background", fanout=4))

    promises.holds_until_the_reset(claude, guard, 10, steps.subagents(4), timeout=15 * 60)
    assert job.wait() == 0
