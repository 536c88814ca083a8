"""Reads Antigravity's transcripts. Calls have no ids: each result is a later step, in the order of the calls."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from tideover.handoff import events as ev
from tideover.handoff import jsonl
from tideover.handoff.jsonl import Record
from tideover.hosts import tail
from tideover.hosts.antigravity.reader_routine import (
    EDITORS,
    LOOKERS,
    SHELL,
    SUCCESS,
    exited_badly,
    routine_in,
    unquoted,
)
from tideover.hosts.antigravity.usage import request_in
from tideover.hosts.transcripts import field, in_bulk, messages_in, subject

_TASK = re.compile(r"background task with task id: (\S+)")
_TASK_END = re.compile(r'Task id "([^"]+)" finished')


def read(path: str) -> Iterator[ev.Event]:
    folders = Path(path).absolute().parts
    session = _Session(folders[-4] if folders[-3:-2] == (".system_generated",) else "")
    yield from in_bulk(jsonl.batches(path), session)


class _Session:
    def __init__(self, id: str) -> None:
        self._id: str | None = id
        self._due: deque[ev.Call | None] = deque()  # None stands for a call that only looks

    def events(self, line: bytes) -> Iterator[ev.Event]:
        # Most of the file is the output of calls that look or edit, which is of no use.
        if self._due and not isinstance(self._due[0], ev.Command) and SUCCESS.match(line):
            if call := self._due.popleft():
                yield ev.Result(call.id, "ok")
            return
        step = jsonl.decode(line)
        kind, content = step["type"], field(step, "content")
        if self._id is not None:
            yield ev.Place(self._id, time=tail.epoch(step.get("created_at")))
            self._id = None
        if kind == "PLANNER_RESPONSE":
            yield from self._response(step, content.strip())
        elif kind == "USER_INPUT":
            request = request_in(content)
            if request.startswith(ev.GUARD_PREFIX):
                yield from map(ev.Injected, messages_in(request))
            elif step.get("source", "USER_EXPLICIT") == "USER_EXPLICIT":
                yield ev.Prompt(request)
        elif kind == "CHECKPOINT":
            yield ev.Summary(content)
        elif kind == "ERROR_MESSAGE":
            yield ev.Trouble(field(step, "error", "content"))
        elif kind == "SYSTEM_MESSAGE":
            yield from (ev.Worker(task, "finished") for task in _TASK_END.findall(content))
        elif step.get("source", "MODEL") == "MODEL" and self._due and (call := self._due.popleft()):
            yield from _result(call, step, content)

    def routine(self, lines: list[bytes], start: int) -> tuple[ev.Routine, int]:
        """None before a step has told when the session began."""
        return routine_in(lines, start) if self._id is None else (ev.Routine(), start)

    def go_on(self) -> Iterable[ev.Event]:
        """The results that have not come by now never will."""
        self._due.clear()
        return ()

    def _response(self, step: Record, text: str) -> Iterator[ev.Event]:
        yield from self.go_on()
        if text:
            yield ev.Said(text)
        for number, request in enumerate(step.get("tool_calls") or ()):
            call = None if request["name"] in LOOKERS else _call(f"{step['step_index']}.{number}", request)
            self._due.append(call)
            if call:
                yield call


def _call(id: str, request: Record) -> ev.Call:
    name, arguments = request["name"], request.get("args") or {}
    if name == SHELL:
        return ev.Command(id, unquoted(field(arguments, "CommandLine")))
    if name in EDITORS:
        return ev.Edit(id, (unquoted(field(arguments, "TargetFile", "Path")),))
    return ev.ToolCall(id, name, unquoted(field(arguments, "toolSummary", "Prompt")) or subject(arguments))


def _result(call: ev.Call, step: Record, output: str) -> Iterator[ev.Event]:
    if step.get("status") == "RUNNING" and (task := _TASK.search(output)):
        yield ev.Result(call.id, "in background")
        title = call.text if isinstance(call, ev.Command) else ""
        yield ev.Worker(task[1], "running", "command", title, to_continue="Start it again if it is gone.", call=call.id)
    elif step.get("status") == "ERROR" or (isinstance(call, ev.Command) and exited_badly(output)):
        yield ev.Result(call.id, "failed", field(step, "error") or output)
    elif step.get("status", "DONE") == "DONE":
        yield ev.Result(call.id, "ok", output if isinstance(call, ev.Command) else "")
    else:
        yield ev.Result(call.id, "interrupted")
