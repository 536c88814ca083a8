"""When a stop is over, and what it leaves behind."""

import json
from pathlib import Path

import pytest

from tests.guard.test_hold import HEADLESS, sign_in
from tests.guard.virtual import T
from tideover.cli._overview import overview
from tideover.handoff.events import WRAP_UP_MARKER
from tideover.hosts.claude import client
from tideover.hosts.client import Usage
from tideover.quota.readings import DAY, HOUR, WEEK, Reading

WEEKLY = {"resets_at": T + 3 * DAY, "window": "seven_day"}
TASK_ENDED = "<task-notification>done</task-notification>"


def standing(machine):
    [session] = overview(machine.paths, machine.clock.now)["sessions"]
    return session["state"], session["unfinished"]


def until_asked_to_wrap_up(session):
    session.push(96, **WEEKLY)
    assert any(WRAP_UP_MARKER in session.work(97, **WEEKLY).context for _ in range(3))


@pytest.mark.parametrize(("name", "length"), [("seven_day", WEEK), ("five_hour", 5 * HOUR)], ids=["new", "withdrawn"])
def test_an_early_reset_ends_it(machine, clock, session, monkeypatch, name, length):
    def probe(env):
        return Usage((Reading(name, 0, clock.now + length, length, clock.now, "probe", polled=True),))

    assert session.work(99, **WEEKLY).stop
    monkeypatch.setattr(client, "probe", probe)
    machine.runs_probes = True
    clock.jump(600)

    assert session.prompt(TASK_ENDED).stop  # and asks for a reading
    assert not session.prompt(TASK_ENDED).stop


def test_a_reading_that_changes_little_does_not_end_it(clock, session):
    assert session.work(99, **WEEKLY).stop
    clock.jump(600)
    session.push(90, **WEEKLY)

    assert session.prompt(TASK_ENDED).stop


def test_a_change_of_account_ends_it(home, machine):
    sign_in(home, "first")
    session = machine.session()
    assert session.work(99, **WEEKLY).stop

    sign_in(home, "second")

    assert not session.prompt(TASK_ENDED).stop


@pytest.mark.parametrize("event", ["Stop", "PostToolBatch"])
def test_an_agent_that_wraps_up_for_a_stop_that_lapses_is_told_once_to_carry_on(machine, event):
    session = machine.session(**HEADLESS)
    session.prompt()
    until_asked_to_wrap_up(session)

    machine.session("b").prompt("force-continue")
    answer = session.fire(event)

    assert "Carry on" in answer.stop + answer.context  # at a turn's end, the reason that it may not end
    assert not session.fire("Stop").stop


def test_one_reply_does_not_finish_a_stopped_job(machine, clock, session):
    assert session.work(99, **WEEKLY).stop

    assert not session.prompt("What is left to do?").stop
    session.fire("Stop")
    assert standing(machine) == ("idle", True)

    clock.jump(3 * DAY)
    session.prompt("Go on.")
    session.fire("Stop")
    assert standing(machine) == ("idle", False)


@pytest.mark.parametrize(("trigger", "expected"), [("manual", ("idle", False)), ("auto", ("working", True))])
def test_a_persons_compaction_is_no_new_job(machine, session, trigger, expected):
    session.fire("Stop")

    session.fire("PreCompact", trigger=trigger)

    assert standing(machine) == expected


def test_no_lease_outlives_the_news_that_a_session_draws_on_the_subscription(machine):
    session = machine.session(ANTHROPIC_API_KEY="declined in the client")
    machine.configure("thresholds.five_hour.warn = []")  # a warning that is due revokes it too
    session.prompt()
    lease = Path(machine.paths.run, "a.lease")
    assert lease.exists()

    session.push(97)

    assert not lease.exists()


@pytest.mark.parametrize(("words", "ending"), [(2000, "Never touch prod."), (30_000, "too long to keep]")])
def test_a_prompt_that_it_turns_away_reaches_the_model_whole_or_says_so(machine, clock, words, ending):
    session = machine.session(**HEADLESS)
    session.push(99, **WEEKLY)
    assert session.prompt("word " * words + "Never touch prod.").stop

    clock.jump(3 * DAY)

    assert session.prompt("Go on.").context.endswith(ending)


@pytest.mark.parametrize("carries_on", [False, True])
def test_a_headless_parent_whose_subagents_model_ran_out_must_do_something_about_it(machine, carries_on):
    session = machine.session(**HEADLESS)
    session.prompt()
    session.respond()
    session.push(99, T + 3 * DAY, "seven_day_sonnet")
    assert session.fire("PostToolUse", agent_id="sub", model="claude-sonnet-5").stop
    assert not session.fire("Stop").stop  # it has not been told yet

    assert "did NOT finish" in session.prompt(TASK_ENDED).context
    if carries_on:
        session.step()

    assert ("Sonnet weekly limit" in session.fire("Stop").stop) != carries_on


def test_a_person_whose_prompt_is_turned_away_is_told_how_to_go_on(session):
    session.push(100, **WEEKLY)
    assert "type /tideover release" in session.prompt().stop

    session.command("tideover release")

    assert not session.prompt().stop


def test_a_turn_that_escape_ended_is_not_at_work(machine, session):
    assert standing(machine) == ("working", False)

    message = {"role": "user", "content": "[Request interrupted by user]"}
    session.transcript.write_text(json.dumps({"type": "user", "message": message}) + "\n")

    assert standing(machine) == ("idle", False)


def test_an_early_reset_also_ends_a_stop_at_the_wall(machine, clock):
    session = machine.session()
    session.work(60, **WEEKLY)
    session.push(100, **WEEKLY)
    session.fire("StopFailure", error="rate_limit", last_assistant_message="You've hit your weekly limit")
    assert session.prompt(TASK_ENDED).stop

    clock.jump(600)
    session.push(0, clock.now + WEEK, "seven_day")

    assert not session.prompt(TASK_ENDED).stop
