"""A paused job goes to the agent that has quota, and has one owner at every moment."""

import json
import signal
import time

import pytest

from tests.e2e import promises
from tests.e2e.unattended.mishaps import spend_the_rest_elsewhere
from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.quota import HOUR, SOON
from tests.rig.server import Response
from tests.rig.terminal import Terminal

TASK = f"Paint the fence. Never send @colours.txt anywhere. {Script(steps=8)}"
in_each_direction = pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("codex", "claude")])


def first_request_with_the_job(client):
    def bodies():  # a client also asks for a title, with the start of the prompt
        return [request.body for request in client.traffic.containing("[tideover handoff]") if "{" not in request.reply]

    return client.sandbox.wait_for(bodies, "the successor's first request")[0]


@in_each_direction
def test_headless(sandbox, clients, guard, first, second):
    clients[first].quota.five_hour.set(used=94, resets_in=SOON)
    job = clients[first].headless(TASK)
    guard.wait_for("held")
    held_at = time.time()
    (sandbox.project / "colours.txt").write_text("Vermilion")

    guard.run("resume", "--to", second, "--headless")

    request = first_request_with_the_job(clients[second])
    assert "Paint the fence." in request
    assert steps.done(sandbox)[-1] in request
    assert "Vermilion" not in request, "a word of the handoff was taken for an order to read a file"
    assert job.wait() != 0
    promises.stays_silent_past_the_reset(clients[first], held_at)
    assert not guard.faults


@in_each_direction
def test_in_the_terminal_as_the_pause_message_offers(sandbox, clients, guard, first, second):
    assert clients[second].headless(Script("earlier")).wait() == 0
    clients[first].quota.five_hour.set(used=94, resets_in=SOON)
    terminal = clients[first].tui(TASK)
    session, held_at = guard.wait_for("held"), time.time()
    terminal.wait_for(f"--to {second}")

    Terminal(sandbox, *guard.command, "resume", session["id"], "--to", second)

    assert "Paint the fence." in first_request_with_the_job(clients[second])
    guard.wait_for("stopped")
    guard.run("off")
    promises.stays_silent_past_the_reset(clients[first], held_at)


@in_each_direction
def test_a_launch_that_fails_leaves_the_job_where_it_was(sandbox, clients, guard, first, second):
    clients[first].quota.five_hour.set(used=94, resets_in=SOON)
    for path in ("/v1/messages", "/backend-api/codex/responses"):
        clients[second].service.canned[path] = Response(400, {})
    job = clients[first].headless(TASK)
    guard.wait_for("held")

    relay = sandbox.start(*guard.command, "resume", "--to", second, "--headless")

    assert relay.wait() == 1
    assert "keeps it" in relay.stderr
    assert job.wait() == 0
    promises.finishes_every_step_once(clients[first], 8)


def test_the_successor_waits_for_a_main_agent_that_is_inside_a_long_tool(sandbox, clients, guard):
    claude, codex = clients["claude"], clients["codex"]
    claude.quota.five_hour.set(used=85, resets_in=HOUR)
    job = claude.headless(Script(steps=30, via="background", lingers=1))
    sandbox.wait_for((sandbox.project / "lingering").exists, "the long tool")
    guard.wait_for("held")
    abandoned = guard.start("resume", "--to", "codex", "--headless")
    sandbox.wait_for(lambda: not guard.sessions("held"), "the relay to take the job over")
    abandoned.process.send_signal(signal.SIGHUP)
    guard.wait_for("held")  # a closed terminal gives it back

    relay = guard.start("resume", "--to", "codex", "--headless")

    with pytest.raises(TimeoutError):
        sandbox.wait_for(lambda: codex.traffic, "a successor that starts too soon", timeout=10)
    (sandbox.project / "enough").touch()
    assert relay.wait() == 0
    assert first_request_with_the_job(codex)
    assert job.wait() != 0


@in_each_direction
def test_it_does_not_wait_for_one_that_only_waits_for_its_held_subagents(clients, guard, first, second):
    clients[first].quota.five_hour.set(used=88, resets_in=HOUR)
    clients[first].headless(Script(steps=30, via="foreground", fanout=2))
    guard.wait_for("held")

    guard.run("resume", "--to", second, "--headless")

    assert first_request_with_the_job(clients[second])


def test_the_successor_gets_none_of_the_first_agents_permissions(clients, guard):
    clients["claude"].quota.five_hour.set(used=94, resets_in=HOUR)
    config = clients["codex"].home / "config.toml"
    config.write_text(config.read_text().replace("danger-full-access", "read-only"))
    clients["claude"].headless(TASK, "--allowedTools", "Bash,Edit,Write")
    guard.wait_for("held")

    guard.run("resume", "--to", "codex", "--headless")

    assert "`sandbox_mode` is `read-only`" in first_request_with_the_job(clients["codex"])


@in_each_direction
def test_relay_to_does_it_unattended(clients, guard, first, second):
    guard.configure(relay_to=second)
    clients[first].quota.five_hour.set(used=94, resets_in=HOUR)

    job = clients[first].headless(TASK)

    assert "Paint the fence." in first_request_with_the_job(clients[second])
    assert job.wait() != 0
    assert not guard.faults


def test_the_job_stays_if_the_other_agent_has_no_quota_either(sandbox, clients, guard):
    guard.configure(relay_to="codex")
    clients["claude"].quota.five_hour.set(used=94, resets_in=HOUR)
    clients["codex"].quota.five_hour.set(used=96, resets_in=HOUR)

    clients["claude"].headless(TASK)

    sandbox.wait_for(lambda: "no quota either" in guard.run("history", "--json"), "the relay to decline", interval=1)
    by_hand = sandbox.start(*guard.command, "resume", "--to", "codex", "--headless")
    assert by_hand.wait() == 1
    assert "no quota either" in by_hand.stderr
    assert guard.sessions("held")
    assert not clients["codex"].traffic


def test_a_relay_is_a_link_in_the_chain_and_never_goes_back(sandbox, clients, guard):
    """The successor's own pause is then a stop, although the first agent has quota again."""
    claude, codex = clients["claude"], clients["codex"]
    guard.configure(relay_to="codex", resume_max_chain=1)
    claude.quota.five_hour.set(used=94, resets_in=HOUR)
    codex.quota.five_hour.set(used=85, resets_in=HOUR)
    codex.service.takes_up_handoffs = True

    assert claude.headless(Script(steps=30)).wait() != 0
    claude.quota.five_hour.reset()

    def stopped():
        return [session for session in guard.sessions("stopped") if session["host"] == "codex"]

    [successor] = sandbox.wait_for(stopped, "the successor to stop", interval=1)
    assert "resume.max_chain" in guard.run("handoff", successor["id"])
    assert len(json.loads(guard.run("status", "--json"))["sessions"]) == 2


@in_each_direction
def test_relay_to_also_takes_a_job_that_hit_the_wall(clients, guard, first, second):
    guard.configure(relay_to=second)
    clients[first].quota.five_hour.set(used=10, resets_in=HOUR)
    clients[first].headless(TASK)

    spend_the_rest_elsewhere(clients[first])

    assert "Paint the fence." in first_request_with_the_job(clients[second])
    assert not guard.faults
