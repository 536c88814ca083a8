"""Reads Claude Code's routine work in bulk. The types say what is routine: any other line fails to decode."""

from collections.abc import Container, Iterator
from typing import Literal

import msgspec
from msgspec import Struct

from tideover.handoff import events as ev
from tideover.hosts.claude.reader_tools import SHELLS, Editor, Shell

NO_MODEL = "<synthetic>"  # marks the words that the client puts in the agent's mouth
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
    routine, end = ev.Routine(), start
    calls: dict[str, _Call] = {}  # those made side by side, which count only once all have their results
    outputs: dict[str, str] = {}
    for after, block in enumerate(_blocks(lines, start, place, is_subagent), start + 1):
        if type(block) is _Call and not (outputs or block.id in calls or block.id in awaited):
            calls[block.id] = block
        elif type(block) is _Result and block.tool_use_id in calls and not block.is_error:
            outputs.setdefault(block.tool_use_id, block.content)
        elif type(block) is _Text and not calls:
            routine.say(block.text)
        else:
            break
        if len(outputs) == len(calls):
            end = after
            _take(calls, outputs, routine)
        elif len(calls) > MOST_AT_ONCE:
            break
    return routine, end


def _take(calls: dict[str, _Call], outputs: dict[str, str], routine: ev.Routine) -> None:
    """Commands count from when they begin, and edits from when they end."""
    for id, call in calls.items():
        if call.name in SHELLS:
            routine.run(call.input.command, "ok", outputs[id])
    for id in outputs:
        if (call := calls[id]).name not in SHELLS:
            routine.edit(call.input.file_path or call.input.notebook_path)
    calls.clear()
    outputs.clear()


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
            (record.type or message.role) != ("user" if type(block) is _Result else "assistant")
            or record.is_sidechain is not is_subagent
            or record.is_api_error_message
            or message.model == NO_MODEL
            or (record.session_id, record.cwd, record.git_branch) not in places
        ):
            return
        yield block
