"""Reads Claude Code's transcripts: one JSON record to a line, and one content block to a record."""

from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from tideover.handoff import events as ev
from tideover.handoff import jsonl
from tideover.handoff.jsonl import Record
from tideover.hosts.claude import reader_prompts as prompts
from tideover.hosts.claude.reader_routine import NO_MODEL, routine_in
from tideover.hosts.claude.reader_skim import skim
from tideover.hosts.claude.reader_subagents import Subagents
from tideover.hosts.claude.reader_tools import Tools
from tideover.hosts.transcripts import in_bulk


def read(path: str) -> Iterator[ev.Event]:
    subagents = Subagents(Path(path).with_suffix("") / "subagents", _read_file)
    yield from subagents.woven_into(_read_file(path))
    yield from subagents.unfinished()


def _read_file(path: str | Path) -> Iterator[ev.Event]:
    session = _Session()
    yield from in_bulk(skim(jsonl.batches(path)), session)
    yield from session.still_queued()


class _Session:
    def __init__(self) -> None:
        self._tools = Tools()
        self._queue: deque[str] = deque(maxlen=100)
        self._place: tuple[object, ...] = ()
        self._is_subagent: bool | None = None

    def events(self, line: bytes) -> Iterator[ev.Event]:
        record = jsonl.decode(line)
        kind = record.get("type") or record["message"]["role"]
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
        if place != self._place and any(place):
            self._place = place
            session, project, branch = (str(part or "") for part in place)
            yield ev.Place(session, project, branch, _time(record))

        if kind == "assistant":
            yield from self._assistant(record)
        elif kind == "user":
            yield from self._user(record)
        else:
            yield from prompts.from_attachment(record["attachment"])

    def routine(self, lines: list[bytes], start: int) -> tuple[ev.Routine, int]:
        return routine_in(lines, start, self._place, self._is_subagent, self._tools.awaited)

    def go_on(self) -> Iterable[ev.Event]:
        return ()  # a result names its call, and may come at any time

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
                elif message.get("model") != NO_MODEL:
                    yield ev.Said(text)

    def _user(self, record: Record) -> Iterator[ev.Event]:
        words = []
        for block in prompts.blocks(record["message"]["content"]):
            if block["type"] == "tool_result":
                yield from self._tools.result(block, record.get("toolUseResult"))
            elif block["type"] == "text":
                words.append(block["text"])
        for event in prompts.from_message(record, "\n".join(words)) if words else ():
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
