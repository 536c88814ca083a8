"""How a rollout's last turn ended, and in what sandbox it ran."""

from typing import Any

from tideover.hosts import tail
from tideover.hosts.wire import Turn, Wall

OPENING = 200  # a record names its type within this many bytes
MARKS = (b'"task_started"', b'"task_complete"', b'"turn_aborted"')


def last(lines: list[bytes]) -> Turn | None:
    marks = [line for line in reversed(lines) if any(line.find(mark, 0, OPENING) >= 0 for mark in MARKS)]
    record = next(tail.records(marks, *MARKS), {})
    match record.get("payload"):
        case {"type": "task_started"}:
            return "open"
        case {"type": "turn_aborted"}:
            return "interrupted"
        case {"type": "task_complete", "error": dict(error)}:
            return _refusal(error, tail.epoch(record.get("timestamp"))) or "failed"
        case {"type": "task_complete"}:
            return "finished"
    return None


def wall(message: object, at: float) -> Wall | None:
    from tideover.hosts import limit_messages

    return limit_messages.wall(str(message), at)


def sandbox(transcript: str) -> str:
    """Empty if the rollout does not say."""
    try:
        with open(transcript, "rb") as file:
            contexts = [line for line in file if line.find(b'"turn_context"', 0, OPENING) >= 0]
    except OSError:
        return ""
    match next(tail.records(contexts[::-1], b'"sandbox_policy"'), None):
        case {"payload": {"sandbox_policy": {"type": str(mode)}}}:
            return mode
    return ""


def _refusal(error: dict[str, Any], at: float) -> Wall | None:
    told = wall(error.get("message"), at)
    if not error.get("codex_error_info"):
        return told
    return (told or Wall()) if error["codex_error_info"] == "usage_limit_exceeded" else None
