"""A job whose client is gone comes back once, unless a person ended it."""

import random
import signal
import time

import pytest

from tests.e2e.unattended.mishaps import PROMPT, STEPS, claude_only, comes_back_once, mid_request
from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.quota import DAY, HOUR, SOON
from tests.rig.server import Response

JOB = Script(steps=STEPS)


def revived_once(client, guard, agents=("main",)):
    comes_back_once(client, agents)
    guard.wait_for_watchdog("ended its revived run")
    assert guard.watchdog_log.count("is being revived") == 1
    assert not client.traffic.refused
    stays_closed(guard)


def stays_closed(guard):
    guard.wait_for("dead")
    assert guard.run("watchdog", "run", "--dry-run") == "There is nothing to revive.\n"


def kill_mid_turn(client, *options):
    job = client.headless(JOB, *options)
    with mid_request(client):
        job.process.kill()
    job.wait()


def test_killed_mid_turn(client, guard):
    guard.start_watchdog()

    kill_mid_turn(client)

    killed_at = time.time()
    guard.wait_for_watchdog("lost its client")
    assert time.time() < killed_at + 10
    revived_once(client, guard)


def test_case_49_killed_while_held_it_waits_for_that_window_alone(client, guard):
    guard.start_watchdog()
    client.quota.five_hour.set(used=95, resets_in=SOON)
    client.quota.seven_day.set(used=45, resets_in=3 * DAY)
    job = client.headless(JOB)
    guard.wait_for("held")

    job.process.kill()

    reset_at = client.quota.five_hour.resets_at
    guard.wait_for_watchdog("is being revived")
    assert 0 < time.time() - reset_at < 5
    revived_once(client, guard)


def test_a_closed_terminal(client, guard):
    guard.start_watchdog()
    terminal = client.tui(JOB)

    with mid_request(client):
        terminal.close()

    revived_once(client, guard)


@claude_only
def test_a_terminal_closed_during_a_hold(client, guard):
    guard.start_watchdog()
    client.quota.five_hour.set(used=95, resets_in=SOON)
    terminal = client.tui(JOB)
    guard.wait_for("held")

    terminal.close()

    revived_once(client, guard)


@claude_only
def test_subagents_that_died_with_the_client_are_named(client, guard):
    guard.start_watchdog()
    job = client.headless(Script(steps=STEPS, via="background", fanout=2, rallies=1))

    with mid_request(client):
        job.process.kill()

    revived_once(client, guard, steps.subagents(2))


@claude_only
def test_killed_while_its_first_prompt_waits(client, guard):
    client.quota.five_hour.set(used=97, resets_in=SOON)
    assert client.headless(Script("earlier")).wait() == 0
    guard.start_watchdog()
    job = client.headless(JOB)
    guard.wait_for("held")

    job.process.kill()

    client.sandbox.wait_for(lambda: len(client.traffic.containing(str(JOB))), "the prompt to reach the model")


def test_a_stopped_job_goes_on_after_the_reset_and_the_cancel_window(client, guard):
    guard.configure(resume_max_wait_hours=0, handoff_wrap_up="false")
    guard.start_watchdog(cancel_window=3)
    client.quota.five_hour.set(used=95, resets_in=SOON)

    assert client.headless(JOB).wait() != 0

    reset_at = client.quota.five_hour.resets_at
    guard.wait_for_watchdog("is being revived")
    assert 3 < time.time() - reset_at < 3 + 5
    revived_once(client, guard)


def test_ctrl_c_is_not_revived(client, guard):
    job = client.headless(JOB)

    with mid_request(client):
        job.process.send_signal(signal.SIGINT)

    job.wait()
    stays_closed(guard)


@claude_only
@pytest.mark.parametrize("held", [False, True])
def test_a_turn_that_was_interrupted_is_not_revived(client, guard, held):
    client.quota.five_hour.set(used=95 * held, resets_in=HOUR)
    terminal = client.tui(JOB)
    if held:
        guard.wait_for("held")
        terminal.press("Escape")
    else:
        with mid_request(client):
            terminal.press("Escape")
    terminal.wait_for("Interrupted")

    terminal.close()

    stays_closed(guard)


@claude_only
def test_a_job_that_its_user_resumed_is_left_to_them(client, guard):
    kill_mid_turn(client)
    assert "--resume" in guard.run("watchdog", "run", "--dry-run")

    terminal = client.tui(None, "--resume", guard.wait_for("dead")["id"])
    guard.wait_for("idle")
    terminal.close()

    stays_closed(guard)


@claude_only
def test_revive_acts_with_no_more_than_the_permissions_and_turns_allowed(client, guard):
    client.sandbox.env["IS_SANDBOX"] = "1"  # or the client refuses bypass mode to root
    guard.configure(watchdog_max_turns=1)
    guard.start_watchdog("ask")
    kill_mid_turn(client, "--dangerously-skip-permissions", "--disallowedTools", "WebFetch")
    guard.wait_for_watchdog("`tideover revive")
    before = len(client.traffic.of("main"))
    assert "--permission-mode default --disallowedTools=WebFetch" in guard.run("revive", "--dry-run")

    run = guard.start("revive")

    assert run.wait() != 0
    [request] = client.traffic.of("main")[before:]
    assert '"name":"WebFetch"' not in request.body and '"name":"Bash"' in request.body
    assert guard.run("watchdog", "run", "--dry-run") == "There is nothing to revive.\n"


@claude_only
def test_a_revive_that_gets_no_answer_is_tried_again_and_spends_no_link(client, guard):
    guard.configure(resume_max_chain=1, watchdog_max_revives_per_hour=1)
    client.sandbox.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
    kill_mid_turn(client)
    client.service.canned["/v1/messages"] = Response(503, {})
    guard.start_watchdog()
    guard.wait_for_watchdog("got no answer")
    assert guard.wait_for_handoff().exists()

    client.service.canned.clear()

    client.sandbox.wait_for(lambda: client.traffic.finished("main"), "the job to finish")
    assert steps.done(client.sandbox) == steps.each_once(STEPS)


@claude_only
def test_case_50_watchdogs_that_are_killed_at_any_point_start_the_job_once(client, guard):
    kill_mid_turn(client)
    moments = random.Random(50)

    def kill_another_watchdog():
        watchdog, rival = guard.start_watchdog(cancel_window=1), guard.start("watchdog", "run", "--once")
        time.sleep(moments.uniform(0, 0.6))
        watchdog.process.kill()
        rival.wait()
        return client.traffic.finished("main")

    client.sandbox.wait_for(kill_another_watchdog, "the job to finish")

    guard.start_watchdog()
    revived_once(client, guard)


@claude_only
def test_a_revived_run_turns_away_a_second_client_until_cancel_ends_it(client, guard):
    kill_mid_turn(client)
    session = guard.wait_for("dead")["id"]
    client.service.latency = 600
    guard.start_watchdog()
    client.sandbox.wait_for(lambda: client.traffic.containing(PROMPT), "the revived run's request")
    requests = len(client.traffic.of_agents())

    assert client.headless("Go on.", "--resume", session).wait() != 0
    guard.run("cancel")

    stays_closed(guard)
    assert len(client.traffic.of_agents()) == requests


@pytest.mark.parametrize("host", ["codex"])
@pytest.mark.parametrize(
    ("skip_permissions", "sandbox_mode"), [(False, "workspace-write"), (True, "danger-full-access")]
)
def test_full_access_is_dropped_unless_it_is_allowed(client, guard, skip_permissions, sandbox_mode):
    guard.configure(resume_skip_permissions=skip_permissions, watchdog_max_turns=1)
    kill_mid_turn(client)
    before = len(client.traffic.of("main"))

    run = guard.start("revive")

    assert run.wait() != 0
    assert f"sandbox: {sandbox_mode}" in run.stderr
    assert len(client.traffic.of("main")) == before + 1


@claude_only
def test_ctrl_c_while_only_subagents_work_is_not_revived_unasked(client, guard):
    guard.start_watchdog()
    job = client.headless(Script(steps=9, via="background", fanout=2))

    with mid_request(client, after_steps=6):
        job.process.send_signal(signal.SIGINT)

    guard.wait_for_watchdog("may have been interrupted on purpose")
    stays_closed(guard)


@pytest.mark.parametrize("host", ["codex"])
def test_codex_keeps_its_model_its_profile_and_its_sandbox(client, guard):
    (client.home / "deep.config.toml").write_text('model_reasoning_effort = "xhigh"\nsandbox_mode = "workspace-write"')
    client.service.latency = 600
    job = client.headless(JOB, "--model", "gpt-5.5", "--profile", "deep", "--sandbox", "read-only")
    client.sandbox.wait_for(client.traffic.of_agents, "a request")
    job.process.kill()
    job.wait()
    client.service.latency = 0

    run = guard.start("revive")

    run.wait()
    assert all(line in run.stderr for line in ("model: gpt-5.5", "reasoning effort: xhigh", "sandbox: read-only"))
