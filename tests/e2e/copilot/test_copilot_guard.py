"""Usage comes from the client's own server, and a hook waits after each tool."""

import json
import shutil
import time

import pytest

from tests.e2e import promises, waiting
from tests.rig import moves, steps
from tests.rig.claude.script import Script
from tests.rig.guard import Guard
from tests.rig.quota import DAY, HOUR, SOON
from tideover.hosts.copilot import wire

TASK = "Paint the fence."


def reset_early(window):
    window.reset()
    time.sleep(wire.PROBE_GAP)  # a new session asks for the usage, unless another just has


def test_a_hold_continues_in_place_after_the_reset(copilot, guard):
    copilot.quota.five_hour.set(used=83, resets_in=SOON)

    job = copilot.headless(Script(steps=20))

    promises.holds_until_the_reset(copilot, guard, 20)
    assert job.wait() == 0
    assert "paused before the 5-hour limit" in job.stdout
    assert "[tideover] You were paused" in copilot.traffic[-1].body
    assert not guard.faults


def test_subagents_share_the_budget(copilot, guard):
    copilot.quota.five_hour.set(used=80, resets_in=SOON)

    job = copilot.headless(Script(steps=8, via="foreground", fanout=3))

    promises.holds_until_the_reset(copilot, guard, 8, steps.subagents(3))
    assert job.wait() == 0


def test_the_weekly_limit_stops_a_headless_job_and_resume_finishes_it(sandbox, copilot, guard):
    copilot.quota.seven_day.set(used=85, resets_in=3 * DAY)
    copilot.quota.seven_day.tokens_per_point = 1000

    job = copilot.headless(f"{TASK} {Script(steps=16)}")

    promises.stops_and_says_why(job, "weekly limit")
    assert copilot.quota.seven_day.used <= 99
    assert TASK in waiting.handoff_with(sandbox, guard, moves.NOTES)

    reset_early(copilot.quota.seven_day)
    sandbox.env["COPILOT_ALLOW_ALL"] = "true"
    guard.run("resume", "--headless")
    promises.finishes_every_step_once(copilot, 16)


def test_stopped_subagents_do_not_pass_for_a_finished_job(copilot, guard):
    copilot.quota.monthly.set(used=85, resets_in=20 * DAY)
    copilot.quota.monthly.tokens_per_point = 1000

    job = copilot.headless(Script(steps=20, via="foreground", fanout=2, wrap_up="ignore"))

    promises.stops_and_says_why(job, "monthly limit")
    assert copilot.quota.monthly.used <= 99


def test_a_stop_in_the_terminal_is_a_hold_with_a_notice(sandbox, copilot, guard):
    copilot.quota.monthly.set(used=90, resets_in=20 * DAY)
    copilot.quota.monthly.tokens_per_point = 1000

    terminal = copilot.tui(Script(steps=9, wrap_up="ignore"))

    terminal.wait_for("stopped before the monthly limit")
    session = guard.wait_for("stopped")
    assert copilot.quota.monthly.used <= 99
    assert not copilot.traffic.finished("main")
    guard.run("release", session["id"])
    promises.finishes_every_step_once(copilot, 9)


def test_a_cancelled_hold_leaves(sandbox, copilot, guard):
    copilot.quota.five_hour.set(used=90, resets_in=HOUR)
    terminal = copilot.tui(f"{TASK} {Script(steps=20)}")
    guard.wait_for("held")
    terminal.wait_for("paused before the 5-hour limit")
    taken = len(steps.done(sandbox))
    assert f"`{steps.command('main', taken)}`: ok" in waiting.handoff_with(sandbox, guard, TASK)

    with waiting.leaves_once_cancelled(sandbox, lambda: '"type":"abort"' in copilot.transcript):
        terminal.press("C-c")

    guard.wait_for("idle")
    copilot.submit(terminal, str(Script("question")))
    terminal.wait_for("question finished")
    assert len(steps.done(sandbox)) == taken


def test_a_compaction_saves_a_handoff_and_leaves_the_answer_alone(sandbox, copilot, guard):
    guard.configure(thresholds_context_handoff=5)  # so that its save comes first, and does not replace this one
    job = copilot.headless(f"{TASK} {Script(steps=6, context=25_000)}", "--silent")

    assert job.wait() == 0
    assert job.stdout.strip() == "main finished"
    assert TASK in waiting.handoff_with(sandbox, guard, "before the context was compacted")
    assert "So far so good" in guard.run("handoff")


def test_the_wall_leaves_a_handoff_that_continue_picks_up(sandbox, copilot, guard):
    copilot.quota.five_hour.set(used=10, resets_in=HOUR)
    job = copilot.headless(f"{TASK} {Script(steps=50)}")
    sandbox.wait_for(lambda: len(steps.done(sandbox)) > 3, "the job to be under way")

    copilot.quota.five_hour.used = 100  # spent on another machine

    assert TASK in waiting.handoff_with(sandbox, guard, "refused a request")
    assert job.wait() != 0
    reset_early(copilot.quota.five_hour)
    assert copilot.headless("continue").wait() == 0
    assert TASK in copilot.traffic[-1].body


def test_a_session_with_its_own_provider_is_never_paused(copilot, guard):
    copilot.use_own_provider()
    copilot.quota.five_hour.set(used=90, resets_in=HOUR)

    assert copilot.headless(Script(steps=9)).wait() == 0
    promises.finishes_every_step_once(copilot, 9)


def test_the_probe_runs_none_of_the_users_hooks_and_leaves_no_session(sandbox, copilot, guard):
    hooks = {event: [{"type": "command", "bash": "touch ~/ran"}] for event in ("sessionStart", "sessionEnd")}
    (copilot.config / "hooks/theirs.json").write_text(json.dumps({"version": 1, "hooks": hooks}))

    assert "5-hour, weekly, monthly" in guard.run("doctor", "copilot", "--no-toast")

    assert not (sandbox.home / "ran").exists()
    assert not copilot.transcript
    assert not copilot.traffic


@pytest.mark.parametrize("damage", ["removed", "crashing"])
def test_the_agent_works_without_the_package(sandbox, copilot, damage):
    guard = Guard(sandbox)
    package = guard.use_private_copy()
    guard.run("init", "copilot")
    copilot.quota.five_hour.set(used=90, resets_in=HOUR)  # a working guard would hold the job
    if damage == "removed":
        shutil.rmtree(package)
    else:
        (package / "__init__.py").write_text("import sys; print('no', file=sys.stderr); sys.exit(2)")

    assert copilot.headless(Script(steps=9)).wait() == 0
    promises.finishes_every_step_once(copilot, 9)


def test_a_job_killed_during_a_hold_is_revived_as_itself(sandbox, copilot, guard):
    copilot.quota.five_hour.set(used=95, resets_in=HOUR)
    job = copilot.headless(Script(steps=5))
    guard.wait_for("held")
    guard.wait_for_handoff()
    job.process.kill()
    guard.wait_for("dead")

    reset_early(copilot.quota.five_hour)
    guard.configure(resume_skip_permissions="true")
    guard.run("revive")

    promises.finishes_every_step_once(copilot, 5)
