"""Requests are counted against the stated allowance. Of 6 a day, 5 fit under the pause line."""

import os
import shutil
import signal

import pytest

from tests.e2e import promises, waiting
from tests.rig import moves, steps
from tests.rig.claude.script import Script
from tests.rig.guard import Guard
from tests.rig.quota import HOUR

TASK = "Paint the fence."
FAR = 12 * HOUR
SOON = 35  # the day's end is fixed before the client starts


def allow(gemini, guard, requests, day_ends_in):
    guard.configure(hosts_gemini_daily_requests=requests)
    return gemini.let_the_day_end_in(day_ends_in)


def test_a_hold_continues_in_place_when_the_day_ends(gemini, guard):
    midnight = allow(gemini, guard, 6, SOON)

    job = gemini.headless(Script(steps=8))

    guard.wait_for("held")
    assert job.wait() == 0
    promises.finishes_every_step_once(gemini, 8)
    assert len(gemini.traffic.of_agents(before=midnight)) == 5
    assert gemini.traffic.of_agents(after=midnight)[0].at < midnight + promises.WAKE_SECONDS
    assert "[tideover] You were paused" in gemini.traffic[-1].body
    assert not guard.faults


def test_subagents_count_and_are_held_too(sandbox, gemini, guard):
    allow(gemini, guard, 6, HOUR)

    job = gemini.headless(Script(steps=4, via="foreground", fanout=2))

    session = guard.wait_for("held")
    sandbox.wait_for(lambda: len(steps.done(sandbox)) == 4, "the admitted steps to be taken")
    assert len(gemini.traffic.of_agents()) == 5
    guard.run("release", session["id"])
    assert job.wait() == 0
    promises.finishes_every_step_once(gemini, 4, steps.subagents(2))
    assert guard.run("handoff").count("finished.") == 2


def test_with_no_allowance_stated_nothing_is_paused(gemini, guard):
    job = gemini.headless(Script(steps=3))

    assert job.wait() == 0
    assert job.stdout == "main finished\n"
    assert "tideover" not in job.stderr


def test_a_distant_reset_stops_a_headless_job_and_resume_finishes_it(sandbox, gemini, guard):
    allow(gemini, guard, 8, FAR)

    job = gemini.headless(f"{TASK} {Script(steps=9)}")

    promises.stops_and_says_why(job, "daily limit")
    assert len(gemini.traffic.of_agents()) <= 7
    assert TASK in waiting.handoff_with(sandbox, guard, moves.NOTES)

    guard.configure(hosts_gemini_daily_requests=100)
    gemini.allow_shell_commands()
    guard.run("resume", "--headless")
    promises.finishes_every_step_once(gemini, 9)


def test_a_stop_ends_the_turn_in_the_terminal(gemini, guard):
    allow(gemini, guard, 6, FAR)

    terminal = gemini.tui(Script(steps=9, wrap_up="ignore"))

    terminal.wait_for("tideover stopped before the daily limit")
    guard.wait_for("stopped")
    assert len(gemini.traffic.of_agents()) <= 5


def test_a_cancelled_hold_leaves_and_a_typed_prompt_gets_its_reply(sandbox, gemini, guard):
    allow(gemini, guard, 6, HOUR)
    terminal = gemini.tui(Script(steps=9))
    guard.wait_for("held")
    terminal.wait_for("about to be paused")

    with waiting.leaves_once_cancelled(sandbox, lambda: "Request cancelled." in gemini.transcript):
        terminal.press("Escape")

    guard.wait_for("idle")
    assert len(gemini.traffic.of_agents()) == 5
    terminal.submit(str(Script("question")))
    terminal.wait_for("question finished")


def test_a_handoff_is_saved_only_before_a_real_compaction(sandbox, gemini, guard):
    assert gemini.headless(f"{TASK} {Script(steps=3)}").wait() == 0
    assert not any(guard.state.glob("handoffs/**/*.md"))

    # The client never compacts a conversation that has only one prompt.
    job = gemini.headless(Script("second", steps=4, context=200_000), "--resume", "latest")

    assert job.wait() == 0
    assert job.stdout == "second finished\n"
    handoff = waiting.handoff_with(sandbox, guard, "before the context was compacted")
    assert TASK in handoff
    assert "<state_snapshot>" in gemini.traffic[-1].body
    assert "So far so good" not in handoff
    assert "So far so good" in guard.run("handoff")


def test_the_wall_leaves_a_handoff_that_continue_picks_up(sandbox, gemini, guard):
    gemini.service.allowed = 2

    assert gemini.headless(f"{TASK} {Script(steps=5)}").wait() != 0

    assert "echo main 2" in waiting.handoff_with(sandbox, guard, "refused a request")
    gemini.service.allowed = 100
    assert gemini.headless("continue").wait() == 0
    assert TASK in gemini.traffic[-1].body


def test_the_wall_in_the_terminal_leaves_a_handoff(sandbox, gemini, guard):
    gemini.service.allowed = 2
    terminal = gemini.tui(f"{TASK} {Script(steps=5)}")

    terminal.wait_for("● 1. Keep trying")
    terminal.press("Down")
    terminal.wait_for("● 2. Stop")
    terminal.press("Enter")

    assert TASK in waiting.handoff_with(sandbox, guard, "refused a request")


@pytest.mark.parametrize("damage", ["removed", "crashing"])
def test_the_agent_works_without_the_package(sandbox, gemini, damage):
    guard = Guard(sandbox)
    package = guard.use_private_copy()
    guard.run("init", "gemini")
    allow(gemini, guard, 2, HOUR)  # a working guard would hold the job
    if damage == "removed":
        shutil.rmtree(package)
    else:
        (package / "__init__.py").write_text("import sys; print('no', file=sys.stderr); sys.exit(2)")

    assert gemini.headless(Script(steps=3)).wait() == 0
    promises.finishes_every_step_once(gemini, 3)


def test_a_request_too_large_for_a_pipe_is_held_and_goes_on_whole(gemini, guard):
    allow(gemini, guard, 3, HOUR)
    job = gemini.headless(f"{Script(steps=3)} {'Mind the gate. ' * 8000}")

    guard.run("release", guard.wait_for("held")["id"])

    assert job.wait() == 0
    assert gemini.traffic[-1].body.count("Mind the gate.") == 8000


def test_a_job_killed_during_a_hold_is_revived_as_itself(sandbox, gemini, guard):
    allow(gemini, guard, 4, HOUR)
    job = gemini.headless(Script(steps=5))
    guard.wait_for("held")
    os.killpg(job.process.pid, signal.SIGKILL)
    guard.wait_for("dead")

    guard.configure(hosts_gemini_daily_requests=100, resume_skip_permissions="true")
    guard.run("revive")

    promises.finishes_every_step_once(gemini, 5)


def test_a_job_whose_first_request_was_refused_is_not_revived_but_started_again(gemini, guard):
    guard.configure(hosts_gemini_daily_requests=100)
    gemini.service.allowed = 0
    gemini.headless(f"{TASK} {Script(steps=2)}").wait()
    session = guard.wait_for("stopped")["id"]

    guard.start_watchdog()

    guard.wait_for_watchdog("cannot be revived, as Gemini CLI keeps no session whose first request failed")
    assert "nothing to revive" in guard.run("watchdog", "run", "--dry-run")
    by_hand = guard.start("revive", session)
    assert by_hand.wait() == 1
    assert "first request failed" in by_hand.stderr
    gemini.service.allowed = 100
    guard.run("resume", session, "--headless")
    assert TASK in gemini.traffic.containing("[tideover handoff]")[0].body


@pytest.mark.parametrize("by_us", [True, False])
def test_only_a_run_that_we_started_is_kept_from_plan_mode_which_leads_to_yolo_mode(sandbox, gemini, guard, by_us):
    task = str(Script(tool="enter_plan_mode"))
    if by_us:
        guard.configure(resume_continue_prompt=task, hosts_gemini_daily_requests=100)
        gemini.service.allowed = 1
        gemini.headless(Script("earlier", steps=2)).wait()
        gemini.service.allowed = 100
        guard.run("revive", guard.wait_for("stopped")["id"])
    else:
        sandbox.run("gemini", "-p", task)

    result = gemini.traffic.of("main")[-1].body
    assert ("Nobody is here to approve" in result, "Switching to Plan mode" in result) == (by_us, not by_us)
