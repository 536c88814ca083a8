"""Bringing a job to the moment at which something befalls it, and what must be true once it has come back."""

import contextlib
import time

import pytest

from tests.rig import steps
from tideover.config.settings import Settings

STEPS = 5
PROMPT = Settings().resume_continue_prompt
FLUSH_SECONDS = 1  # a client writes its transcript a moment after the fact

claude_only = pytest.mark.parametrize("host", ["claude"])


@contextlib.contextmanager
def mid_request(client, after_steps=2):
    """Inside, the agent has done some steps and waits for an answer that does not come."""
    service, sandbox = client.service, client.sandbox
    sandbox.wait_for(lambda: len(steps.done(sandbox)) >= after_steps, "some steps", interval=0.01)
    usual, service.latency, since = service.latency, 600, time.time()
    sandbox.wait_for(lambda: client.traffic.of_agents(after=since - 0.01), "a request")
    time.sleep(FLUSH_SECONDS)
    service.latency = usual
    yield


def spend_the_rest_elsewhere(client, after_steps=2):
    client.sandbox.wait_for(lambda: len(steps.done(client.sandbox)) >= after_steps, "some steps", interval=0.01)
    with client.quota.lock:
        client.quota.five_hour.used = 100
    client.sandbox.wait_for(lambda: client.traffic.refused, "the wall")


def comes_back_once(client, agents=("main",), prompt=PROMPT):
    client.sandbox.wait_for(lambda: all(map(client.traffic.finished, agents)), "the job to finish")
    assert steps.done(client.sandbox) == steps.each_once(STEPS, agents)
    assert client.traffic.of("main")[-1].body.count(prompt) == 1
