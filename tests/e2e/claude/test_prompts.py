"""The points above the line are the person's: a typed prompt gets its reply, and any other prompt waits."""

import pytest

from tests.e2e import promises
from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.quota import HOUR


def test_a_prompt_typed_at_the_line_gets_one_reply(sandbox, claude, guard):
    claude.quota.five_hour.set(used=98, resets_in=HOUR)

    claude.tui(Script(steps=3))

    guard.wait_for("held")
    assert len(claude.traffic.of_agents()) == 1
    assert steps.done(sandbox) == steps.each_once(1)


def test_a_prompt_typed_during_a_hold_gets_one_reply(sandbox, claude, guard, held_tui):
    asked = len(claude.traffic.of_agents())

    held_tui.submit("How far along are you?")

    sandbox.wait_for(lambda: len(steps.done(sandbox)) > asked, "the reply")
    guard.wait_for("held")
    [request] = claude.traffic.of_agents()[asked:]
    assert "How far along are you?" in request.body


@pytest.mark.parametrize("via", ["cron", pytest.param("wakeup", marks=pytest.mark.slow)])
def test_a_scheduled_prompt_waits(sandbox, claude, guard, via):
    claude.quota.five_hour.set(used=95, resets_in=HOUR)  # scheduling takes the last two requests
    claude.tui(Script(steps=1, via=via)).wait_for("main finished")

    session = guard.wait_for("held", timeout=180)  # the client schedules by the minute

    assert not claude.traffic.of(via)
    guard.run("release", session["id"])
    promises.finishes_every_step_once(claude, 1, [via])


def test_a_task_notification_waits(sandbox, claude, guard):
    claude.quota.five_hour.set(used=95, resets_in=HOUR)  # starting the task takes the last two requests
    claude.tui(Script(steps=3, via="shell")).wait_for("main finished")

    session = guard.wait_for("held")

    assert len(claude.traffic.of_agents()) == 2
    guard.run("release", session["id"])
    [request] = sandbox.wait_for(lambda: claude.traffic.of_agents()[2:], "the notification to be sent")
    assert "<task-notification>" in request.body


def test_budget_answers_at_no_cost(sandbox, claude, guard):
    claude.quota.five_hour.set(used=40, resets_in=HOUR)
    terminal = claude.tui(Script(steps=2))
    terminal.wait_for("main finished")
    mentions = terminal.screen.count("5-hour")

    terminal.submit("/budget")

    sandbox.wait_for(lambda: terminal.screen.count("5-hour") > mentions, "the estimate", interval=0.25)
    assert claude.quota.five_hour.used == 43


@pytest.mark.parametrize("command", ["/goal", "/loop", "/batch"])
def test_a_long_job_starts_with_an_estimate_that_the_model_never_sees(sandbox, claude, guard, command):
    claude.quota.five_hour.set(used=60, resets_in=HOUR)
    terminal = claude.tui(Script(steps=4))
    terminal.wait_for("main finished")
    asked = len(claude.traffic.of_agents())

    terminal.submit(f"{command} paint the fence")

    terminal.wait_for("33% of the 5-hour limit is left before the pause line")
    assert terminal.shows("consider smaller chunks")
    request, *_ = sandbox.wait_for(lambda: claude.traffic.of_agents()[asked:], "the job to start")
    assert "pause line" not in request.body
