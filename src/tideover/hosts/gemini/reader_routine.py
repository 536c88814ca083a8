"""Reads Gemini CLI's routine work in bulk. The types say what is routine: any other line fails to decode."""

from collections.abc import Callable, Container
from functools import partial
from typing import Literal

import msgspec
from msgspec import Struct

from tideover.handoff import events as ev
from tideover.hosts.gemini.reader_tools import EDITORS, HOOK_END, LOOKERS, SHELL, ending


class _Arguments(Struct, gc=False):
    command: str = ""
    file_path: str = ""
    is_background: bool = False


class _Output(Struct, gc=False):
    output: str
    error: None = None


class _Reply(Struct, gc=False):
    response: _Output


class _Part(Struct, rename="camel", gc=False):
    function_response: _Reply


class _Call(Struct, rename="camel", gc=False):
    id: str
    name: str
    args: _Arguments
    status: Literal["success"]
    result: tuple[_Part]
    agent_id: None = None


class _Response(Struct, rename="camel", gc=False):
    id: str
    type: Literal["gemini"]
    content: str
    tool_calls: tuple[_Call, ...] = ()


_decode = msgspec.json.Decoder(_Response).decode
_ROUTINE_TOOLS = LOOKERS | {SHELL, *EDITORS}


def routine_in(
    lines: list[bytes], start: int, known: Container[str], is_news: Callable[[str, bool], bool]
) -> tuple[ev.Routine, int]:
    routine = ev.Routine()
    for place in range(start, len(lines)):
        try:
            response = _decode(lines[place])
        except (ValueError, RecursionError):
            return routine, place
        for call in response.tool_calls:
            if call.name not in _ROUTINE_TOOLS or call.id in known or call.args.is_background:
                return routine, place
            if call.result[0].function_response.response.output.endswith(HOOK_END):
                return routine, place

        if response.content.strip() and is_news(response.id, True):
            routine.say(response.content)
        for call in response.tool_calls:
            if call.name in LOOKERS or not is_news(call.id, True):
                continue
            if call.name == SHELL:
                output = call.result[0].function_response.response.output
                routine.run_unread(call.args.command, partial(ending, output), output.__sizeof__())
            else:
                routine.edit(call.args.file_path)
    return routine, len(lines)
