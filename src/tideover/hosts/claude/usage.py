"""Readings and token counts, from each place where Claude Code gives them."""

import os
from collections.abc import Iterable
from typing import Any

from tideover.hosts import tail
from tideover.hosts.claude import turns
from tideover.hosts.wire import Progress, Response
from tideover.quota.cost import Tokens
from tideover.quota.readings import HOUR, WEEK, Reading

LENGTHS = {"five_hour": 5 * HOUR, "seven_day": WEEK}
USAGE_KINDS = {"session": "five_hour", "weekly_all": "seven_day", "weekly_scoped": "seven_day"}
WAITING_TOOLS = ("Agent", "Task", "TaskOutput")

Row = tuple[object, object, object]  # name, percent, reset


def from_module(limits: list[dict[str, Any]], now: float) -> tuple[Reading, ...]:
    return _readings(((row.get("kind"), row.get("percentUsed"), row.get("resetsAt")) for row in limits), now, "plugin")


def from_status_line(limits: dict[str, Any], now: float) -> tuple[Reading, ...]:
    return _readings(_windows(limits, "used_percentage"), now, "status line")


def from_probe(body: dict[str, Any], at: float) -> tuple[Reading, ...]:
    """The body's own keys come and go, and newer per-model limits appear only under `limits`."""
    rows = [row for row in _windows(body, "utilization") if row[0] in (*LENGTHS, "seven_day_opus", "seven_day_sonnet")]
    for limit in body.get("limits") or ():
        name = USAGE_KINDS.get(limit.get("kind"))
        if limit.get("kind") == "weekly_scoped":
            family = str(((limit.get("scope") or {}).get("model") or {}).get("display_name") or "").split()
            name = f"{name}_{family[0].lower()}" if family else None
        rows.append((name, limit.get("percent"), limit.get("resets_at")))
    return tuple({r.name: r._replace(polled=True) for r in _readings(rows, at, "probe")}.values())


def progress(transcript: str, offset: int) -> Progress:
    lines, offset = tail.new_lines(_located(transcript), offset)
    responses: dict[str, Response] = {}
    compacted, waits = False, set[str]()
    for record in tail.records(lines, b'"usage"', b'"compact_boundary"'):
        if record.get("subtype") == "compact_boundary":
            compacted = True
        elif response := _response(record):
            # Each content block has a row of its own, which repeats the usage so far.
            if earlier := responses.get(response.id):
                tokens = max(earlier.tokens, response.tokens, key=lambda tokens: tokens.units)
                response = response._replace(tokens=tokens, calls=earlier.calls + response.calls)
            responses[response.id], compacted = response, False
            waits.update(block["id"] for block in record["message"]["content"] if _waits(block))
    roles = (b'"type":"user"' in line for line in reversed(lines) if b'"parentUuid"' in line and b'"role":' in line)
    found = tuple(responses.values())
    delegating = _only_waits(found[-1], waits, lines) if found else None
    return Progress(
        offset, found, compacted=compacted, awaiting=next(roles, None), turn=turns.last(lines), delegating=delegating
    )


def _waits(block: dict[str, Any]) -> bool:
    return block["type"] == "tool_use" and block.get("name") in WAITING_TOOLS


def _only_waits(last: Response, waits: set[str], lines: list[bytes]) -> bool:
    """Whether some of its calls have no result yet, and all of those wait for subagents."""
    if not any(call in waits for call in last.calls):
        return False
    running = {call for call in last.calls if not any(f'"tool_use_id":"{call}"'.encode() in line for line in lines)}
    return bool(running) and running <= waits


def _windows(limits: dict[str, Any], percent: str) -> list[Row]:
    return [(name, row.get(percent), row.get("resets_at")) for name, row in limits.items() if isinstance(row, dict)]


def _readings(rows: Iterable[Row], at: float, source: str) -> tuple[Reading, ...]:
    readings = []
    for name, used, reset in rows:
        if isinstance(name, str) and isinstance(used, int | float):
            model = name.partition("seven_day_")[2]
            length = WEEK if model else LENGTHS.get(name, 0)
            readings.append(Reading(name, round(float(used), 2), tail.epoch(reset), length, at, source, model))
    return tuple(readings)


def _response(record: dict[str, Any]) -> Response | None:
    try:
        message = record["message"]
        if record["type"] != "assistant" or message["model"] == "<synthetic>":
            return None
        usage = message["usage"]
        kinds = ("input", "cache_creation_input", "cache_read_input", "output")
        tokens = Tokens(*(int(usage.get(f"{kind}_tokens") or 0) for kind in kinds))
        calls = tuple(block["id"] for block in message["content"] if block["type"] == "tool_use")
        long_lived = record.get("promptCacheRequested", "5m" if record.get("isSidechain") else "1h") == "1h"
        at = tail.epoch(record["timestamp"])
        return Response(str(message["id"]), str(message["model"]), tokens, at, HOUR if long_lived else 300, calls)
    except (AttributeError, KeyError, TypeError, ValueError):
        return None


def _located(transcript: str) -> str:
    """A workflow's agents write to a folder for its run, which no hook payload names."""
    folder, name = os.path.split(transcript)
    runs = os.path.join(folder, "workflows")
    if os.path.exists(transcript) or not os.path.isdir(runs):
        return transcript
    return next(filter(os.path.exists, (os.path.join(runs, run, name) for run in os.listdir(runs))), transcript)
