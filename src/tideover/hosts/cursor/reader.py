"""Reads Cursor's transcripts, which hold tool calls but never their results."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from tideover.handoff import events as ev
from tideover.handoff import jsonl
from tideover.handoff.jsonl import Record
from tideover.hosts.cursor.reader_routine import EDITORS, LOOKERS, SHELL, routine_in, spoken
from tideover.hosts.transcripts import TASK_STATUSES, field, in_bulk, inside, patched_files, subject


def read(path: str) -> Iterator[ev.Event]:
    events = in_bulk(jsonl.batches(path), _Session())
    for first in itertools.islice(events, 1):
        yield from (ev.Place(Path(path).stem), first)
    yield from events


class _Session:
    routine = staticmethod(routine_in)

    def __init__(self) -> None:
        self._ids = map(str, itertools.count())
        self._calls: list[ev.Call] = []

    def events(self, line: bytes) -> Iterator[ev.Event]:
        record = jsonl.decode(line)
        if record.get("type") == "turn_ended":
            if record["status"] != "success":
                yield ev.Trouble(field(record, "error") or "The turn was interrupted.")
            return
        blocks = record["message"]["content"]
        if record["role"] == "user":
            self._calls.clear()
            text = "\n".join(block["text"] for block in blocks if block["type"] == "text").strip()
            if words := inside("user_query", text) or ("" if text.startswith("<") else text):
                yield ev.Prompt(words)
            return
        yield from self.go_on()
        for block in blocks:
            if block["type"] == "tool_use" and block["name"] not in LOOKERS:
                yield from self._call(block["name"], block.get("input") or {})
            elif block["type"] == "text" and (text := spoken(block["text"])):
                yield ev.Said(text)

    def go_on(self) -> Iterator[ev.Event]:
        """The agent's last calls are over. The repository will show whether an edit was made."""
        for call in self._calls:
            yield ev.Result(call.id, "ok" if isinstance(call, ev.Edit) else "unrecorded")
        self._calls.clear()

    def _call(self, name: str, given: Record | str) -> Iterator[ev.Event]:
        id = next(self._ids)
        arguments: Record = {"patch": given} if isinstance(given, str) else given
        if name == "TodoWrite":
            tasks = tuple(map(_task, arguments["todos"]))
            yield from tasks if arguments.get("merge") else [ev.Plan(tasks)]
            return
        if name == SHELL:
            self._calls.append(ev.Command(id, field(arguments, "command")))
        elif name in EDITORS:
            paths = patched_files(field(arguments, "patch")) or (field(arguments, "path", "target_notebook"),)
            self._calls.append(ev.Edit(id, paths))
        else:
            self._calls.append(ev.ToolCall(id, name, subject(arguments)))
        yield self._calls[-1]


def _task(todo: Record) -> ev.Task:
    return ev.Task(field(todo, "id", "content"), field(todo, "content"), TASK_STATUSES.get(field(todo, "status")))
