"""What the readers of several hosts do alike."""

import json
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Protocol

from tideover.handoff import events as ev
from tideover.handoff.jsonl import Record

TASK_STATUSES: dict[str, ev.TaskStatus] = {
    "pending": "pending",
    "blocked": "pending",
    "in_progress": "in progress",
    "completed": "done",
    "done": "done",
    "cancelled": "dropped",
}

_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.MULTILINE)


class BulkSession(Protocol):
    """Reads routine work a stretch at a time, as an event for each step would take most of a handoff's time."""

    def events(self, line: bytes) -> Iterable[ev.Event]: ...

    def routine(self, lines: list[bytes], start: int) -> tuple[ev.Routine, int]:
        """The routine work from `start` on, and where it ends. Any line in doubt ends it, and is left to `events`."""

    def go_on(self) -> Iterable[ev.Event]:
        """What follows for the earlier calls from the agent's taking another step."""


def in_bulk(batches: Iterable[list[bytes]], session: BulkSession) -> Iterator[ev.Event]:
    """Gives the same handoff as `tolerantly` with `session.events`."""
    for lines in batches:
        start = 0
        while start < len(lines):
            yield from tolerantly([lines[start]], session.events)
            routine, end = session.routine(lines, start + 1)
            if end > start + 1:
                yield from session.go_on()
            if routine.events:
                yield routine
            start = end


def tolerantly(lines: Iterable[bytes], events_of: Callable[[bytes], Iterable[ev.Event]]) -> Iterator[ev.Event]:
    """Clients change their formats, so a line that makes no sense is counted and passed over."""
    for line in lines:
        try:
            yield from events_of(line)
        except (ValueError, LookupError, TypeError, AttributeError):
            if line.strip():
                yield ev.Unreadable()


def credited(events: Iterable[ev.Event], subagent: str) -> Generator[ev.Event, None, str]:
    """What a subagent did, from the events of its own transcript. Returns its last words."""
    last_words = ""
    try:
        for event in events:
            if isinstance(event, ev.Call):
                yield event._replace(by=event.by or subagent)
            elif isinstance(event, ev.Routine):
                last_words = event.credit(subagent) or last_words
                yield event
            elif isinstance(event, ev.Result | ev.Worker):
                yield event
            elif isinstance(event, ev.Said):
                last_words = event.text
    except OSError:
        yield ev.Unreadable()
    return last_words


def messages_in(context: str) -> list[str]:
    """What a hook gave to the model at once. The request for a wrap-up may follow other news."""
    return re.split(rf"\n\n(?={re.escape(ev.WRAP_UP_MARKER)})", context)


def field(fields: Record, *names: str) -> str:
    """The first of these fields that is set. The model writes them, so they may be of any type."""
    for name in names:
        if value := fields.get(name):
            return str(value)
    return ""


def subject(arguments: Record) -> str:
    return field(arguments, "description") or json.dumps(arguments, ensure_ascii=False)


def patched_files(patch: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_PATCHED.findall(patch)))


def inside(tag: str, text: str) -> str | None:
    """What a client has wrapped in a tag. The last closing tag counts, as the words may quote one."""
    _, opened, rest = text.partition(f"<{tag}>")
    return (rest.rpartition(f"</{tag}>")[0] or rest).strip() if opened else None
