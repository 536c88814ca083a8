"""Token counts, cancels and refusals, from Gemini CLI's transcript."""

import os
import re
from collections.abc import Iterator
from typing import Any

from tideover.hosts import tail
from tideover.hosts.gemini.profile import pacific_midnight
from tideover.hosts.wire import Env, Progress, Response, Turn, Wall
from tideover.quota.cost import Tokens

CACHE_LIFE = 300
CANCELS = ("Request cancelled.", "User cancelled the request.")
TYPE_WITHIN = 140  # a record's type follows its id and its time
REWIND = b'{"$rewindTo"'
ERROR_REPORT = "gemini-client-error-Turn.run"


def context_window(model: str) -> int:
    return 256_000 if model.startswith("gemma") else 1_048_576


def progress(transcript: str, offset: int) -> Progress:
    lines, offset = tail.new_lines(transcript, offset)
    responses = {response.id: response for response in _responses(lines) if response.is_sound()}
    return Progress(offset, tuple(responses.values()), turn=_last_word(lines), emptied=_is_emptied(lines))


def is_past(transcript: str, threshold: float) -> bool:
    """Whether the last request filled this much of the context window."""
    last = next(filter(Response.is_sound, _responses(tail.new_lines(transcript, -1)[0][::-1])), None)
    return last is not None and last.tokens.context >= threshold * context_window(last.model)


def is_cancel(record: dict[str, Any]) -> bool:
    return record.get("type") == "info" and record.get("content") in CANCELS


def wall(error: str, at: float) -> Wall | None:
    """A limit for the minute is worded otherwise, and passes."""
    if re.search(r"(?i)resets? after", error):
        from tideover.hosts import limit_messages

        return limit_messages.wall("limit reached, resets in" + error.lower().partition(" after")[2], at)
    return Wall(pacific_midnight(at), "daily") if re.search(r"(?i)exhausted your|daily quota", error) else None


def reported_error(transcript: str, env: Env) -> str:
    """A headless run tells neither a hook nor its transcript of the error that ends it. It only leaves a report."""
    folder = env.get("TMPDIR") or env.get("TEMP") or "/tmp"
    try:
        since = os.stat(transcript).st_mtime
        for entry in os.scandir(folder):
            if entry.name.startswith(ERROR_REPORT) and since - 2 <= entry.stat().st_mtime:
                with open(entry, encoding="utf-8", errors="replace") as report:
                    return report.read(2000).partition('"message":')[2].partition('"stack":')[0]
    except OSError:
        pass
    return ""


def _is_emptied(lines: list[bytes]) -> bool:
    """A request that fails is rewound, with its prompt. The context that the client opens with is no conversation."""
    if not (lines and lines[0].startswith(b'{"sessionId"')):
        return False
    words = [line for line in lines if _kind(line) in (b"user", b"gemini") or line.startswith(REWIND)]
    words = [line for line in words if b'"text":"<session_context>' not in line[: 2 * TYPE_WITHIN]]
    return len(words) == 2 and words[1].startswith(REWIND)


def _kind(line: bytes) -> bytes:
    return line[:TYPE_WITHIN].partition(b'"type":"')[2].partition(b'"')[0] if line.startswith(b'{"id"') else b""


def _responses(lines: list[bytes]) -> Iterator[Response]:
    # A response is written again with each change to its tool calls, whose results make up most of the file.
    heads = (line.partition(b',"toolCalls":[') for line in lines if _kind(line) == b"gemini")
    for head, cut, _ in heads:
        for record in tail.records([head + b"}" if cut else head], b'"tokens":{'):
            try:
                counts = record["tokens"]
                output = counts["output"] + counts["thoughts"]
                tokens = Tokens(counts["input"] - counts["cached"], 0, counts["cached"], output)
                yield Response(record["id"], record["model"], tokens, tail.epoch(record["timestamp"]), CACHE_LIFE)
            except (KeyError, TypeError):
                continue


def _last_word(lines: list[bytes]) -> Turn | None:
    for line in reversed(lines):
        if (kind := _kind(line)) in (b"user", b"gemini"):
            return "open" if kind == b"user" or b',"toolCalls":[' in line else "finished"
        for record in tail.records([line] if kind else [], b'"info"', b'"error"'):
            if is_cancel(record):
                return "interrupted"
            if kind == b"error":
                return wall(str(record.get("content")), tail.epoch(record.get("timestamp"))) or "failed"
    return None
