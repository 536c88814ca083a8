"""A successor starts only when no agent of the first session is inside a tool."""

import json
import os

import pytest

from tideover.config.settings import Settings
from tideover.errors import UserError
from tideover.hosts import tail
from tideover.resume import relay


def calls(*tools):
    blocks = [{"type": "tool_use", "id": tool, "name": tool} for tool in tools]
    message = {"id": "last", "role": "assistant", "model": "m", "usage": {}, "content": blocks}
    return {"type": "assistant", "timestamp": 0, "message": message}


def user(block):
    return {"type": "user", "message": {"role": "user", "content": [block]}}


def result(tool):
    return user({"type": "tool_result", "tool_use_id": tool})


@pytest.fixture
def hand_over(scene, monkeypatch):
    """Returns the successor's status, which is 0 if it was started."""
    scene.living[os.getpid()] = "relay"
    monkeypatch.setattr(relay, "TICK", 30)
    monkeypatch.setattr(relay, "_run", lambda *_: 0)

    def hand_over(session, rows):
        with session.transcript.open("a") as file:
            file.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
        return relay.hand_over(scene.machine.paths, scene.record(session), "claude", Settings(), headless=True, env={})

    return hand_over


@pytest.mark.parametrize("rows", [[calls("Bash")], [calls("Agent", "Bash")], [calls("Agent"), result("Agent")]])
def test_a_session_whose_tool_never_ends_keeps_its_job(scene, hand_over, rows):
    session = scene.at_work()

    with pytest.raises(UserError, match="still inside a tool after 15 minutes"):
        hand_over(session, rows)

    assert not scene.record(session).successor
    assert not session.step().stop


@pytest.mark.parametrize(
    "rows",
    [
        [calls("Agent")],
        [calls("Bash", "Agent"), result("Bash")],
        [calls("Bash"), user({"type": "text", "text": "[Request interrupted by user for tool use]"})],
    ],
)
def test_an_agent_that_runs_nothing_itself_is_not_waited_for(scene, hand_over, rows):
    session, began = scene.at_work(), scene.clock.now
    assert hand_over(session, rows) == 0
    assert scene.clock.now - began < 1


def test_nor_is_one_whose_delegation_lies_far_back_in_its_transcript(scene, hand_over):
    session, began = scene.at_work(), scene.clock.now
    with session.transcript.open("a") as file:
        print(json.dumps(calls("Agent")), file=file)
    session.push(11)

    assert hand_over(session, [{"type": "progress", "data": "x" * tail.FIRST_LOOK}]) == 0
    assert scene.clock.now - began < 1


def test_an_agent_with_no_transcript_is_waited_for_but_does_not_keep_the_job(scene, hand_over):
    session, began = scene.at_work(), scene.clock.now
    session.transcript.write_text("")

    assert hand_over(session, []) == 0
    assert scene.clock.now - began == pytest.approx(relay.SETTLE_MINUTES * 60, abs=relay.TICK + 1)
