"""Another machine spends the quota, so a request is refused in spite of the guard."""

import json

import pytest

from tests.e2e.unattended.mishaps import PROMPT, STEPS, claude_only, comes_back_once, spend_the_rest_elsewhere
from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.quota import HOUR, SOON

JOB = Script(steps=STEPS)


@pytest.fixture(autouse=True)
def reset_is_near(client):
    client.quota.five_hour.set(used=10, resets_in=SOON)


@pytest.fixture
def no_auto_continue(client, host):
    if host == "claude":
        file = client.config / "settings.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"autoContinueAtUsageLimit": False}))


def test_a_headless_job_is_revived_after_the_reset(client, guard):
    guard.start_watchdog()
    job = client.headless(JOB)

    spend_the_rest_elsewhere(client)

    assert job.wait() != 0
    assert guard.wait_for("stopped")["resets_at"] == client.quota.five_hour.resets_at
    assert "5-hour limit" in guard.wait_for_handoff().read_text()
    comes_back_once(client)
    assert len(client.traffic.refused) == 1


@pytest.mark.usefixtures("no_auto_continue")
def test_case_19_an_open_session_is_woken_in_place(client, guard):
    guard.start_watchdog()
    terminal = client.tui(JOB)

    spend_the_rest_elsewhere(client)

    comes_back_once(client)
    terminal.wait_for("main finished")
    assert "revived" not in guard.watchdog_log


@claude_only
@pytest.mark.usefixtures("no_auto_continue")
def test_case_20_subagents_that_hit_it_are_named_and_go_on(client, guard):
    client.tui(Script(steps=STEPS, via="background", fanout=2, rallies=1))

    spend_the_rest_elsewhere(client)

    subagents = steps.subagents(2)
    client.sandbox.wait_for(lambda: all(map(client.traffic.finished, subagents)), "the subagents to finish")
    assert steps.done(client.sandbox) == steps.each_once(STEPS, subagents)
    transcripts = client.config.glob("projects/*/*/subagents/agent-*.jsonl")
    refused = [file.stem.removeprefix("agent-") for file in transcripts if "usage_limit_reached" in file.read_text()]
    assert refused and all(name in guard.wait_for_handoff().read_text() for name in refused)


@claude_only
@pytest.mark.usefixtures("no_auto_continue")
def test_case_21_cancel_calls_off_the_waking(sandbox, client, guard):
    client.quota.five_hour.set(used=10, resets_in=HOUR)
    terminal = client.tui(JOB)
    spend_the_rest_elsewhere(client)
    terminal.wait_for("tideover cancel")

    guard.run("cancel")

    sandbox.wait_for(lambda: "tideover cancel" not in terminal.screen.rpartition("other choices")[2], "no waking")
    terminal.submit("/rate-limit-options")
    terminal.wait_for("What do you want to do?")


@claude_only
@pytest.mark.slow
def test_case_21_the_clients_own_auto_continue_is_left_to_it(client, guard):
    guard.start_watchdog()
    client.tui(JOB)

    spend_the_rest_elsewhere(client)

    client.sandbox.wait_for(lambda: client.traffic.finished("main"), "the client's own delay to pass", timeout=240)
    comes_back_once(client, prompt="Your claude.ai usage limit has reset")
    assert not client.traffic.containing(PROMPT)


@pytest.mark.parametrize("host", ["codex"])
def test_a_job_that_outlives_its_terminal_on_the_daemon_has_one_resumer(sandbox, client, guard):
    guard.start_watchdog()
    client.service.latency = 1
    terminal = client.tui_on_the_daemon(JOB)
    sandbox.wait_for(lambda: steps.done(sandbox), "a step")

    terminal.close()
    spend_the_rest_elsewhere(client, after_steps=3)

    comes_back_once(client)
