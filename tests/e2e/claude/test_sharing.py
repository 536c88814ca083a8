"""Sessions of one account share its windows by priority."""

from tests.e2e import promises
from tests.rig.claude.script import Script
from tests.rig.quota import DAY, HOUR

WEEK = 7 * DAY


def start(claude, guard, priority, count):
    guard.configure(priority=priority)
    return claude.headless(Script(priority, steps=count))


def test_high_priority_wakes_first_though_it_came_last(sandbox, claude, guard):
    claude.quota.five_hour.set(used=95, resets_in=60)
    start(claude, guard, "low", 5)
    guard.wait_for("held")

    start(claude, guard, "high", 5)

    sandbox.wait_for(lambda: len(guard.sessions("held")) == 2, "both to be held", interval=1)
    promises.finishes_every_step_once(claude, 5, ["low", "high"])
    woken = claude.traffic.of_agents(after=claude.quota.five_hour.resets[0].at)
    assert woken[0] in claude.traffic.of("high")


def test_pacing_slows_low_priority_alone(sandbox, claude, guard):
    claude.quota.five_hour.set(used=0, resets_in=HOUR)
    # A low priority may be 5 points ahead of an even week, and so is a minute too early.
    claude.quota.seven_day.set(used=22, resets_in=WEEK * (1 - (22 - 5) / 98) + 60)
    claude.quota.seven_day.tokens_per_point *= 100
    guard.configure(pace_enabled="true")
    start(claude, guard, "low", 3)
    until = sandbox.wait_for(
        lambda: next((session["paced_until"] for session in guard.sessions("working")), None), "pacing", interval=1
    )
    assert "paced until" in guard.run("status")

    start(claude, guard, "normal", 3)

    promises.finishes_every_step_once(claude, 3, ["low", "normal"])
    assert claude.traffic.of("normal")[-1].at < until - 1 < claude.traffic.of("low")[-1].at
