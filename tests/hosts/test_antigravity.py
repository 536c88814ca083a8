"""Antigravity's client cannot be run here. These are its documented payloads, sent to the installed commands."""

import json
import os
import subprocess
import sys
import time

import pytest

from tests.handoff import writers
from tideover import hosts
from tideover.hosts.imitation import iso
from tideover.quota.readings import DAY, HOUR
from tideover.store.database import transaction

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the status line and the made-up client need sh")

GEMINI, CLAUDE = "gemini-3.6-flash-medium", "claude-sonnet-4-6"


class Conversation:
    def __init__(self, place, settings, home, id="conversation-1"):
        self.place, self.id, self._settings = place, id, settings
        self.hooks = json.loads((home / ".gemini/config/hooks.json").read_text())["tideover"]
        self.transcript = writers.Antigravity(place.root / f"{id}.jsonl")
        self.transcript.user("Paint the fence.")

    def payload(self, model=GEMINI, **fields):
        place = {"workspacePaths": [str(self.place.project)], "transcriptPath": str(self.transcript.path)}
        return {"conversationId": self.id, "modelName": model, **place, **fields}

    def fire(self, event, **fields):
        return json.loads(
            self.place.call_hook(["sh", "-c", self.hooks[event][0]["command"]], self.payload(**fields), {})
        )

    def status_line(self, **buckets):
        quota = {name.replace("_", "-").replace("other", "3p"): bucket for name, bucket in buckets.items()}
        context = {"context_window_size": 100_000, "total_input_tokens": time.time()}
        payload = {
            "conversation_id": self.id,
            "cwd": str(self.place.project),
            "context_window": context,
            "quota": quota,
        }
        command = json.loads(self._settings.read_text())["statusLine"]["command"]
        return self.place.call_hook(["sh", "-c", command], payload, {})


@pytest.fixture
def conversation(install, place, home):
    return Conversation(place, install("antigravity"), home)


def bucket(left, resets_in):
    return {"remaining_fraction": left, "reset_time": iso(time.time() + resets_in)}


def made_up_client(place, monkeypatch, body):
    program = place.root / "bin/agy"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable}\nimport subprocess, sys\n{body}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    return program


def handoff_with(place, text):
    while not (found := [page for path in place.handoffs() if text in (page := path.read_text())]):
        time.sleep(0.05)
    return found[0]


@pytest.mark.parametrize(("full", "held", "free"), [("gemini_5h", GEMINI, CLAUDE), ("other_5h", CLAUDE, GEMINI)])
def test_only_the_active_models_bucket_holds_it(conversation, full, held, free):
    buckets = {"gemini_5h": bucket(0.9, HOUR), "other_5h": bucket(0.9, HOUR), "other_weekly": {"reset_time": iso()}}
    conversation.transcript.say("On it.")
    assert "99%" in conversation.status_line(**buckets | {full: bucket(0.01, HOUR)})

    assert conversation.fire("PreInvocation", model=free, invocationNum=1) == {}

    resets_at = time.time() + 4
    conversation.status_line(**{full: bucket(0.01, 4)})
    [step] = conversation.fire("PreInvocation", model=held, invocationNum=2)["injectSteps"]
    assert time.time() >= resets_at
    assert step["userMessage"].startswith("[tideover] You were paused")


def test_a_typed_prompt_gets_its_reply_above_the_line(conversation):
    conversation.status_line(gemini_5h=bucket(0.02, HOUR))

    assert conversation.fire("PreInvocation", invocationNum=0) == {}


def test_a_full_context_saves_a_handoff_and_asks_once_for_notes(conversation, place):
    conversation.status_line()
    conversation.transcript.step("MODEL", "PLANNER_RESPONSE", input_tokens=3000, cache_read_tokens=90_000, content="Ok")

    answer = conversation.fire("Stop", terminationReason="NO_TOOL_CALL", fullyIdle=True)

    assert answer["decision"] == "continue"
    assert answer["reason"].startswith("[tideover wrap-up]")
    assert "93% full" in handoff_with(place, "Paint the fence.")
    assert conversation.fire("Stop", terminationReason="NO_TOOL_CALL", fullyIdle=True) == {}


def test_the_wall_leaves_a_handoff_that_continue_picks_up(conversation, place, install, home):
    conversation.fire("PreInvocation", invocationNum=0)

    assert conversation.fire("Stop", terminationReason="ERROR", error="429 QUOTA_EXHAUSTED. Resets in 2h30m5s.") == {}

    assert "(in 2h 31m)" in handoff_with(place, "Paint the fence.")
    successor = Conversation(place, install("antigravity"), home, "conversation-2")
    successor.transcript.user("continue")
    assert "Paint the fence." in successor.fire("PreInvocation", invocationNum=0)["injectSteps"][0]["userMessage"]


def test_a_stop_signals_a_headless_client(conversation, place, monkeypatch):
    conversation.status_line(gemini_weekly=bucket(0.01, 3 * DAY))
    hook, payload = conversation.hooks["PreInvocation"][0]["command"], json.dumps(conversation.payload(invocationNum=3))
    program = made_up_client(place, monkeypatch, f"subprocess.run({hook!r}, shell=True, input={payload.encode()!r})")
    env = {"PATH": os.environ["PATH"], "HOME": str(place.root), "TIDEOVER_SANDBOX": "1"}

    assert subprocess.run([program, "-p", "Paint the fence."], env=env, timeout=60).returncode != 0

    assert "Gemini weekly limit" in handoff_with(place, "Paint the fence.")
    with transaction(place.paths) as store:
        assert store.session(conversation.id).state == "stopped"


@pytest.mark.parametrize(("version", "used"), [("1.5.4", [("3p-weekly", 75)]), ("1.0.1", None)])
def test_usage_is_asked_only_of_a_client_that_answers_without_the_model(place, monkeypatch, version, used):
    buckets = [{"id": "3p-weekly", **bucket(0.25, DAY)}, {"id": "gemini-5h"}]
    answer = json.dumps({"command": {"data": {"groups": [{"buckets": buckets}]}}, "num_turns": 0})
    made_up_client(place, monkeypatch, f"print({answer!r} if '/usage' in sys.argv else {version!r})")

    usage = hosts.client_of("antigravity").probe(os.environ)

    assert (usage and [(reading.name, reading.used) for reading in usage.readings]) == used


@pytest.mark.parametrize(("theirs", "stacked"), [({}, True), ({"statusLine": {"command": "echo mine"}}, None)])
def test_the_status_line_keeps_what_the_user_saw(install, home, theirs, stacked):
    settings = home / ".gemini/antigravity-cli/settings.json"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps(theirs))

    install("antigravity")

    line = json.loads(settings.read_text())["statusLine"]
    assert line.get("stack_with_default") is stacked
    assert line["command"].endswith("'echo mine'" if theirs else "statusline.sh")
