"""Where waiting is not an option, the job stops short of the limit and never looks finished."""

import time

import pytest

from tests.e2e import promises
from tests.rig import steps
from tests.rig.claude.model import NOTES
from tests.rig.claude.script import Script
from tests.rig.quota import DAY
from tests.rig.terminal import Terminal


@pytest.fixture
def week(codex):
    """The only window of a weekly-only plan, with room for about ten steps."""
    window = codex.quota.seven_day
    codex.service.windows = [window]
    window.tokens_per_point = 1000
    window.set(used=88, resets_in=3 * DAY)
    return window


def test_a_weekly_only_plan_stops_with_a_handoff(codex, guard, week):
    job = codex.headless(f"Paint the fence. {Script(steps=40)}")

    promises.stops_and_says_why(job, "weekly limit")
    assert 95 <= week.used <= 99
    assert guard.sessions("stopped")
    handoff = guard.wait_for_handoff().read_text()
    assert "Paint the fence." in handoff
    assert NOTES in handoff


@pytest.mark.parametrize("via", ["", "background"], ids=["one_agent", "subagents"])
def test_a_model_that_ignores_the_wrap_up_is_stopped(codex, guard, week, via):
    job = codex.headless(Script(steps=40, wrap_up="ignore", via=via, fanout=2))

    promises.stops_and_says_why(job, "weekly limit")
    assert week.used <= 99
    assert guard.sessions("stopped")


def test_in_the_terminal_the_turn_ends_after_the_wrap_up(codex, guard, week):
    terminal = codex.tui(Script(steps=40))

    terminal.wait_for("tideover stopped before the weekly limit")
    assert terminal.shows(NOTES)
    assert week.used <= 99


def test_a_turn_that_cannot_be_ended_waits_until_it_is_released(codex, guard, week):
    terminal = codex.tui(Script(steps=10, wrap_up="ignore"))

    session = guard.wait_for("stopped")
    assert terminal.shows("work is about to be stopped before the weekly limit")
    time.sleep(promises.IN_FLIGHT_SECONDS)
    assert not codex.traffic.finished("main")
    guard.run("release", session["id"])
    promises.finishes_every_step_once(codex, 10)


@pytest.mark.parametrize("options", [["--headless"], []], ids=["headless", "terminal"])
def test_resume_continues_the_thread(sandbox, codex, guard, week, options):
    assert codex.headless(Script(steps=14)).wait() != 0
    week.reset()

    Terminal(sandbox, *guard.command, "resume", *options)

    promises.finishes_every_step_once(codex, 14)


def test_continue_brings_the_whole_handoff_into_a_new_session(sandbox, codex, guard, week):
    task = f"Paint the fence. {'Mind the roses. ' * 200}{Script(steps=40)}"
    assert codex.headless(task).wait() != 0
    handoff, done = guard.wait_for_handoff().read_text(), steps.done(sandbox)
    week.reset()
    began = time.time()

    assert codex.headless("continue").wait() == 0

    [request] = [request for request in codex.traffic if request.at > began]
    assert all(words in request.body for words in ("[tideover handoff]", "Paint the fence.", NOTES, done[-1]))
    assert handoff.splitlines()[-1] in request.body
