"""Cursor's client cannot be run here. These are its documented payloads, sent to the installed commands."""

import json
import sys
import time

import pytest

from tests.handoff import writers

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are run with sh")


@pytest.fixture
def fire(install, place):
    hooks = json.loads(install("cursor").read_text())
    assert hooks["version"] == 1
    transcript = writers.Cursor(place.root / "chat.jsonl")
    transcript.user("Paint the fence.")
    common = {
        "conversation_id": "chat",
        "cursor_version": "3.27.22",
        "workspace_roots": [str(place.project)],
        "transcript_path": str(transcript.path),
    }

    def fire(event, **fields):
        command = hooks["hooks"][event][0]["command"]
        return json.loads(place.call_hook(["sh", "-c", command], {**common, "hook_event_name": event, **fields}, {}))

    assert fire("beforeSubmitPrompt", prompt="Paint the fence.") == {"continue": True}
    return fire


def test_a_compaction_saves_a_handoff(fire, place):
    assert fire("preCompact", trigger="auto", context_usage_percent=91) == {}

    [handoff] = place.handoffs()
    assert "Paint the fence." in handoff.read_text()
    assert "cursor-agent --resume chat" in handoff.read_text()


def test_only_a_failed_turn_saves_a_handoff(fire, place):
    assert fire("stop", status="completed") == fire("stop", status="aborted") == {}
    assert fire("stop", status="error", conversation_id="failed") == {}

    while not place.handoffs():
        time.sleep(0.05)

    assert [handoff.stem for handoff in place.handoffs()] == ["cursor-failed"]
    assert "ended in an error" in place.handoffs()[0].read_text()


def test_with_transcripts_switched_off_the_handoff_says_what_is_missing(fire, place):
    fire("preCompact", conversation_id="other", transcript_path=None)

    assert "transcript could not be read" in place.handoffs()[0].read_text()
