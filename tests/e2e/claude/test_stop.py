"""Where waiting is not an option, the job stops short of the limit and never looks finished."""

from tests.e2e import promises
from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.quota import DAY, HOUR, SOON


def test_the_weekly_limit_stops_a_headless_job(claude, guard):
    claude.quota.seven_day.set(used=97, resets_in=3 * DAY)

    job = claude.headless(Script(steps=40))

    promises.stops_and_says_why(job, "weekly limit")
    assert claude.quota.seven_day.used <= 99
    assert guard.sessions("stopped")


def test_the_weekly_limit_stops_a_turn_in_the_terminal(claude, guard):
    claude.quota.seven_day.set(used=97, resets_in=3 * DAY)

    terminal = claude.tui(Script(steps=40))

    terminal.wait_for("stopped")
    guard.wait_for("stopped")
    assert terminal.shows("weekly limit")
    assert claude.quota.seven_day.used <= 99


def test_stopped_subagents_do_not_pass_for_a_finished_job(claude, guard):
    claude.quota.seven_day.set(used=97, resets_in=3 * DAY)

    job = claude.headless(Script(steps=20, via="foreground", fanout=2, wrap_up="ignore"))

    promises.stops_and_says_why(job, "weekly limit")
    assert claude.quota.seven_day.used <= 99


def test_ci_stops_where_a_hold_would_look_like_a_hang(sandbox, claude, guard):
    sandbox.env["CI"] = "true"
    claude.quota.five_hour.set(used=92, resets_in=HOUR)

    job = claude.headless(Script(steps=20))

    promises.stops_and_says_why(job, "5-hour limit")
    assert not claude.traffic.refused


def test_max_chain_stops_a_job_that_nobody_attends(sandbox, claude, guard):
    guard.configure(resume_max_chain=1)
    claude.quota.five_hour.set(used=60, resets_in=SOON)

    job = claude.headless(Script(steps=20, cost=12_000))  # three steps in this window, and eight in the next

    promises.stops_and_says_why(job, "5-hour limit")
    assert len(claude.quota.five_hour.resets) == 1
    assert len(steps.done(sandbox)) > 3
    assert not claude.traffic.refused
