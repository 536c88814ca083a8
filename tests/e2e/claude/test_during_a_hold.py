"""What a person sees of a hold, and the ways to end one."""

import time

import pytest

from tests.e2e import promises
from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.quota import HOUR
from tests.rig.terminal import Terminal


def test_the_screen_says_what_is_paused(held_tui):
    held_tui.wait_for("paused")

    assert held_tui.shows("5-hour limit")


@pytest.mark.usefixtures("held_job")
def test_status_says_until_when(sandbox, claude, guard):
    [session] = guard.sessions("held")

    assert (session["host"], session["project"]) == ("claude", str(sandbox.project))
    assert session["resumes_at"] == pytest.approx(claude.quota.five_hour.resets_at, abs=promises.WAKE_SECONDS)


@pytest.mark.usefixtures("held_job")
def test_a_private_handoff_is_saved_outside_the_project(sandbox, guard):
    handoff = guard.wait_for_handoff()

    assert "Paint the fence." in handoff.read_text()
    assert handoff.stat().st_mode & 0o777 == 0o600
    assert not handoff.is_relative_to(sandbox.project)


def test_release_frees_it(claude, guard, held_job):
    [session] = guard.sessions("held")

    with promises.goes_on_at_once(claude):
        guard.run("release", session["id"])

    assert held_job.wait() == 0
    promises.finishes_every_step_once(claude, 4)


def test_off_frees_it(claude, guard, held_job):
    with promises.goes_on_at_once(claude):
        guard.run("off")

    assert held_job.wait() == 0
    promises.finishes_every_step_once(claude, 4)


def test_budget_answers_while_the_hold_lasts(claude, guard, held_tui):
    held_tui.submit("/budget")

    held_tui.wait_for("of the 5-hour limit is left")
    [session] = guard.sessions("held")
    guard.run("release", session["id"])
    promises.finishes_every_step_once(claude, 4)
    assert "limit is left" not in claude.traffic.of_agents()[-1].body


@pytest.mark.parametrize("line", ["/tideover release", "force-continue"])
def test_it_can_be_freed_from_inside_the_terminal(claude, held_tui, line):
    with promises.goes_on_at_once(claude):
        held_tui.submit(line)

    promises.finishes_every_step_once(claude, 4)


def test_escape_ends_the_hold_and_the_turn(sandbox, claude, guard, held_tui):
    pressed_at = time.time()

    held_tui.press("Escape")

    sandbox.wait_for(lambda: not guard.sessions("held"), "the hold to end", interval=1)
    assert not claude.traffic.of_agents(after=pressed_at)


def test_a_killed_client_leaves_nothing_running(sandbox, guard, held_job):
    held_job.process.kill()

    sandbox.wait_for(lambda: not sandbox.processes.running(), "the holding hook to leave", timeout=30)
    assert guard.sessions("dead")


def test_an_api_key_session_is_not_held_by_the_subscriptions_meter(sandbox, claude, guard, held_job):
    claude.use_api_key()

    assert claude.headless(Script("billed", steps=3)).wait() == 0

    assert set(steps.each_once(3, ["billed"])) <= set(steps.done(sandbox))
    assert len(guard.sessions("held")) == 1


def test_a_headless_job_says_so_on_its_stderr(sandbox, held_job):
    sandbox.wait_for(lambda: "tideover: paused before the 5-hour limit" in held_job.stderr, "the pause to be told")

    assert not held_job.stdout


def test_uninstall_frees_it(claude, guard, held_job):
    guard.run("uninstall")

    assert held_job.wait() == 0
    promises.finishes_every_step_once(claude, 4)


def test_status_watch_follows_a_job_in_80_columns_without_colour(sandbox, claude, guard):
    claude.quota.five_hour.set(used=95, resets_in=HOUR)
    tell_status = ("sh", "-c", 'trap : INT; "$@"; echo "exit status $?"; read _', "sh")  # tmux often misses it
    terminal = Terminal(sandbox, "NO_COLOR=1", *tell_status, *guard.command, "status", "--watch")
    terminal.resize(80, 24)
    terminal.wait_for("No usage reading yet")

    claude.headless(Script(steps=5))

    terminal.wait_for("held until")
    assert terminal.shows(f"{claude.quota.five_hour.used:.0f}% resets")
    terminal.resize(40, 24)
    sandbox.wait_for(lambda: "\n          resets" in terminal.screen, "the narrow layout", interval=0.25)
    assert terminal.screen.count("5-hour") == 1
    assert not terminal.shows("No usage reading yet")
    terminal.press("C-c")
    terminal.wait_for("exit status 0")
