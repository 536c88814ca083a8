"""Turns Claude Code's tool calls and their results into events."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal, get_args

from tideover.handoff import events as ev
from tideover.handoff.jsonl import Record
from tideover.hosts.claude.reader_prompts import WORKER_STATES, tag, text_of
from tideover.hosts.transcripts import field

LOOKERS = frozenset(
    {"Read", "Grep", "Glob", "LS", "LSP", "NotebookRead", "WebFetch", "WebSearch", "ToolSearch", "Skill"}
    | {"TodoRead", "TaskList", "TaskGet", "EnterPlanMode"}
)
Editor = Literal["Edit", "MultiEdit", "Write", "NotebookEdit"]
Shell = Literal["Bash", "PowerShell"]
EDITORS, SHELLS = get_args(Editor), get_args(Shell)
BOOKKEEPERS = ("TodoWrite", "TaskCreate", "TaskUpdate", "TaskOutput", "BashOutput")
REFUSED_BY_USER = "The user doesn't want to"

_TASK_STATUSES: dict[str, ev.TaskStatus] = {
    "pending": "pending",
    "in_progress": "in progress",
    "completed": "done",
    "deleted": "dropped",
}
_REFUSAL = re.compile(
    rf"{REFUSED_BY_USER}|Permission (?:to use|for this)|[\w:]+ hook (?:error|blocking|denied)|Hook \S+ denied"
    r"|\[tideover|Cancelled: |Sibling tool call|Claude requested permissions"
)
_REASON_FOR_REFUSAL = re.compile(r"the user said:\s*(.+?)(?:\n\nNote: |\Z)", re.DOTALL)
_ANSWER = re.compile(r'"([^"]+)"="([^"]*)"')
_AGENT_ID = re.compile(r"agentId: (\w+)")
_AGENT_FOOTER = re.compile(r"\s*(?:agentId: \w+ \(|<usage>).*", re.DOTALL)
_TASK_NUMBER = re.compile(r"#(\w+)")


class Tools:
    def __init__(self) -> None:
        self.awaited: dict[str, tuple[str, Record]] = {}

    def call(self, block: Record) -> Iterator[ev.Event]:
        id, name, arguments = str(block["id"]), str(block["name"]), block["input"]
        if name in LOOKERS:
            return
        self.awaited[id] = name, arguments
        if name in SHELLS:
            yield ev.Command(id, field(arguments, "command"))
        elif name in EDITORS:
            yield ev.Edit(id, (field(arguments, "file_path", "notebook_path"),))
        elif name == "TodoWrite":
            yield ev.Plan(tuple(_task(field(todo, "content"), todo) for todo in arguments["todos"]))
        elif name == "AskUserQuestion":
            yield ev.ToolCall(id, name, " ".join(field(question, "question") for question in arguments["questions"]))
        elif name not in BOOKKEEPERS:
            yield ev.ToolCall(id, name, field(arguments, "description") or json.dumps(arguments, ensure_ascii=False))

    def result(self, block: Record, details: Any) -> Iterator[ev.Event]:
        id = block["tool_use_id"]
        if id not in self.awaited:  # it only looks, but the user may have refused it
            yield from _reason("a tool", text_of(block.get("content") or "")) if block.get("is_error") else ()
            return
        name, arguments = self.awaited.pop(id)
        text = text_of(block.get("content") or "")
        details = details if isinstance(details, dict) else {}
        if block.get("is_error"):
            yield from _failure(id, name, text)
        elif job := field(details, "backgroundTaskId"):
            yield ev.Result(id, "in background")
            advice = "It ends with its client: start it again if it is gone."
            yield ev.Worker(job, "running", "command", field(arguments, "command"), to_continue=advice, call=id)
        elif name in SHELLS or name in EDITORS:
            yield ev.Result(id, "ok", text)
        else:
            yield ev.Result(id, "in background" if details.get("status") == "async_launched" else "ok")
            yield from _effects(id, name, arguments, text, details)


def _failure(id: str, name: str, text: str) -> Iterator[ev.Event]:
    text = tag("tool_use_error", text) if text.startswith("<tool_use_error>") else text
    if _REFUSAL.match(text):
        yield ev.Result(id, "not run")
        yield from _reason(name, text)
    else:
        yield ev.Result(id, "interrupted" if "[Request interrupted by user" in text[:100] else "failed", text)


def _reason(name: str, text: str) -> Iterator[ev.Answer]:
    if text.startswith(REFUSED_BY_USER) and (reason := _REASON_FOR_REFUSAL.search(text)):
        yield ev.Answer(f"request to use {name}, which the user refused", reason[1])


def _effects(id: str, name: str, arguments: Record, text: str, details: Record) -> Iterator[ev.Event]:
    """What a call that succeeded means for the tasks, the workers and the user's wishes."""
    job = field(arguments, "task_id", "shell_id", "bash_id")
    match name:
        case "Agent" | "Task":
            yield _subagent(id, arguments, text, details)
        case "Workflow" | "Monitor" if started := field(details, "taskId"):
            yield ev.Worker(started, "running", name.lower(), field(arguments, "description", "name", "command"))
        case "SendMessage" if resumed := field(details, "resumedAgentId"):
            yield ev.Worker(resumed, "running")
        case "TaskStop" | "KillShell" | "KillBash":
            yield ev.Worker(job, "stopped")
        case "TaskOutput" | "BashOutput" if state := WORKER_STATES.get(tag("status", text)):
            result = tag("output", text) if "agent" in tag("task_type", text) else ""
            yield ev.Worker(job, state, result=result, exit_code=tag("exit_code", text.partition("<output>")[0])[:11])
        case "TaskCreate" if number := _TASK_NUMBER.search(text):
            yield _task(number[1], arguments)
        case "TaskUpdate":
            yield _task(field(arguments, "taskId"), arguments)
        case "AskUserQuestion":
            for question, answer in (details.get("answers") or dict(_ANSWER.findall(text))).items():
                yield ev.Answer(str(question), str(answer))
        case "ExitPlanMode":
            yield ev.Answer(field(details, "plan") or field(arguments, "plan"), "(approved the plan)")


def _subagent(call_id: str, arguments: Record, text: str, details: Record) -> ev.Worker:
    named = _AGENT_ID.search(text)
    id = field(details, "agentId") or (named[1] if named else call_id)
    title = field(arguments, "description", "prompt")
    worker = running_subagent(id, title, call_id)
    if details.get("status") == "async_launched" or text.startswith("Async agent launched"):
        return worker
    return worker._replace(state="finished", result=_AGENT_FOOTER.sub("", text))


def running_subagent(id: str, title: str, call_id: str) -> ev.Worker:
    advice = "To continue it: SendMessage to its id after a resume, or launch it again in a new session."
    return ev.Worker(id, "running", "subagent", title, to_continue=advice, call=call_id)


def _task(id: str, fields: Record) -> ev.Task:
    return ev.Task(id, field(fields, "content", "subject"), _TASK_STATUSES.get(field(fields, "status")))
