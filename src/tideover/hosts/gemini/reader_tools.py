"""Turns Gemini CLI's tool calls and their results into events."""

import re
from collections.abc import Iterator

from tideover.handoff import events as ev
from tideover.handoff.jsonl import Record
from tideover.hosts.transcripts import TASK_STATUSES, field, inside, messages_in, subject

LOOKERS = frozenset(
    {"read_file", "read_many_files", "glob", "grep_search", "search_file_content", "list_directory", "web_fetch"}
    | {"google_web_search", "get_internal_docs", "activate_skill", "update_topic", "enter_plan_mode", "complete_task"}
    | {"read_mcp_resource", "list_mcp_resources", "tracker_get_task", "tracker_list_tasks", "tracker_visualize"}
)
SHELL = "run_shell_command"
EDITORS = ("replace", "write_file")
HOOK_END = "</hook_context>"
OUTCOMES: dict[str, ev.Outcome] = {"success": "ok", "error": "failed", "cancelled": "interrupted"}

_UNTRUSTED = "<untrusted_context>\n"
_FAILED_COMMAND = re.compile(r"\n(?:Exit Code: [1-9-]|Signal: \w)")
_REFUSAL = re.compile(r"User (?:denied|did not allow)|denied by policy|Tool execution (?:for|blocked|denied)")


def start(call: Record, by: str) -> Iterator[ev.Event]:
    id, name, arguments = call["id"], call["name"], call["args"]
    if name == SHELL:
        yield ev.Command(id, field(arguments, "command"), by)
    elif name in EDITORS:
        yield ev.Edit(id, (field(arguments, "file_path"),), by)
    elif name == "write_todos":
        todos = ((field(todo, "description"), field(todo, "status")) for todo in arguments["todos"])
        yield ev.Plan(tuple(ev.Task(title, title, TASK_STATUSES.get(status)) for title, status in todos))
    else:
        yield ev.ToolCall(id, name, _questions(call) or field(arguments, "prompt") or subject(arguments), by)


def end(call: Record) -> Iterator[ev.Event]:
    id, output, outcome = call["id"], _output(call), OUTCOMES[call["status"]]
    if outcome != "ok":
        yield ev.Result(id, "not run" if _REFUSAL.search(output, 0, 200) else outcome, output)
    elif call["name"] != SHELL:
        yield ev.Result(id, "ok")
        if question := _questions(call):
            yield ev.Answer(question, output.partition("\n\n<hook_context>")[0])
    elif call["args"].get("is_background"):
        yield ev.Result(id, "in background")
        advice = "Start it again if it is gone."
        yield ev.Worker(id, "running", "command", field(call["args"], "command"), to_continue=advice, call=id)
    else:
        yield ev.Result(id, *ending(output))
    yield from injected(output)


def ending(output: str) -> ev.Ending:
    """How a command ended, and what it printed. Its call succeeds whatever its exit code."""
    printed = output.rpartition("\nProcess Group PGID: ")[0] or output
    failed = _FAILED_COMMAND.search(printed, max(0, len(printed) - 2000))
    return "failed" if failed else "ok", printed.removeprefix(_UNTRUSTED).removeprefix("Output: ")


def report(call: Record) -> tuple[ev.WorkerState, str]:
    """How a subagent ended. Its call succeeds even if it ran out of turns or time."""
    heading, _, result = _output(call).partition("\nResult:\n")
    return "finished" if "Reason: GOAL" in heading else "stopped", result


def injected(text: str) -> Iterator[ev.Event]:
    """What a hook added at the end. The client escapes its angle brackets, so no file can pose as that."""
    if text.endswith(HOOK_END) and (context := inside("hook_context", text[text.rfind("<hook_context>") :])):
        for paragraph in messages_in(context):
            yield ev.Injected(paragraph.replace("&lt;", "<").replace("&gt;", ">"))


def _questions(call: Record) -> str:
    asked = call["args"]["questions"] if call["name"] == "ask_user" else ()
    return " ".join(field(question, "question") for question in asked)


def _output(call: Record) -> str:
    for part in call.get("result") or ():
        if "functionResponse" in part:
            return field(part["functionResponse"]["response"], "output", "error")
    return ""
