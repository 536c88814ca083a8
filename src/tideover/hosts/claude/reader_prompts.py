"""Tells a person's words from everything else that Claude Code writes in the user's role."""

import re
from collections.abc import Iterator
from typing import Any

from tideover.handoff import events as ev
from tideover.handoff.jsonl import Record

WORKER_STATES: dict[str, ev.WorkerState] = {
    "running": "running",
    "completed": "finished",
    "failed": "failed",
    "killed": "stopped",
    "stopped": "stopped",
}

# These steer the client, and ask nothing of the agent.
_CLIENT_COMMANDS = re.compile(
    r"/(?:add-dir|agents|clear|compact|config|context|cost|doctor|effort|exit|export|fast|help|hooks|ide|login|logout"
    r"|mcp|memory|model|permissions|plugin|rename|resume|rewind|status|tasks|theme|tideover\S*|usage)(?:\s|$)"
)
_WRAPPED = re.compile(
    r"<(system-reminder|ide_\w+|local-command-\w+|bash-\w+|[\w-]+-hook|teammate-message|task-notification)\b[^>]*>"
    r".*?(?:</\1>|\Z)",
    re.DOTALL,
)
_NOTIFICATION = re.compile(r"<task-notification>.*?(?:</task-notification>|\Z)", re.DOTALL)
_EXIT_CODE = re.compile(r"exit code (-?\d{1,10})\)?$")
_HOOK_FEEDBACK = re.compile(r"(?:<system-reminder>\s*)?[\w:]+ hook (?:feedback|additional context|blocking error)\b")
_CLIENT_NOTES = ("Caveat: The messages below", "Base directory for this skill:", "This session is being continued")
_SUMMARY = re.compile(r"Summary:\s(.*?)(?:\nIf you need specific details from before compaction|\Z)", re.DOTALL)


def blocks(content: Any) -> list[Record]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join([block["text"] for block in content if block["type"] == "text"])


def from_message(record: Record, text: str) -> Iterator[ev.Event]:
    if record.get("isCompactSummary"):
        summary = _SUMMARY.search(text)
        yield ev.Summary(summary[1] if summary else text)
    else:
        yield from from_text(text, _by_person(record))


def from_attachment(attachment: Record) -> Iterator[ev.Event]:
    match attachment:
        case {"type": "queued_command", "prompt": prompt}:
            typed = attachment.get("commandMode", "prompt") == "prompt" and _by_person(attachment)
            yield from from_text(text_of(prompt), typed)
        case {"type": "hook_additional_context", "content": list(texts)}:
            yield from (ev.Injected(str(text)) for text in texts)
        case {"type": "hook_additional_context" | "hook_success", "content": str(text)}:
            yield ev.Injected(text)
        case {"type": "hook_blocking_error", "blockingError": {"blockingError": str(text)}}:
            yield _feedback(text)


def from_text(text: str, by_person: bool) -> Iterator[ev.Event]:
    text = text.strip()
    if text.startswith(ev.GUARD_PREFIX):
        yield ev.Injected(text)
    elif _HOOK_FEEDBACK.match(text):
        yield _feedback(text)
    elif text.startswith("[Request interrupted by user"):
        yield ev.Trouble("the user interrupted it")
    else:
        yield from filter(None, map(_news_of_worker, _NOTIFICATION.findall(text)))
        if by_person and (words := _words(text)):
            yield ev.Prompt(words)


def _by_person(record: Record) -> bool:
    origin = record.get("origin") or {}
    return (
        not record.get("isMeta") and record.get("promptSource") != "system" and origin.get("kind", "human") == "human"
    )


def _words(text: str) -> str:
    text = _WRAPPED.sub("", text).strip()
    if text.startswith("<command-"):
        text = f"{tag('command-name', text)} {tag('command-args', text)}".strip()
    return "" if _CLIENT_COMMANDS.match(text) or text.startswith(_CLIENT_NOTES) else text


def _feedback(text: str) -> ev.Injected:
    """The client puts the hook's name before what the hook said."""
    return ev.Injected(text[max(text.find(ev.GUARD_PREFIX), 0) :])


def _news_of_worker(notification: str) -> ev.Worker | None:
    state = WORKER_STATES.get(tag("status", notification))
    if state is None:
        return None
    summary = tag("summary", notification)
    result = tag("result", notification) or (summary if state == "failed" else "")
    status = _EXIT_CODE.search(summary)
    code = status[1] if status else ""
    return ev.Worker(tag("task-id", notification), state, title=summary, result=result, exit_code=code)


def tag(name: str, text: str) -> str:
    inner = text.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()
    return inner.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
