"""Reads Codex's rollouts: one JSON record to a line, with a `type` and a `payload` that often has a type too."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tideover.handoff import events as ev
from tideover.handoff import jsonl
from tideover.handoff.jsonl import Record
from tideover.hosts import tail
from tideover.hosts.codex.reader_prompts import Prompts, text_of
from tideover.hosts.codex.reader_routine import routine_in
from tideover.hosts.codex.reader_tools import Tools
from tideover.hosts.transcripts import credited, in_bulk

# Most bytes are of no use to a handoff, and are not decoded. A line that this misses is slower and just as right.
# One that it matches with no group is dropped.
_PEEK = 400
_OPENING = re.compile(
    rb'\{"timestamp":"[^"]*+",(?:"ordinal":\d++,)?"type":"(?:'
    rb'response_item","payload":\{"type":"(?:reasoning"'
    rb'|custom_tool_call",[^{\[]*?"call_id":"(?P<cell>[^"]++)","name":"exec"'
    rb'|(?:custom_tool|function)_call_output",[^{\[]*?"call_id":"(?P<output>[^"]++)")'
    rb'|event_msg","payload":\{"type":"(?:token_count"|agent_'
    rb'|item_completed",[^{]*+\{"type":"(?:Reasoning"|AgentMessage"|CommandExecution","id":"(?P<command>[^"]++)"))'
    rb'|token_usage_record"|turn_context"|world_state")'
)
_ONLY_LOOKS = re.compile(
    rb'"parsed_cmd":\[(?:\{"type":"(?:read|search|list_files)"(?:[^"}]++|"(?:[^"\\]++|\\.)*+")*+\},?)++\]'
)
_INHERITED = b'"inherited_user_message":true'
_SUBAGENT_STATES: dict[str, ev.WorkerState] = {"completed": "finished", "interrupted": "stopped", "errored": "failed"}
_TO_CONTINUE = "To continue it: send it a follow-up task after a resume, or spawn it again in a new session."


def read(path: str) -> Iterator[ev.Event]:
    return _Thread(Path(path), set()).read()


class _Thread:
    def __init__(self, path: Path, visited: set[str]) -> None:
        self._path, self._visited = path, visited
        self._tools, self._prompts = Tools(), Prompts()
        self._id: str | None = None
        self._is_subagent = False
        self._threads: dict[str, str] = {}  # of subagents, by name
        self._subagents: dict[str, str] = {}  # the names of those whose own rollouts are unread, by thread

    def read(self) -> Iterator[ev.Event]:
        yield from in_bulk(jsonl.batches(self._path), self)
        yield from self._tools.unfinished()
        for thread in list(self._subagents):
            yield from self._work_of(thread, "running")

    def events(self, line: bytes) -> Iterable[ev.Event]:
        return self._record(jsonl.decode(line)) if self._matters(line) else ()

    def routine(self, lines: list[bytes], start: int) -> tuple[ev.Routine, int]:
        routine, end = routine_in(lines, start, self._matters, self._tools)
        if routine.said:
            self._prompts.hear_agent()
        return routine, end

    def go_on(self) -> Iterable[ev.Event]:
        return ()  # an output names its call, and may come at any time

    def _matters(self, line: bytes) -> bool:
        """A line that needs no decoding is dealt with here."""
        if self._is_subagent and _INHERITED in line[-_PEEK:]:
            return False
        opening = _OPENING.match(line, 0, _PEEK)
        if opening is None:
            return True
        if (kind := opening.lastgroup) is None:
            return False
        id = opening[kind].decode(errors="replace")
        if kind == "cell":
            return not self._tools.put_off(id, line)
        if kind == "output":
            return self._tools.needs_output(id, line)
        return not (_ONLY_LOOKS.match(line, line.find(b'"parsed_cmd":')) and self._tools.pass_over(id))

    def _record(self, record: Record) -> Iterator[ev.Event]:
        payload = record["payload"]
        match record["type"], payload.get("type"):
            case "event_msg", "item_completed":
                yield from self._item(payload["item"])
            case "session_meta", _ if self._id is None:  # a fork repeats its parent's after its own
                yield self._begin(payload, tail.epoch(record.get("timestamp")))
            case "response_item", "message":
                yield from self._prompts.from_message(payload)
            case "response_item", "agent_message":
                yield from self._mail(payload)
            case "response_item", "function_call" | "custom_tool_call" | "local_shell_call":
                yield from self._tools.call(payload)
            case "response_item", "function_call_output" | "custom_tool_call_output":
                yield from self._tools.output(payload["call_id"], text_of(payload["output"]))
            case "event_msg", "exec_command_end":
                yield from self._tools.command_ended(payload["call_id"], payload)
            case "event_msg", "user_message":
                yield from self._prompts.typed(payload["message"])
            case "event_msg", "thread_goal_updated":
                yield from self._prompts.goal(payload["goal"]["objective"])
            case "event_msg", "turn_aborted":
                yield ev.Trouble("the turn was interrupted")
            case "event_msg", "task_complete" | "error" if error := payload.get("error", payload) or {}:
                if error.get("message"):
                    yield ev.Trouble(str(error["message"]))
            case "compacted", _ if payload.get("message"):  # the service's own summaries are encrypted
                yield ev.Summary(str(payload["message"]))

    def _begin(self, meta: Record, time: float) -> ev.Place:
        self._id = str(meta.get("id") or "")
        self._visited.add(self._id)
        self._is_subagent = isinstance(meta.get("source"), dict) and "subagent" in meta["source"]
        self._prompts.is_subagent = self._is_subagent
        self._tools.are_itemised = meta.get("history_mode") == "paginated"
        self._tools.folder = str(meta.get("cwd") or "")
        return ev.Place(self._id, self._tools.folder, str((meta.get("git") or {}).get("branch") or ""), time)

    def _item(self, item: Record) -> Iterator[ev.Event]:
        match item["type"]:
            case "UserMessage":
                yield from self._prompts.typed(text_of(item["content"]))
            case "Plan":
                yield ev.Said(str(item["text"]))
            case "SubAgentActivity":
                name, thread = str(item["agent_path"]), str(item["agent_thread_id"])
                state = _SUBAGENT_STATES.get(item["kind"], "running")
                if item["kind"] == "started":
                    self._subagents[thread], self._threads[name] = name, thread
                    title = f"{name}: {self._tools.assignment(item['id'])}"
                    yield ev.Worker(thread, state, "subagent", title, to_continue=_TO_CONTINUE, call=item["id"])
                elif state != "running":
                    yield ev.Worker(thread, state)
                    yield from self._work_of(thread, state)
            case _:
                yield from self._tools.item(item)

    def _mail(self, message: Record) -> Iterator[ev.Event]:
        header, _, body = text_of(message["content"]).partition("\nPayload:\n")
        if "FINAL_ANSWER" in header:
            name = str(message["author"])
            yield ev.Worker(self._threads.get(name, name), "finished", "subagent", result=body)
        elif "NEW_TASK" in header and body:
            yield ev.Assignment(body)

    def _work_of(self, thread: str, state: ev.WorkerState) -> Iterator[ev.Event]:
        """What a subagent did, from its own rollout, which is filed under the day when it began."""
        name = self._subagents.pop(thread, "")
        if not name or thread in self._visited or not re.fullmatch(r"[\w-]+", thread):
            return
        day, file = self._path.absolute().parent, f"rollout-*-{thread}.jsonl"
        is_filed = all(part.isdecimal() for part in day.parts[-3:])
        rollout = next(day.glob(file), None) or (is_filed and next(day.parents[2].glob(f"*/*/*/{file}"), None))
        last_words = yield from credited(_Thread(rollout, self._visited).read() if rollout else (), name)
        if last_words:
            yield ev.Worker(thread, state, result=last_words)
