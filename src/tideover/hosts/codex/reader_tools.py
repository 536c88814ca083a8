"""Turns Codex's tool calls and their results into events.

A model calls a tool directly, or from a cell. Newer clients record each command and patch as an item once it has
ended. The rest of what a cell did is known only from its source.
"""

import json
import os
import re
import shlex
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from tideover.handoff import events as ev
from tideover.handoff import jsonl
from tideover.handoff.jsonl import Record
from tideover.hosts.codex import reader_cells as cells
from tideover.hosts.transcripts import patched_files

SHELLS = ("exec_command", "shell", "shell_command", "local_shell")
LOOKERS = frozenset(
    {"view_image", "read_file", "list_dir", "grep_files", "tool_search", "wait_agent", "list_agents", "sleep"}
    | {"curr_time", "get_goal", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"}
)
MOST_OPEN = 200

_STATUS = re.compile(r'^(?:Process exited with code|Exit code:) (-?\d+)|"exit_code": ?(-?\d+)', re.MULTILINE)
_RUNNING = re.compile(r'^Process running with session ID (\d+)|"session_id": ?(\d+)', re.MULTILINE)
_CALL_IN_CELL = re.compile(rb"tools\.(?:exec_command|apply_patch)")
_CELL_RUNNING = re.compile(r"Script running with cell ID (\S+)")
_REFUSAL = re.compile(r"(?i)rejected|reject command|blocked by|permission denied by|aborted by user")
_ADVICE = "It ends with its client: start it again if it is gone."


class _Cell(Struct):
    id: str
    record: bytes  # decoded only if its items do not tell all
    ended: list[str | None] = field(default_factory=list)  # its calls that had items: a command, or None for a patch

    def is_accounted_for(self) -> bool:
        return len(self.ended) >= len(_CALL_IN_CELL.findall(self.record))

    def unaccounted(self) -> list[ev.Command | ev.Edit]:
        commands = [command for command in self.ended if command is not None]
        edits = len(self.ended) - len(commands)
        rest: list[ev.Command | ev.Edit] = []
        for call in cells.calls(self.id, jsonl.decode(self.record)["payload"]["input"]):
            if isinstance(call, ev.Command) and call.text in commands:
                commands.remove(call.text)
            elif isinstance(call, ev.Edit) and edits:
                edits -= 1
            elif not isinstance(call, ev.Plan):
                rest.append(call)
        # The text of a command that was put together, or that only looked, is not there to compare.
        return rest[len(commands) :]


class Tools:
    def __init__(self) -> None:
        self.are_itemised = False
        self.folder = ""
        self._open: dict[str, tuple[str, Record]] = {}
        self._cells: dict[str, _Cell] = {}  # by the call whose output will tell of them
        self._yielded: dict[str, _Cell] = {}  # by their own id
        self._jobs: dict[str, str] = {}  # the calls of commands that run on, by session

    def call(self, call: Record) -> Iterator[ev.Event]:
        id, name = str(call["call_id"]), str(call.get("name", "local_shell"))
        if name == "exec":
            _put(self._cells, id, _Cell(id, json.dumps({"payload": {"input": call["input"]}}).encode()))
            if "tools.update_plan" in call["input"]:
                yield from (plan for plan in cells.calls(id, call["input"]) if isinstance(plan, ev.Plan))
            return
        arguments = call.get("action") or json.loads(call.get("arguments") or "{}") or {"input": call.get("input")}
        if name == "update_plan":
            yield cells.plan([(str(step["step"]), str(step["status"])) for step in arguments["plan"]])
        elif name == "wait":
            if cell := self._yielded.pop(str(arguments.get("cell_id")), None):
                self._cells[id] = cell
        elif name not in LOOKERS:
            _put(self._open, id, (name, arguments))
            if name in SHELLS:
                yield ev.Command(id, command_of(arguments.get("cmd") or arguments["command"]))
            elif name == "apply_patch":
                yield self._placed(ev.Edit(id, patched_files(arguments["input"])))
            elif name != "write_stdin":
                yield ev.ToolCall(id, name, json.dumps(arguments, ensure_ascii=False))

    def put_off(self, id: str, line: bytes) -> bool:
        """Keep a cell undecoded. False if it has a plan, which no item will tell of, or is cut short."""
        if line.find(b"tools.update_plan") >= 0 or not line.endswith(b"\n"):
            return False
        _put(self._cells, id, _Cell(id, line))
        return True

    def needs_output(self, id: str, line: bytes) -> bool:
        cell = self._cells.get(id)
        if cell and cell.is_accounted_for() and line.find(b'"Script completed', 0, 400) > 0:
            del self._cells[id]
        return id in self._cells or id in self._open

    def pass_over(self, id: str) -> bool:
        """Count a command that only looked. False if its end may be awaited."""
        return not self._jobs and self.take_in(id, "")

    def take_in(self, id: str, command: str | None, process: object = None) -> bool:
        """Count an item, of a command or else a patch, that needs no event. False if its end is awaited."""
        if id in self._open or (self._jobs and str(process) in self._jobs):
            return False
        self._count(command)
        return True

    def assignment(self, id: str) -> str:
        arguments = self._open.get(id, ("", {}))[1]
        message = str(arguments.get("message", ""))
        return message if " " in message else str(arguments.get("task_name", ""))  # the service may encrypt it

    def item(self, item: Record) -> Iterator[ev.Event]:
        id, status = str(item["id"]), item.get("status")
        outcome: ev.Outcome = "ok" if status == "completed" else "not run" if status == "declined" else "failed"
        if item["type"] == "CommandExecution":
            yield from self.command_ended(id, item)
        elif id in self._open:
            return
        elif item["type"] == "FileChange":
            edit = ev.Edit(id, tuple(item["changes"]))
            self._count(None)
            yield from (edit, ev.Result(id, outcome, item.get("stderr") or ""))
        elif item["type"] == "McpToolCall":
            subject = json.dumps(item.get("arguments"), ensure_ascii=False)
            yield ev.ToolCall(id, f"{item['server']}.{item['tool']}", subject)
            yield ev.Result(id, outcome, str((item.get("error") or {}).get("message", "")))

    def command_ended(self, id: str, end: Record) -> Iterator[ev.Event]:
        output = end.get("aggregated_output") or ""
        outcome: ev.Outcome = "not run" if end.get("status") == "declined" else "failed" if end["exit_code"] else "ok"
        if str(end.get("process_id")) in self._jobs:
            yield from self._job_ended(str(end["process_id"]), outcome, output)
            return
        if not self._open.pop(id, None):
            command = ev.Command(id, command_of(end["command"]))
            self._count(command.text)
            yield command
        yield ev.Result(id, outcome, output)

    def output(self, id: str, text: str) -> Iterator[ev.Event]:
        if cell := self._cells.pop(id, None):
            yield from self._cell_output(cell, text)
        elif id in self._open:
            name, arguments = self._open.pop(id)
            header, body = _split(text)
            if name in SHELLS and (running := _RUNNING.search(header)):
                yield from self._job_started(running[1] or running[2], id, command_of(arguments.get("cmd", "")))
            elif name in SHELLS or name == "apply_patch":
                yield ev.Result(id, _outcome(header, text), body)
            elif name == "write_stdin":
                if (session := str(arguments.get("session_id"))) in self._jobs and _STATUS.search(header):
                    yield from self._job_ended(session, _outcome(header, text), body)
            else:
                yield ev.Result(id, "ok")
                if name == "request_user_input" and text.startswith("{"):
                    yield from _answers(arguments, json.loads(text))

    def unfinished(self) -> Iterator[ev.Event]:
        for cell in (*self._yielded.values(), *self._cells.values()):
            try:
                yield from map(self._placed, cell.unaccounted())
            except (ValueError, LookupError, TypeError):
                yield ev.Unreadable()

    def _cell_output(self, cell: _Cell, text: str) -> Iterator[ev.Event]:
        if running := _CELL_RUNNING.match(text):
            _put(self._yielded, running[1], cell)
            return
        body, _, error = _split(text)[1].partition("Script error:\n")
        sessions = [session for _, session in _RUNNING.findall(body) if session and session not in self._jobs]
        broke_off = not text.startswith("Script completed")
        rest = cell.unaccounted()
        for call in rest:
            yield self._placed(call)
            if isinstance(call, ev.Command) and (sessions or (self.are_itemised and not broke_off)):
                # With no item it has not ended, if it began at all.
                if sessions:
                    yield from self._job_started(sessions.pop(0), call.id, call.text)
            elif broke_off and (self.are_itemised or call is rest[-1]):
                yield ev.Result(call.id, _outcome("", error) if error else "not run", error)
                error = ""
            else:
                status = _STATUS.search(body) if len(rest) == 1 else None
                unless_told: ev.Outcome = "ok" if isinstance(call, ev.Edit) else "unrecorded"  # a bad patch throws
                yield ev.Result(call.id, _outcome(status[0], "") if status else unless_told, body)

    def _placed(self, call: ev.Command | ev.Edit) -> ev.Command | ev.Edit:
        """A patch names its files from the working folder, and an item names them in full."""
        if isinstance(call, ev.Command):
            return call
        return call._replace(paths=tuple(os.path.join(self.folder, path) for path in call.paths))

    def _count(self, command: str | None) -> None:
        if cell := next(reversed(self._cells.values()), None) or next(reversed(self._yielded.values()), None):
            cell.ended.append(command)

    def _job_started(self, session: str, call: str, command: str) -> Iterator[ev.Event]:
        _put(self._jobs, session, call)
        yield ev.Result(call, "in background")
        yield ev.Worker(session, "running", "command", command, to_continue=_ADVICE, call=call)

    def _job_ended(self, session: str, outcome: ev.Outcome, output: str) -> Iterator[ev.Event]:
        """Any command that takes a few seconds becomes a job, so its end is told as that of a command."""
        call = self._jobs.pop(session)
        yield ev.Result(call, outcome, output)
        yield ev.Worker(session, "finished" if outcome == "ok" else "failed")


def _answers(arguments: Record, reply: Record) -> Iterator[ev.Event]:
    for question in arguments["questions"]:
        if chosen := reply.get("answers", {}).get(question["id"], {}).get("answers"):
            yield ev.Answer(str(question["question"]), "; ".join(map(str, chosen)))


def command_of(command: Any) -> str:
    if isinstance(command, str):
        return command
    return str(command[-1]) if len(command) > 2 and command[-2] in ("-c", "-lc", "-Command") else shlex.join(command)


def _split(text: str) -> tuple[str, str]:
    """What the client says of a call, and what the call printed."""
    if text.startswith('{"output"'):
        reply = json.loads(text)
        return json.dumps(reply.get("metadata")), str(reply["output"])
    header, found, body = text.partition("\nOutput:\n")
    return (header, body) if found else (text, text)


def _outcome(header: str, text: str) -> ev.Outcome:
    if status := _STATUS.search(header):
        return "failed" if int(status[1] or status[2]) else "ok"
    return "ok" if text.startswith("Success") else "not run" if _REFUSAL.search(text[:300]) else "failed"


def _put(recent: dict[str, Any], key: str, value: Any) -> None:
    recent[key] = value
    if len(recent) > MOST_OPEN:
        del recent[next(iter(recent))]
