"""Readings and token counts, from a rollout and from the app server."""

from typing import Any

from tideover.hosts import tail
from tideover.hosts.codex import turns
from tideover.hosts.codex.turns import OPENING
from tideover.hosts.wire import Progress, Response
from tideover.quota.cost import Tokens
from tideover.quota.readings import DAY, HOUR, LONGEST_WINDOW, WEEK, Reading

MAIN_LIMIT = "codex"
NAMES = {5 * HOUR: "five_hour", DAY: "one_day", WEEK: "seven_day", 30 * DAY: "thirty_day"}
CACHE_LIFE = 600
HEAD = 8192  # the first record has its small members before the instructions
TELLING = (b'"token_count"', b'"token_usage_record"', b'"task_started"')


def from_app_server(limit: dict[str, Any], at: float) -> list[Reading]:
    rows = [(w.get("usedPercent"), w.get("windowDurationMins"), w.get("resetsAt")) for w in _windows(limit)]
    readings = _readings(rows, limit.get("limitId"), limit.get("limitName"), at, "probe")
    return [reading._replace(polled=True) for reading in readings]


def progress(transcript: str, offset: int) -> Progress:
    lines, end = tail.new_lines(transcript, offset)
    responses: dict[str, Response] = {}
    readings: dict[str, Reading] = {}
    compacted, context_window = False, 0
    for record in tail.records([line for line in lines if _opens_with(line, *TELLING)], *TELLING):
        try:
            payload, at = record["payload"], tail.epoch(record["timestamp"])
            info = payload.get("info") or payload
            context_window = int(info.get("model_context_window") or context_window)
            if response := _response(info, at):
                responses.setdefault(response.id, response)
                compacted = False
            elif info.get("last_token_usage"):  # after a compaction it has only an estimate, and the old reading
                compacted = True
                continue
            # A reading is written once the response's tools have finished, which may be long after it was taken.
            for reading in _from_rollout(payload.get("rate_limits") or {}, 0 if response else at):
                readings[reading.name] = reading
        except (AttributeError, KeyError, TypeError, ValueError):
            continue
    found = tuple(responses.values())
    if offset <= 0 and found and b'"forked_from_id":"' in head(transcript):
        # A fork starts with its parent's history under new timestamps. Only the size of the context is news.
        found, readings = (found[-1]._replace(at=0),), {}
    moves = (line for line in reversed(lines) if _opens_with(line, b'"response_item"'))
    delegating = next((b'"name":"wait_agent"' in line[: 2 * OPENING] for line in moves), None)
    return Progress(
        end,
        found,
        tuple(readings.values()),
        compacted,
        context_window=context_window,
        delegating=delegating,
        turn=turns.last(lines),
    )


def head(transcript: str) -> bytes:
    try:
        with open(transcript, "rb") as file:
            return file.readline(HEAD).replace(b'": "', b'":"')
    except OSError:
        return b""


def _opens_with(line: bytes, *types: bytes) -> bool:
    return any(line.find(kind, 0, OPENING) >= 0 for kind in types)


def _response(info: dict[str, Any], at: float) -> Response | None:
    """Newer clients tell of a response twice: when it arrives, and with its reading. The running total names it."""
    last = info.get("usage") or info.get("last_token_usage")
    total = info.get("thread_token_usage") or info.get("total_token_usage")
    if not last or not total or not last["input_tokens"]:
        return None
    cached = int(last.get("cached_input_tokens") or 0)
    # Whatever was not in the cache is from now on.
    tokens = Tokens(0, max(0, int(last["input_tokens"]) - cached), cached, int(last["output_tokens"]))
    return Response(str(total["total_tokens"]), str(info.get("model") or ""), tokens, at, CACHE_LIFE)


def _from_rollout(limit: dict[str, Any], at: float) -> list[Reading]:
    rows = [(w.get("used_percent"), w.get("window_minutes"), w.get("resets_at")) for w in _windows(limit)]
    return _readings(rows, limit.get("limit_id"), limit.get("limit_name"), at, "rollout")


def _windows(limit: dict[str, Any]) -> list[dict[str, Any]]:
    return [window for slot in ("primary", "secondary") if isinstance(window := limit.get(slot), dict)]


def _readings(rows: list[tuple[Any, Any, Any]], limit: Any, title: Any, at: float, source: str) -> list[Reading]:
    """A window is known by its limit and its length. Its slot says nothing: some plans have the week first."""
    model = "" if limit in (None, "", MAIN_LIMIT) else str(title or limit).lower()
    readings = []
    for used, minutes, reset in rows:
        if isinstance(used, int | float) and isinstance(minutes, int | float) and 0 < minutes < LONGEST_WINDOW / 60:
            length = next((known for known in NAMES if abs(known - minutes * 60) < known / 20), minutes * 60)
            name = NAMES.get(int(length), f"{minutes:g}_minute") + (f"_{limit}" if model else "")
            readings.append(Reading(name, float(used), tail.epoch(reset), length, at, source, model))
    return readings
