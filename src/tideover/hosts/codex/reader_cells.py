"""The tool calls that are spelt out in a code-mode cell, which is JavaScript. It is read, and never run."""

import json
import re
from collections.abc import Iterator

from tideover.handoff import events as ev
from tideover.hosts.transcripts import patched_files

_STRING = r"""(?:"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`)"""
_TOKEN = re.compile(rf"{_STRING}|//[^\n]*|\btools\.(exec_command|apply_patch|update_plan)\s*\(", re.DOTALL)
_MEMBER = re.compile(rf"""["']?\b(\w+)["']?\s*:\s*({_STRING})|{_STRING}|([()])""", re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_STATUSES: dict[str, ev.TaskStatus] = {"pending": "pending", "in_progress": "in progress", "completed": "done"}


def calls(cell: str, source: str) -> Iterator[ev.Command | ev.Edit | ev.Plan]:
    for token in _TOKEN.finditer(source):
        id = f"{cell}:{token.start()}"
        if token[1] == "exec_command":
            if command := dict(_members(source, token.end())).get("cmd"):
                yield ev.Command(id, command)
        elif token[1] == "update_plan":
            members = list(_members(source, token.end()))
            steps, statuses = ([value for key, value in members if key == wanted] for wanted in ("step", "status"))
            if steps:
                yield plan(list(zip(steps, statuses, strict=False)))
        elif not token[1] and token[0][1:].lstrip().startswith("*** Begin Patch"):  # often put in a variable first
            yield ev.Edit(id, patched_files(_value(token[0])))


def plan(steps: list[tuple[str, str]]) -> ev.Plan:
    return ev.Plan(tuple(ev.Task(step, step, _STATUSES.get(status)) for step, status in steps))


def _members(source: str, start: int) -> Iterator[tuple[str, str]]:
    """Each `key: "text"` up to the bracket that closes the call."""
    depth = 1
    for found in _MEMBER.finditer(source, start):
        depth += {"(": 1, ")": -1}.get(found[3], 0)
        if not depth:
            return
        if found[1]:
            yield found[1], _value(found[2])


def _value(literal: str) -> str:
    return _ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"') if _is_json(found[1]) else found[1], literal[1:-1])


def _is_json(escape: str) -> bool:
    return len(escape) == 5 or escape in "nrt"
