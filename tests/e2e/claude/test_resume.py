"""`tideover resume` after a stop, once the limit has reset."""

import time

import pytest

from tests.e2e import promises
from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.quota import HOUR, SOON
from tests.rig.terminal import Terminal


@pytest.fixture
def stopped(claude, guard):
    guard.configure(resume_enabled="false")
    claude.quota.five_hour.set(used=90, resets_in=SOON / 2)
    assert claude.headless(f"Paint the fence. {Script(steps=12)}").wait() != 0
    promises.sleep_until_the_reset(claude.quota.five_hour)
    return guard.wait_for("stopped")


def test_the_same_session_finishes_the_job(claude, guard, stopped):
    assert guard.run("resume", "--headless") == "main finished\n"

    promises.finishes_every_step_once(claude, 12)
    assert [session["id"] for session in guard.sessions("dead")] == [stopped["id"]]


def test_the_same_session_finishes_it_in_the_terminal(sandbox, claude, guard, stopped):
    Terminal(sandbox, *guard.command, "resume")

    promises.finishes_every_step_once(claude, 12)


def test_a_fresh_session_gets_the_handoff_and_the_job(sandbox, claude, guard, stopped):
    began = time.time()

    guard.run("resume", "--fresh", "--headless")

    [request] = [request for request in claude.traffic.containing("Paint the fence.") if request.at > began]
    assert "[tideover handoff]" in request.body
    assert steps.done(sandbox)[-1] in request.body
    again = sandbox.start(*guard.command, "resume", stopped["id"], "--headless")
    assert again.wait() == 1
    assert "taken over already" in again.stderr


def test_a_job_that_was_stopped_at_its_first_prompt_begins(claude, guard):
    guard.configure(resume_enabled="false")
    claude.quota.five_hour.set(used=98, resets_in=HOUR)
    claude.headless(Script(name="reader")).wait()
    assert claude.headless("Mind the details. " * 300 + "Never touch prod.").wait() != 0
    guard.run("off")

    guard.run("resume", "--headless")

    [request] = claude.traffic.containing("Never touch prod.")
    assert "Goal, in the user's words" in request.body
    assert request.body.count("Mind the details.") == 300
