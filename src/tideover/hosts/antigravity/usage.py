"""Readings and token counts, from each place where Antigravity gives them."""

import os
import re
from typing import Any

from tideover.hosts import tail
from tideover.hosts.wire import Progress, Response, Turn, Wall
from tideover.quota.cost import Tokens
from tideover.quota.readings import DAY, HOUR, WEEK, Reading

LENGTHS = {"5h": 5 * HOUR, "daily": DAY, "weekly": WEEK}
OTHER_VENDORS = "third-party"
CACHE_LIFE = 300


def with_family(model: str) -> str:
    """A window counts the models whose name has its family in it, and one family is every model but Google's."""
    return model if not model or "gemini" in model.lower() else f"{model} ({OTHER_VENDORS})"


def from_buckets(buckets: dict[str, Any], at: float, source: str) -> tuple[Reading, ...]:
    """A bucket's id is its family, perhaps one model of that, and its period: `3p-5h`, `gemini-argon-wtu-weekly`."""
    readings = []
    for name, bucket in buckets.items():
        left, (family, *rest) = bucket.get("remaining_fraction"), name.split("-")
        if isinstance(left, int | float) and rest:
            model = rest[0] if len(rest) > 1 else OTHER_VENDORS if family == "3p" else family
            used, resets_at = round(100 * (1 - left), 2), tail.epoch(bucket.get("reset_time"))
            readings.append(Reading(name, used, resets_at, LENGTHS.get(rest[-1], 0), at, source, model))
    return tuple(readings)


def fullest(transcript: str) -> str:
    """`transcript.jsonl` has long fields cut short, and a twin beside it that has not."""
    full = os.path.join(os.path.dirname(transcript), "transcript_full.jsonl")
    return full if transcript and os.path.exists(full) else transcript


def progress(transcript: str, offset: int) -> Progress:
    lines, offset = tail.new_lines(transcript, offset)
    responses, compacted = [], False
    for step in tail.records(lines, b'"input_tokens"', b'"CHECKPOINT"'):
        if step.get("type") == "CHECKPOINT":
            compacted = True
        elif isinstance(step.get("input_tokens"), int):
            tokens = Tokens(step["input_tokens"], 0, step.get("cache_read_tokens") or 0, step.get("output_tokens") or 0)
            id, at = str(step.get("step_index")), tail.epoch(step.get("created_at"))
            responses.append(Response(id, "", tokens, at, CACHE_LIFE))  # only the hooks always name the model
            compacted = False
    last = _last_word(lines)
    is_finished = last.get("type") == "PLANNER_RESPONSE" and not last.get("tool_calls")
    turn: Turn | None = "finished" if is_finished else "open" if last else None
    return Progress(offset, tuple(responses), compacted=compacted, turn=turn)


def unanswered_prompt(transcript: str) -> str | None:
    last = _last_word(tail.new_lines(transcript, -1)[0])
    return request_in(str(last.get("content"))) if last.get("type") == "USER_INPUT" else None


def request_in(content: str) -> str:
    found = re.search(r"(?s)<USER_REQUEST>(.*)</USER_REQUEST>", content)
    return (found[1] if found else content).strip()


def wall(error: str, at: float) -> Wall | None:
    if not re.search(r"(?i)QUOTA_EXHAUSTED|quota reached|exhausted your", error):
        return None
    from tideover.hosts import limit_messages

    delay = re.search(r"(?i)resets? (?:in|after) ([\ddhms ]+)", error)
    return limit_messages.wall(f"limit reached, resets in {delay[1]}", at) if delay else Wall()


def _last_word(lines: list[bytes]) -> dict[str, Any]:
    return next(tail.records(lines[::-1], b'"USER_INPUT"', b'"PLANNER_RESPONSE"'), {})
