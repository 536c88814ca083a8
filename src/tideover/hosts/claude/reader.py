"""Reads Claude Code's transcripts: one JSON record to a line, and one content block to a record."""

import re
from collections import deque
from collections.abc import Iterator
from datetime import datetime

from tideover.handoff import events as ev
from tideover.handoff import jsonl
from tideover.handoff.jsonl import Record
from tideover.hosts.claude import reader_prompts as prompts
from tideover.hosts.claude.reader_tools import LOOKERS, Tools

_SIGNATURE = re.compile(
    rb'^(?:\xef\xbb\xbf)?\{(?:"parentUuid":|(?=.*"(?:sessionId|leafUuid)":).*"type": ?"(?:user|assistant|summary'
    rb'|queue-operation|mode|permission-mode)"|"type": ?"(?:user|assistant)".*"message": ?\{'
    rb'|"type": ?"queue-operation")',
    re.MULTILINE,
)
# Most of a transcript's bytes are of no use here, and a line's start shows it. These patterns cannot match inside a
# string, where quotation marks are escaped. A line that they miss is decoded, which is slower and just as right.
_PEEK = 1000
_OPENING = re.compile(
    rb'"(?:content": ?\[\{"(?:'
    rb'(?:type": ?"tool_result", ?")?tool_use_id": ?"(?P<result>[^"]+)"'
    rb'|type": ?"tool_use", ?"id": ?"(?P<call>[^"]+)", ?"name": ?"(?P<tool>[^"]+)"'
    rb'|type": ?"(?P<thought>thinking)")'
    rb'|attachment": ?\{"type": ?"(?P<attachment>(?!hook_|queued_command)\w+)"'
    rb'|type": ?"(?P<bookkeeping>api-request[\w-]*|file-history-snapshot|progress|last-prompt|ai-title|pr-link)")'
)
_SECOND_BLOCK = re.compile(rb'\}, ?\{"type": ?"t')
_LOOKERS = {name.encode() for name in LOOKERS}


def recognises(head: bytes) -> bool:
    return _SIGNATURE.search(head) is not None


def read(path: str) -> Iterator[ev.Event]:
    session = _Session()
    for line in _worth_decoding(jsonl.lines(path)):
        try:
            yield from session.events(jsonl.decode(line))
        except (ValueError, LookupError, TypeError, AttributeError):
            if line.strip():
                yield ev.Unreadable()
    yield from session.still_queued()


def _worth_decoding(lines: Iterator[bytes]) -> Iterator[bytes]:
    """Passes over thoughts, bookkeeping, and the calls that only look at something, with their results."""
    looks: set[bytes] = set()
    for line in lines:
        opening = _OPENING.search(line, 0, _PEEK)
        if opening is None:
            yield line
        elif opening.lastgroup == "result":
            if opening["result"] in looks:
                looks.remove(opening["result"])
            else:
                yield line
        elif opening.lastgroup in ("tool", "thought"):
            if (opening["tool"] and opening["tool"] not in _LOOKERS) or _SECOND_BLOCK.search(line, opening.end()):
                yield line
            elif opening["call"]:
                looks.add(opening["call"])


class _Session:
    def __init__(self) -> None:
        self._tools = Tools()
        self._queue: deque[str] = deque(maxlen=100)
        self._place: tuple[object, ...] = ()
        self._is_subagent: bool | None = None

    def events(self, record: Record) -> Iterator[ev.Event]:
        kind = record.get("type")
        if kind == "queue-operation":
            self._follow_queue(record)
        if kind not in ("assistant", "user", "attachment"):
            return
        # Old clients wrote their subagents' turns into the main transcript.
        if self._is_subagent is None:
            self._is_subagent = bool(record.get("isSidechain"))
        if record.get("isSidechain") and not self._is_subagent:
            return

        place = (record.get("sessionId"), record.get("cwd"), record.get("gitBranch"))
        if place != self._place:
            self._place = place
            session, project, branch = (str(part or "") for part in place)
            yield ev.Place(session, project, branch, _time(record))

        if kind == "assistant":
            yield from self._assistant(record)
        elif kind == "user":
            yield from self._user(record)
        else:
            yield from prompts.from_attachment(record["attachment"])

    def still_queued(self) -> Iterator[ev.Event]:
        for text in self._queue:
            for event in prompts.from_text(text, by_person=True):
                yield ev.Queued(event.text) if isinstance(event, ev.Prompt) else event

    def _assistant(self, record: Record) -> Iterator[ev.Event]:
        message = record["message"]
        for block in prompts.blocks(message["content"]):
            if block["type"] == "tool_use":
                yield from self._tools.call(block)
            elif block["type"] == "text" and (text := block["text"].strip()):
                if record.get("isApiErrorMessage"):
                    yield ev.Trouble(text)
                elif message.get("model") != "<synthetic>":
                    yield ev.Said(text)

    def _user(self, record: Record) -> Iterator[ev.Event]:
        content = prompts.blocks(record["message"]["content"])
        results = [block for block in content if block["type"] == "tool_result"]
        for block in results:
            yield from self._tools.result(block, record.get("toolUseResult"))
        for event in prompts.from_message(record, prompts.text_of(content)):
            yield ev.Assignment(event.text) if self._is_subagent and isinstance(event, ev.Prompt) else event

    def _follow_queue(self, record: Record) -> None:
        text = prompts.text_of(record.get("content") or "")
        if record["operation"] == "enqueue":
            self._queue.append(text)
        elif record["operation"] == "popAll":
            self._queue.clear()
        elif text in self._queue:
            self._queue.remove(text)
        elif self._queue:
            self._queue.popleft()


def _time(record: Record) -> float:
    try:
        return datetime.fromisoformat(record["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError):
        return 0
