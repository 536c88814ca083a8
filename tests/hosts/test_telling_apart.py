"""Which client has run a hook, and how that client was started."""

import io
import json
import os
import time
from datetime import datetime

import pytest

from tideover import hosts, processes
from tideover.hosts import invocation
from tideover.hosts.gemini import profile

CLAUDE = {"hook_event_name": "Stop", "session_id": "1", "cwd": "/", "transcript_path": "/t.jsonl"}
COPILOT = {"sessionId": "1", "cwd": "/"}


@pytest.mark.parametrize(
    ("host", "channel", "own", "added"),
    [
        ("claude", "Stop", CLAUDE, {"timestamp": "2026-01-02T03:04:05Z"}),
        ("claude", "Stop", CLAUDE, {"cursor_version": "3.27.22"}),
        ("copilot", "agentStop", COPILOT, {"hookEventName": "Stop"}),
    ],
    ids=["copilot_runs_claudes", "cursor_runs_claudes", "vs_code_runs_copilots"],
)
def test_a_hook_ignores_a_client_that_has_borrowed_it(host, channel, own, added):
    parse = hosts.wire_of(host).parse

    assert parse(channel, own, os.environ, time.time())
    assert not parse(channel, own | added, os.environ, time.time())


@pytest.mark.parametrize(
    ("argv", "attended"),
    [
        ("node --max-old-space-size=9 /bin/gemini -p hello", False),
        ("node /lib/@google/gemini-cli/bundle/index.js --prompt=hello", False),
        ("gemini --prompt-interactive=hello", True),
        ("gemini --acp -p hello", True),
        ("node /editor/server.js -p 8080 gemini", True),
    ],
)
def test_only_the_client_itself_can_be_headless(monkeypatch, argv, attended):
    monkeypatch.setattr(processes, "caller", lambda: 0)
    monkeypatch.setattr(processes, "command_line", lambda _: argv.split())

    assert invocation.of_caller("gemini", ("-p", "--prompt")).attended == attended


def test_gemini_leaves_the_conversation_in_a_request_unread():
    request = {"model": "gemini-2.5-pro", "messages": [{"content": "x" * 5_000_000}]}
    payload = {"cwd": '/a,"messages":[', "llm_request": request}
    stdin = io.BytesIO(json.dumps(payload, separators=(",", ":")).encode())

    abridged = json.loads(hosts.wire_of("gemini").abridge("BeforeModel", stdin))

    assert abridged == payload | {"llm_request": request | {"messages": []}}
    assert stdin.tell() < 100_000


def test_a_nested_copilot_subagent_finds_its_session(home):
    transcript = home / ".copilot/session-state/root/events.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text('{"type":"subagent.started","data":{},"agentId":"child"}\n')
    payload = {"sessionId": "grandchild", "agentId": "grandchild", "parentAgentId": "child", "cwd": "/"}

    event = hosts.wire_of("copilot").parse("agentStop", payload, os.environ, time.time())

    assert (event.kind, event.session, event.agent) == ("agent_end", "root", "grandchild")


@pytest.mark.parametrize(
    ("now", "end"),
    [
        ("2026-01-02T07:59:59Z", "2026-01-02T08:00:00Z"),
        ("2026-03-08T08:00:00Z", "2026-03-09T07:00:00Z"),
        ("2026-11-01T07:00:00Z", "2026-11-02T08:00:00Z"),
    ],
    ids=["winter", "23_hours", "25_hours"],
)
def test_geminis_day_ends_at_midnight_pacific(now, end):
    assert profile.pacific_midnight(datetime.fromisoformat(now).timestamp()) == datetime.fromisoformat(end).timestamp()
