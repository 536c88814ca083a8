"""Readings and token counts, from Copilot CLI's server and its transcript."""

import json
import os
import time
from binascii import crc32
from typing import Any

from tideover.hosts import tail
from tideover.hosts.wire import Progress, Response, Turn, Wall
from tideover.quota.cost import Tokens
from tideover.quota.readings import DAY, HOUR, WEEK, Reading

WINDOWS = {"session": ("session", 5 * HOUR), "weekly": ("weekly", WEEK), "premium_interactions": ("monthly", 30 * DAY)}
WALLS = {"user_global_rate_limited": "session", "user_weekly_rate_limited": "weekly", "quota_exceeded": "monthly"}
CACHE_LIFE = 300
WAITING_TOOLS = ("task", "read_agent")
TOLD_BY = ("session.usage_record", "assistant.message", "session.compaction_complete", "session.error", "abort")
OPENINGS = tuple(f'{{"type":"{kind}"'.encode() for kind in (*TOLD_BY, "user.message"))
AGENT_MARK = "#"
WRITE_DELAY = 1  # the client writes its transcript a moment late


def from_snapshots(snapshots: dict[str, Any], at: float) -> tuple[Reading, ...]:
    readings = []
    for key, (name, length) in WINDOWS.items():
        window = snapshots.get(key) or {}
        left, reset = window.get("remainingPercentage"), window.get("resetDateEpochMs")
        # A plan with no premium allowance shows one that is used up.
        is_absent = name == "monthly" and not window.get("entitlementRequests")
        if is_absent or window.get("isUnlimitedEntitlement"):
            continue
        if isinstance(left, int | float) and isinstance(reset, int | float):
            readings.append(Reading(name, round(100 - left, 2), reset / 1000, length, at, "probe", polled=True))
    return tuple(readings)


def wall(code: str) -> Wall | None:
    return Wall(window=WALLS[code]) if code in WALLS else None


def call_id(tool: str, arguments: object) -> str:
    """Hooks are not given a call's own id."""
    return f"{tool}-{crc32(json.dumps(arguments, sort_keys=True).encode()):x}"


def part_of(transcript: str, agent: str) -> str:
    """All of a session's agents write to one file. This names one agent's part of it, for `progress`."""
    return f"{transcript}{AGENT_MARK}{agent}" if agent else transcript


def root_session(sessions: str, parent: str, agent: str) -> str:
    """A subagent's hooks name only its parent, which may be a subagent too."""
    if os.path.isdir(os.path.join(sessions, parent)):
        return parent
    files = [os.path.join(sessions, name, "events.jsonl") for name in os.listdir(sessions)]
    for file in sorted(filter(os.path.exists, files), key=os.path.getmtime, reverse=True)[:20]:
        if any(f'"agentId":"{parent}"'.encode() in line for line in tail.new_lines(file, -1)[0]):
            return os.path.basename(os.path.dirname(file))
    return parent or agent


def has_own_provider(transcript: str, *, is_answered: bool) -> bool:
    """Hooks are not shown the variables that choose a provider, so only a response can tell."""
    deadline = time.time() + WRITE_DELAY
    while True:
        lines = tail.new_lines(transcript, -1)[0]
        last = next((line for line in reversed(lines) if line.startswith(OPENINGS[0])), None)
        if last or not is_answered or time.time() > deadline:
            return b'"isByok":true' in (last or b"")
        time.sleep(0.05)


def progress(transcript: str, offset: int) -> Progress:
    path, _, agent = (transcript, "", "") if transcript.endswith(".jsonl") else transcript.rpartition(AGENT_MARK)
    lines, offset = tail.new_lines(path, offset)
    responses: dict[str, Response] = {}
    compacted, window, delegating = False, 0, None
    turn: Turn | None = None
    for record in tail.records([line for line in lines if line.startswith(OPENINGS)], b""):
        if record.get("agentId", "") != agent or not isinstance(data := record.get("data"), dict):
            continue
        try:
            match record["type"]:
                case "session.usage_record":
                    response = _response(data["usage"], tail.epoch(record["timestamp"]))
                    responses[response.id], compacted = response, False
                    window = data["usage"].get("maxPromptTokens") or 0
                case "assistant.message":
                    requests = data.get("toolRequests") or ()
                    calls = tuple(call_id(call["name"], call.get("arguments")) for call in requests)
                    turn, delegating = "open" if requests else "finished", any(map(_waits, requests))
                    if data.get("apiCallId") in responses:
                        responses[data["apiCallId"]] = responses[data["apiCallId"]]._replace(calls=calls)
                case "session.compaction_complete":
                    compacted = bool(data.get("success"))
                case "session.error":
                    turn = wall(data.get("errorCode", "")) or "failed"
                case kind:
                    turn = "interrupted" if kind == "abort" else "open"
        except (AttributeError, KeyError, TypeError):
            continue
    spent = tuple(responses.values())
    return Progress(offset, spent, compacted=compacted, turn=turn, context_window=window, delegating=delegating)


def _waits(call: dict[str, Any]) -> bool:
    return call["name"] in WAITING_TOOLS and call["arguments"].get("mode") != "background"


def _response(usage: dict[str, Any], at: float) -> Response:
    read, written = usage.get("cacheReadTokens") or 0, usage.get("cacheWriteTokens") or 0
    tokens = Tokens(max(0, usage["inputTokens"] - read - written), written, read, usage["outputTokens"])
    return Response(usage.get("apiCallId") or str(at), usage["model"], tokens, at, CACHE_LIFE)
