"""Reads Cursor's routine work in bulk. The types say what is routine: any other line fails to decode."""

from contextlib import suppress
from typing import Literal, final, get_args

import msgspec
from msgspec import Struct

from tideover.handoff import events as ev

_Shell = Literal["Shell"]
_Looker = Literal[
    "Read", "ReadFile", "ReadLints", "Grep", "rg", "Glob", "LS", "SemanticSearch", "WebSearch", "WebFetch", "Await"
]
_FileEditor = Literal["Write", "StrReplace", "Edit", "Delete"]

[SHELL] = get_args(_Shell)
LOOKERS = frozenset(get_args(_Looker))
EDITORS = frozenset({*get_args(_FileEditor), "EditNotebook", "ApplyPatch"})


class _Input(Struct, gc=False):
    command: str = ""
    path: str = ""
    patch: None = None


class _Call(Struct, tag="tool_use", gc=False):
    name: Literal[_Shell, _Looker, _FileEditor]
    input: _Input


@final
class _Text(Struct, tag="text", gc=False):
    text: str


class _Message(Struct, gc=False):
    content: list[_Call | _Text]


class _Step(Struct, gc=False):
    role: Literal["assistant"]
    message: _Message


_decode = msgspec.json.Decoder(_Step).decode


def routine_in(lines: list[bytes], start: int) -> tuple[ev.Routine, int]:
    """A step counts only once the next has decoded, since nothing else shows that its calls are over."""
    steps: list[_Step] = []
    with suppress(ValueError, RecursionError):  # the steps before the first other line stay
        steps += map(_decode, map(lines.__getitem__, range(start, len(lines))))
    del steps[-1:]
    routine = ev.Routine()
    said, commands, edited = routine.said, routine.commands, routine.edited  # its methods would be too slow here
    for step in steps:
        has_edit = False
        for block in step.message.content:
            if type(block) is _Text:
                if text := spoken(block.text):
                    said.append(text)
            elif block.name == SHELL:
                commands.append(block.input.command)
            elif block.name in EDITORS:
                edited.append(block.input.path)
                has_edit = True
        if has_edit:
            routine.before_last_edit = len(commands)
    routine.endings += [("unrecorded", "")] * len(commands)
    return routine, start + len(steps)


def spoken(text: str) -> str:
    """The client puts a mark in place of the model's thoughts."""
    return text.replace("[REDACTED]", "").strip()
