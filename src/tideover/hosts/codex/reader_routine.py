"""Reads Codex's routine work in bulk. The types say what is routine: any other line fails to decode."""

from collections.abc import Callable
from typing import Literal

import msgspec
from msgspec import Raw, Struct

from tideover.handoff import events as ev
from tideover.handoff.text import ends
from tideover.hosts.codex.reader_tools import Tools, command_of


class _Command(Struct, tag="CommandExecution", gc=False):
    id: str
    command: list[str]
    status: Literal["completed", "failed"]
    exit_code: int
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
    said: list[str] = []
    commands: list[str] = []
    endings: list[tuple[ev.Outcome, str]] = []
    edited: list[str] = []
    before_last_edit = printed = 0
    for end in range(start, len(lines)):
        if not matters(lines[end]):
            continue
        try:
            payload = _decode(lines[end]).payload
        except (ValueError, RecursionError):
            break
        if isinstance(payload, _Message):
            if not (texts := [text for part in payload.content if (text := part.text.strip())]):
                break
            said += texts
        elif isinstance(item := payload.item, _Command):
            if not tools.take_in(item.id, command := command_of(item.command)):
                break
            commands.append(command)
            endings.append(("failed" if item.exit_code else "ok", ends(item.aggregated_output)))
            printed += len(item.aggregated_output)
        elif len(item.changes) == 1 and tools.take_in(item.id, None):
            edited += item.changes
            before_last_edit = len(commands)
        else:
            break
    else:
        end = len(lines)
    return ev.Routine(said, commands, endings, printed, edited, before_last_edit), end
