"""Reads Copilot CLI's `events.jsonl`, which holds a session's subagents too."""

import re
import sqlite3
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from tideover.handoff import events as ev
from tideover.handoff import jsonl
from tideover.handoff.jsonl import Record
from tideover.hosts import tail
from tideover.hosts.copilot.reader_routine import EDITORS, SHELLS, ending_of, routine_in
from tideover.hosts.copilot.usage import WRITE_DELAY
from tideover.hosts.copilot.wire import CLIENT_PROMPTS
from tideover.hosts.transcripts import TASK_STATUSES, field, in_bulk, messages_in, patched_files, subject

LOOKERS = frozenset(
    {"view", "grep", "rg", "glob", "web_fetch", "web_search", "skill", "sql", "session_store_sql", "report_intent"}
    | {"read_bash", "list_bash", "read_powershell", "list_powershell", "read_agent", "list_agents"}
    | {"semantic_code_search", "fetch_copilot_cli_documentation"}
)
SUBAGENT_STATES: dict[str, ev.WorkerState] = {"subagent.completed": "finished", "subagent.failed": "failed"}
CONTINUE_SUBAGENT = "To continue it: write_agent to its id after a resume, or start it again in a new session."

_OPENING = re.compile(
    rb'\{"type":"(?:'
    rb"assistant\.(?:turn|reasoning)|session\.usage|system\.|permission\."
    rb"|(?P<hook>hook\.start)|(?P<hook_end>hook\.end)"
    rb'|tool\.execution_start","data":\{"toolCallId":"(?P<call>[^"]+)","toolName":"(?P<tool>[^"]+)"'
    rb'|tool\.execution_complete","data":\{"toolCallId":"(?P<result>[^"]+)"'
    rb'|(?P<message>assistant\.message)")'
)
_LOOKERS = {name.encode() for name in LOOKERS}


class _Call(NamedTuple):
    tool: str
    arguments: Record


def read(path: str) -> Iterator[ev.Event]:
    session = _Session()
    if any(Path(path).parent.glob("inuse.*.lock")):
        time.sleep(WRITE_DELAY)
    yield from in_bulk(_skim(jsonl.batches(path)), session)
    yield from session.interrupted()
    yield from _todos(Path(path).with_name("session.db"))


def _skim(batches: Iterable[list[bytes]]) -> Iterator[list[bytes]]:
    """Drops bookkeeping and the calls that only look. The patterns cannot match in a string.

    A tool's end is written only after its hook has returned, so during a hold the hook's input is its only record.
    """
    looks: set[bytes] = set()
    last_hooks: deque[bytes] = deque(maxlen=16)
    for lines in batches:
        yield list(_skim_batch(lines, looks, last_hooks))
    yield list(last_hooks)


def _skim_batch(lines: list[bytes], looks: set[bytes], last_hooks: deque[bytes]) -> Iterator[bytes]:
    for line in lines:
        if not (opening := _OPENING.match(line)):
            yield line
        elif (kind := opening.lastgroup) is None:
            continue
        elif kind == "hook":
            if line.find(b'"hookType":"postToolUse","input"', 0, 140) > 0:
                last_hooks.append(line)
        elif kind == "hook_end":
            if b"[tideover" in line:
                yield line
        elif kind == "message":
            if line.find(b'"content":""', 0, 400) < 0:
                yield line
        elif kind == "tool" and opening["tool"] in _LOOKERS:
            looks.add(opening["call"])
        elif kind == "result" and opening["result"] in looks:
            looks.remove(opening["result"])
        elif kind == "result":
            copy = line.find(b',"detailedContent":')
            yield line[:copy] + b"}}}" if copy > 0 else line
        else:
            yield line


class _Session:
    def __init__(self) -> None:
        self._open: dict[str, _Call] = {}
        self._aborted: list[str] = []

    def routine(self, lines: list[bytes], start: int) -> tuple[ev.Routine, int]:
        return routine_in(lines, start, self._open)

    def go_on(self) -> Iterable[ev.Event]:
        return ()  # a result names its call, and may come at any time

    def interrupted(self) -> Iterator[ev.Event]:
        return (ev.Result(id, "interrupted") for id in self._aborted if id in self._open)

    def events(self, line: bytes) -> Iterator[ev.Event]:
        record = jsonl.decode(line)
        kind, data, agent = record["type"], record["data"], record.get("agentId", "")
        match kind:
            case "tool.execution_start":
                yield from self._start(data, agent)
            case "tool.execution_complete" if data["toolCallId"] in self._open:
                yield from self._end(data)
            case "assistant.message" if text := (data.get("content") or "").strip():
                yield ev.Worker(agent, "running", result=text) if agent else ev.Said(text)
            case "user.message" if not agent and data.get("source", "user") == "user":
                if not data["content"].lstrip().startswith(CLIENT_PROMPTS[:-1]):
                    yield ev.Prompt(data["content"].strip())
            case "hook.start":
                yield from self._ended_unrecorded(data["input"])
            case "hook.end" if not agent and (context := (data.get("output") or {}).get("additionalContext")):
                yield from map(ev.Injected, messages_in(context))
            case "session.start" | "session.resume":
                context, started = data.get("context") or {}, tail.epoch(data.get("startTime"))
                yield ev.Place(field(data, "sessionId"), field(context, "cwd"), field(context, "branch"), started)
            case "subagent.started":
                title, call = field(data, "agentDescription", "agentDisplayName"), field(data, "toolCallId")
                yield ev.Worker(agent or call, "running", "subagent", title, to_continue=CONTINUE_SUBAGENT, call=call)
            case "subagent.completed" | "subagent.failed":
                state = "stopped" if data.get("cancelled") else SUBAGENT_STATES[kind]
                yield ev.Worker(agent or data["toolCallId"], state)
            case "session.compaction_complete" if not agent and data.get("summaryContent"):
                yield ev.Summary(data["summaryContent"])
            case "session.error" | "abort" if not agent:
                yield ev.Trouble(field(data, "message") or "The turn was interrupted.")

    def _start(self, data: Record, by: str) -> Iterator[ev.Event]:
        id, tool, arguments = data["toolCallId"], data["toolName"], data.get("arguments") or {}
        if tool in LOOKERS:
            return
        arguments = {"input": arguments} if isinstance(arguments, str) else arguments
        self._open[id] = _Call(tool, arguments)
        if tool in SHELLS:
            yield ev.Command(id, field(arguments, "command"), by)
        elif tool in EDITORS:
            yield ev.Edit(id, patched_files(field(arguments, "input", "patch")) or (field(arguments, "path"),), by)
        else:
            yield ev.ToolCall(id, tool, field(arguments, "question") or subject(arguments), by)

    def _end(self, data: Record) -> Iterator[ev.Event]:
        id = data["toolCallId"]
        if data["success"]:
            yield from self._succeeded(id, field(data.get("result") or {}, "content"))
            return
        error = data.get("error") or {}
        if "aborted" in field(error, "message")[:40]:  # also said of a call that ran, if its hook was still waiting
            self._aborted.append(id)
            return
        del self._open[id]
        yield ev.Result(
            id, "not run" if error.get("code") in ("denied", "rejected") else "failed", field(error, "message")
        )

    def _ended_unrecorded(self, told: Record) -> Iterator[ev.Event]:
        for id, call in self._open.items():
            if call == (told["toolName"], told["toolArgs"]):
                yield from self._succeeded(id, field(told["toolResult"], "textResultForLlm"))
                return

    def _succeeded(self, id: str, output: str) -> Iterator[ev.Event]:
        tool, arguments = self._open.pop(id)
        if tool not in SHELLS:
            yield ev.Result(id, "in background" if arguments.get("mode") == "background" else "ok")
            if tool == "ask_user":
                yield ev.Answer(field(arguments, "question", "message"), output)
        elif outcome := ending_of(output):
            yield ev.Result(id, outcome, output)
        elif "still running" in output[-300:] or arguments.get("mode") == "async":
            yield ev.Result(id, "in background")
            advice = "It ends with its client unless it was detached: start it again if it is gone."
            yield ev.Worker(id, "running", "command", field(arguments, "command"), to_continue=advice, call=id)
        else:
            yield ev.Result(id, "ok", output)


def _todos(database: Path) -> Iterator[ev.Event]:
    """The agent keeps its tasks in a database beside the transcript."""
    try:
        with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True, timeout=1)) as connection:
            rows = connection.execute("SELECT id, title, status FROM todos ORDER BY rowid LIMIT 200").fetchall()
    except sqlite3.Error:
        return
    yield ev.Plan(tuple(ev.Task(str(id), str(title), TASK_STATUSES.get(status)) for id, title, status in rows))
