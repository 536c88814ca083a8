"""Reads Copilot CLI's routine work in bulk. The types say what is routine: any other line fails to decode."""

import re
from collections.abc import Container
from contextlib import suppress
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from tideover.handoff import events as ev

_Shell = Literal["bash", "powershell"]
_FileEditor = Literal["edit", "create"]

SHELLS = get_args(_Shell)
EDITORS = (*get_args(_FileEditor), "apply_patch")

_EXIT_CODE = re.compile(r"exit code (-?\d+)>\s*$")


class _Text(Struct, gc=False):
    content: str


class _Arguments(Struct, gc=False):
    command: str = ""
    path: str = ""
    mode: Literal["sync", None] = None
    input: None = None
    patch: None = None


class _Call(Struct, rename="camel", gc=False):
    tool_call_id: str
    tool_name: Literal[_Shell, _FileEditor]
    arguments: _Arguments


class _Result(Struct, rename="camel", gc=False):
    tool_call_id: str
    success: bool
    result: _Text


class _Record(Struct, rename="camel", kw_only=True, gc=False):
    agent_id: None = None


class _Message(_Record, tag="assistant.message"):
    data: _Text


class _Start(_Record, tag="tool.execution_start"):
    data: _Call


class _End(_Record, tag="tool.execution_complete"):
    data: _Result


_decode = msgspec.json.Decoder(_Message | _Start | _End).decode


def routine_in(lines: list[bytes], start: int, awaited: Container[str]) -> tuple[ev.Routine, int]:
    routine = ev.Routine()
    with suppress(ValueError, IndexError, RecursionError):
        while True:
            record = _decode(lines[start])
            if type(record) is _Message:
                routine.say(record.data.content)
                start += 1
                continue
            end = _decode(lines[start + 1])
            is_pair = type(record) is _Start and type(end) is _End and record.data.tool_call_id not in awaited
            if not (is_pair and _take(record.data, end.data, routine)):
                break
            start += 2
    return routine, start


def ending_of(output: str) -> ev.Outcome | None:
    """None if the command's output has no exit code."""
    status = _EXIT_CODE.search(output, max(0, output.rfind("\n<shellId")))
    return status and ("ok" if status[1] == "0" else "failed")


def _take(call: _Call, end: _Result, routine: ev.Routine) -> bool:
    if end.tool_call_id != call.tool_call_id or not end.success:
        return False
    if call.tool_name in EDITORS:
        routine.edit(call.arguments.path)
    elif outcome := ending_of(end.result.content):
        routine.run(call.arguments.command, outcome, end.result.content)
    else:
        return False
    return True
