"""Reads Antigravity's routine work in bulk. The types say what is routine: any other line fails to decode."""

import json
import re
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from tideover.handoff import events as ev
from tideover.handoff.text import ends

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

LOOKERS = frozenset(get_args(_Looker))
EDITORS = frozenset(get_args(_Editor))
SUCCESS = re.compile(rb'\{"step_index":\d+,"source":"MODEL","type":"GENERIC","status":"DONE"')

_EXIT_CODE = re.compile(r"(?:exited with code|exit code:?) (-?\d+)")


class _Arguments(Struct, rename="pascal", gc=False):
    command_line: str = ""
    target_file: str = ""
    path: str = ""


class _Call(Struct, gc=False):
    name: Literal["run_command", _Looker, _Editor]
    args: _Arguments


class _Response(Struct, gc=False):
    step_index: int
    type: Literal["PLANNER_RESPONSE"]
    content: str = ""
    tool_calls: tuple[_Call, ...] = ()


class _Output(Struct, gc=False):
    content: str = ""
    error: None = None


_response = msgspec.json.Decoder(_Response).decode
_output = msgspec.json.Decoder(_Output).decode


def routine_in(lines: list[bytes], start: int) -> tuple[ev.Routine, int]:
    said: list[str] = []
    commands: list[str] = []
    endings: list[tuple[ev.Outcome, str]] = []
    edited: list[str] = []
    before_last_edit = 0
    while step := _step(lines, start):
        response, outputs = step
        start += 1 + len(response.tool_calls)
        if text := response.content.strip():
            said.append(text)
        for output in outputs:
            endings.append(("failed" if exited_badly(output) else "ok", ends(output)))
        for call in response.tool_calls:
            if call.name == "run_command":
                commands.append(unquoted(call.args.command_line))
            elif call.name in EDITORS:
                edited.append(unquoted(call.args.target_file or call.args.path))
                before_last_edit = len(endings)
    printed = sum(len(output) for _, output in endings)
    return ev.Routine(said, commands, endings, printed, edited, before_last_edit), start


def exited_badly(output: str) -> bool:
    status = _EXIT_CODE.search(output, 0, 400)
    return status is not None and status[1] != "0"


def unquoted(argument: str) -> str:
    """The shorter of the two transcripts gives each argument as JSON text."""
    try:
        return str(json.loads(argument)) if argument.startswith('"') else argument
    except ValueError:
        return argument


def _step(lines: list[bytes], place: int) -> tuple[_Response, list[str]] | None:
    """The response at this place and the output of its commands, if all of its calls are routine and done."""
    outputs = []
    try:
        response = _response(lines[place])
        for call in response.tool_calls:
            place += 1
            if not SUCCESS.match(lines[place]):
                return None
            if call.name == "run_command":
                outputs.append(_output(lines[place]).content)
    except (ValueError, IndexError, RecursionError):
        return None
    return response, outputs
