"""What tideover promises of every host, as assertions. A `client` is anything with a sandbox, a quota and traffic."""

import contextlib
import time

from tests.rig import steps
from tests.rig.sandbox import PATIENCE

# Requests that were admitted just before a session showed as held may still be on their way.
IN_FLIGHT_SECONDS = 3
WAKE_SECONDS = 5
RELEASE_SECONDS = 2


def finishes_every_step_once(client, count, agents=("main",), timeout=PATIENCE):
    traffic = client.traffic
    client.sandbox.wait_for(lambda: traffic.refused or all(map(traffic.finished, agents)), "the job to finish", timeout)
    assert not traffic.refused
    assert steps.done(client.sandbox) == steps.each_once(count, agents)


def filled_without_crossing(window, at_least=96):
    assert window.resets, "the job never waited for the reset"
    assert at_least <= round(window.resets[0].used) <= 99  # as the meter shows it


def holds_until_the_reset(client, guard, count, agents=("main",), timeout=PATIENCE):
    guard.wait_for("held")
    held_at = time.time()
    finishes_every_step_once(client, count, agents, timeout)

    filled_without_crossing(client.quota.five_hour)
    reset_at = client.quota.five_hour.resets[0].at
    assert not client.traffic.of_agents(after=held_at + IN_FLIGHT_SECONDS, before=reset_at)
    assert client.traffic.of_agents(after=reset_at)[0].at < reset_at + WAKE_SECONDS


def sleep_until_the_reset(window):
    """A probe may have met the reset already, and `resets_at` is then the next one."""
    time.sleep(0 if window.resets else max(0, window.resets_at - time.time()))


def stays_silent_past_the_reset(client, since):
    sleep_until_the_reset(client.quota.five_hour)
    time.sleep(WAKE_SECONDS)
    assert not client.traffic.of_agents(after=since)


@contextlib.contextmanager
def goes_on_at_once(client):
    began = time.time()
    yield
    deadline = time.time() + RELEASE_SECONDS
    requests = client.sandbox.wait_for(lambda: client.traffic.of_agents(after=began), "the agent to go on")
    assert requests[0].at < deadline


def stops_and_says_why(job, limit):
    assert job.wait() != 0
    assert "stopped" in job.stdout + job.stderr
    assert limit in job.stdout + job.stderr
