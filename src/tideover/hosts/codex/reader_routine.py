"""Reads Codex's routine work in bulk. The types say what is routine: any other line fails to decode."""

from collections.abc import Callable
from typing import Literal, final

import msgspec
from msgspec import Raw, Struct

from tideover.handoff import events as ev
from tideover.hosts.codex.reader_tools import Tools, command_of


class _Command(Struct, tag="CommandExecution", gc=False):
    id: str
    command: list[str]
    status: Literal["completed", "failed"]
    exit_code: int
    process_id: str | int | None = None
    aggregated_output: str = ""


class _Patch(Struct, tag="FileChange", gc=False):
    id: str
    status: Literal["completed"]
    changes: dict[str, Raw]
    stderr: str = ""


class _Completed(Struct, tag="item_completed", gc=False):
    item: _Command | _Patch


class _Part(Struct, gc=False):
    text: str


@final
class _Message(Struct, tag="message", gc=False):
    role: Literal["assistant"]
    content: list[_Part]


class _Record(Struct, gc=False):
    type: Literal["event_msg", "response_item"]
    payload: _Completed | _Message


_decode = msgspec.json.Decoder(_Record).decode


def routine_in(
    lines: list[bytes], start: int, matters: Callable[[bytes], bool], tools: Tools
) -> tuple[ev.Routine, int]:
    routine = ev.Routine()
    for place in range(start, len(lines)):
        if matters(line := lines[place]) and not _take(line, routine, tools):
            return routine, place
    return routine, len(lines)


def _take(line: bytes, routine: ev.Routine, tools: Tools) -> bool:
    try:
        payload = _decode(line).payload
    except (ValueError, RecursionError):
        return False
    if type(payload) is _Message:
        known = len(routine.said)
        for part in payload.content:
            routine.say(part.text)
        return len(routine.said) > known
    item = payload.item
    if type(item) is _Command and tools.take_in(item.id, command := command_of(item.command), item.process_id):
        routine.run(command, "failed" if item.exit_code else "ok", item.aggregated_output)
    elif type(item) is _Patch and len(item.changes) == 1 and tools.take_in(item.id, None):
        routine.edit(*item.changes)
    else:
        return False
    return True
