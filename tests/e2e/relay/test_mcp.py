"""The MCP server, through both clients."""

import json

import pytest

from tests.e2e import promises
from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.codex.model import CALLS
from tests.rig.quota import HOUR, SOON

in_both_clients = pytest.mark.parametrize("host", ["claude", "codex"])


@pytest.fixture
def guard(guard):
    guard.run("init", "claude", "codex", "--mcp")
    return guard


def start(clients, host, tool):
    """A job that calls the tool, and then takes two steps."""
    if host == "claude":
        name = f"mcp__plugin_tideover_tideover__{tool}"
        return clients[host].headless(Script(steps=2, tool=name), "--allowedTools", name)
    calls = [["exec", f"text(await tools.mcp__tideover__{tool}({{}}))"]]
    wait_for_the_server = ("--config", "mcp_servers.tideover.required=true")  # or the first request would lack it
    return clients[host].headless(f"{Script(steps=2)} {CALLS}{json.dumps(calls)}", *wait_for_the_server)


@in_both_clients
def test_check_budget(clients, guard, host):
    clients[host].quota.five_hour.set(used=40, resets_in=HOUR)

    assert start(clients, host, "check_budget").wait() == 0

    assert clients[host].traffic.containing("5-hour limit at 4")
    assert clients[host].traffic.containing("is left before the pause line")


@in_both_clients
def test_an_agent_parks_itself_until_the_reset(sandbox, clients, guard, host):
    client, window = clients[host], clients[host].quota.five_hour
    window.set(used=90, resets_in=SOON)

    job = start(clients, host, "wait_until_budget_refresh")

    guard.wait_for("held")
    assert not steps.done(sandbox)
    assert job.wait() == 0
    promises.finishes_every_step_once(client, 2)
    assert len(client.traffic.of_agents(before=window.resets[0].at)) == 1
    assert client.traffic.of_agents(after=window.resets[0].at)[0].at < window.resets[0].at + promises.WAKE_SECONDS


def test_a_lease_does_not_let_a_parked_agent_through(sandbox, clients, guard):
    clients["claude"].quota.five_hour.set(used=20, resets_in=HOUR)

    job = start(clients, "claude", "wait_until_budget_refresh")

    session = guard.wait_for("held")
    assert not steps.done(sandbox)
    guard.run("release", session["id"])
    assert job.wait() == 0


def test_uninstall_takes_the_server_out_again(clients, guard):
    assert "tideover" in clients["codex"].sandbox.run("codex", "mcp", "list")

    guard.run("uninstall", "codex")

    assert "tideover" not in (clients["codex"].home / "config.toml").read_text()
