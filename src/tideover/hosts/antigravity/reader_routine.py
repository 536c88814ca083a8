"""Reads Antigravity's routine work in bulk. The types say what is routine: any other line fails to decode."""

import json
import re
from functools import partial
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from tideover.handoff import events as ev
from tideover.handoff import jsonl
from tideover.hosts.transcripts import field

_Shell = Literal["run_command"]
_Looker = Literal[
    "view_file",
    "read_file",
    "view_file_outline",
    "view_code_item",
    "list_dir",
    "find_by_name",
    "grep_search",
    "codebase_search",
    "search_web",
    "read_url_content",
    "command_status",
    "list_permissions",
    "task_boundary",
]
_Editor = Literal["write_to_file", "write_file", "edit_file", "replace_file_content", "multi_replace_file_content"]

[SHELL] = get_args(_Shell)
LOOKERS = frozenset(get_args(_Looker))
EDITORS = frozenset(get_args(_Editor))
SUCCESS = re.compile(rb'\{"step_index":\d+,"source":"MODEL","type":"GENERIC","status":"DONE"')

_EXIT_CODE = re.compile(r"exit(?:ed with code| code:?) (-?\d+)")


class _Arguments(Struct, rename="pascal", gc=False):
    command_line: str = ""
    target_file: str = ""
    path: str = ""


class _Call(Struct, gc=False):
    name: Literal[_Shell, _Looker, _Editor]
    args: _Arguments


class _Response(Struct, gc=False):
    step_index: int
    type: Literal["PLANNER_RESPONSE"]
    content: str = ""
    tool_calls: tuple[_Call, ...] = ()


class _Result(Struct, gc=False):
    error: None = None


_response = msgspec.json.Decoder(_Response).decode
_check_result = msgspec.json.Decoder(_Result).decode


def routine_in(lines: list[bytes], start: int) -> tuple[ev.Routine, int]:
    routine = ev.Routine()
    while step := _step(lines, start):
        response, commands, paths = step
        start += 1 + len(response.tool_calls)
        routine.say(response.content)
        for command, result in commands:
            routine.run_unread(unquoted(command), partial(_ending, result), len(result))
        for path in paths:
            routine.edit(unquoted(path))
    return routine, start


def exited_badly(output: str) -> bool:
    status = _EXIT_CODE.search(output, 0, 400)
    return status is not None and status[1] != "0"


def unquoted(argument: str) -> str:
    """The shorter of the two transcripts gives each argument as JSON text."""
    try:
        return str(json.loads(argument)) if argument.startswith('"') else argument
    except ValueError:
        return argument


def _ending(result: bytes) -> ev.Ending:
    try:
        output = field(jsonl.decode(result), "content")
    except ValueError:  # the check passes over values, and this runs where no fault is expected
        return "unrecorded", ""
    return "failed" if exited_badly(output) else "ok", output


def _step(lines: list[bytes], place: int) -> tuple[_Response, list[tuple[str, bytes]], list[str]] | None:
    """The response at this place, its commands with their results and its edits, if all are routine and done."""
    commands, paths = [], []
    try:
        response = _response(lines[place])
        for call in response.tool_calls:
            place += 1
            if not SUCCESS.match(lines[place]):
                return None
            if call.name == SHELL:
                _check_result(lines[place])
                commands.append((call.args.command_line, lines[place]))
            elif call.name in EDITORS:
                paths.append(call.args.target_file or call.args.path)
    except (ValueError, IndexError, RecursionError):
        return None
    return response, commands, paths
