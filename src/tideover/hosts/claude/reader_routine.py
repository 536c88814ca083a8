"""Reads Claude Code's routine work in bulk. The types say what is routine: any other line fails to decode."""

from collections.abc import Container, Iterator
from typing import Literal

import msgspec
from msgspec import Struct

from tideover.handoff import events as ev
from tideover.handoff.text import ends
from tideover.hosts.claude.reader_tools import SHELLS, Editor, Shell

MOST_AT_ONCE = 16  # calls side by side. It also bounds the search for a result that never comes


class _Input(Struct, gc=False):
    command: str = ""
    file_path: str = ""
    notebook_path: str = ""


class _Call(Struct, tag="tool_use", gc=False):
    id: str
    name: Literal[Shell, Editor]
    input: _Input


class _Result(Struct, tag="tool_result", gc=False):
    tool_use_id: str
    content: str
    is_error: bool = False


class _Text(Struct, tag="text", gc=False):
    text: str


class _Message(Struct, gc=False):
    role: Literal["assistant", "user"]
    content: tuple[_Call | _Result | _Text]
    model: str = ""


class _Details(Struct, rename="camel", gc=False):
    background_task_id: None = None


class _Record(Struct, rename="camel", gc=False):
    message: _Message
    type: Literal["assistant", "user", None] = None  # skimming may cut it off, as it may the place
    is_sidechain: bool = False
    is_api_error_message: bool = False
    tool_use_result: _Details | None = None
    session_id: str | None = None
    cwd: str | None = None
    git_branch: str | None = None


_decode = msgspec.json.Decoder(_Record).decode


def routine_in(
    lines: list[bytes], start: int, place: tuple[object, ...], is_subagent: bool | None, awaited: Container[str]
) -> tuple[ev.Routine, int]:
    """For a session that is in this place, and awaits the results of these calls."""
    said: list[str] = []
    commands: list[str] = []
    endings: list[tuple[ev.Outcome, str]] = []
    edited: list[str] = []
    before_last_edit = printed = 0
    calls: dict[str, int | str] = {}  # those with no result yet: a command's number, or an edit's path
    settled = (start, 0, 0, 0, 0)  # as things last stood with no such call

    for end, block in enumerate(_blocks(lines, start, place, is_subagent), start + 1):
        if isinstance(block, _Result):
            if block.is_error or (call := calls.pop(block.tool_use_id, None)) is None:
                break
            if isinstance(call, int):
                endings[call] = "ok", ends(block.content)
                printed += len(block.content)
            else:
                edited.append(call)
                before_last_edit = len(commands)
        elif isinstance(block, _Text):
            if text := block.text.strip():
                said.append(text)
        elif len(calls) == MOST_AT_ONCE or block.id in calls or block.id in awaited:
            break
        elif block.name in SHELLS:
            calls[block.id] = len(commands)
            commands.append(block.input.command)
            endings.append(("ok", ""))
        else:
            calls[block.id] = block.input.file_path or block.input.notebook_path
        if not calls:
            settled = (end, len(said), len(commands), len(edited), before_last_edit)

    end, texts, runs, edits, before_last_edit = settled
    return ev.Routine(said[:texts], commands[:runs], endings[:runs], printed, edited[:edits], before_last_edit), end


def _blocks(
    lines: list[bytes], start: int, place: tuple[object, ...], is_subagent: bool | None
) -> Iterator[_Call | _Result | _Text]:
    """The content of each record, for as long as it is this agent's own and in the same place."""
    places = (place, (None, None, None))
    for number in range(start, len(lines)):
        try:
            record = _decode(lines[number])
        except (ValueError, RecursionError):
            return
        message = record.message
        [block] = message.content
        if (
            (record.type or message.role) != ("user" if isinstance(block, _Result) else "assistant")
            or record.is_sidechain is not is_subagent
            or record.is_api_error_message
            or message.model == "<synthetic>"
            or (record.session_id, record.cwd, record.git_branch) not in places
        ):
            return
        yield block
