"""Reads Gemini CLI's transcripts. A message is written again, whole, each time that it changes."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tideover.handoff import events as ev
from tideover.handoff import jsonl
from tideover.handoff.jsonl import Record
from tideover.hosts import tail
from tideover.hosts.gemini import reader_tools as tools
from tideover.hosts.gemini.reader_routine import routine_in
from tideover.hosts.gemini.usage import CANCELS
from tideover.hosts.transcripts import in_bulk, inside

_OPENING = re.compile(
    rb'\{"(?:\$set"|id":"(?P<id>[^"]++)","timestamp":"[^"]*+","type":"'
    rb'(?:(?P<response>gemini)|user","content":\[\{"functionResponse))'
)
_WORKSPACE = re.compile(r"Workspace Directories:\**\s+- (.+)")
_CALLS = b',"toolCalls":['
_DISPLAY = b',"resultDisplay":'


def read(path: str) -> Iterator[ev.Event]:
    session = _Session(Path(path))
    yield from in_bulk(_skim(jsonl.batches(path)), session)
    yield from session.unfinished_subagents()


def _skim(batches: Iterable[list[bytes]]) -> Iterator[list[bytes]]:
    """Drops bookkeeping, the copies of tool results, and each version of a response that the next line replaces."""
    held, held_id = b"", b""
    for lines in batches:
        kept = []
        for line in lines:
            opening = _OPENING.match(line)
            if opening and opening.lastgroup != "response":
                continue
            id = opening["id"] if opening else b""
            if held and not (id == held_id and line.endswith((b"}\n", b"}\r\n"))):
                kept.append(_trimmed(held))
            held, held_id = line if opening else b"", id
            if not opening:
                kept.append(line)
        yield kept
    yield [_trimmed(held)]


def _trimmed(response: bytes) -> bytes:
    """Without its thoughts, and with no more of a single call than matters. The patterns cannot match in a string."""
    calls = response.find(_CALLS)
    thoughts = response.find(b',"thoughts":[', 0, calls)
    if calls < 0 or thoughts < 0:
        return response
    words, first = response[:thoughts], response.find(b',"args":', calls)
    if response.find(b'},{"id":"', first) >= 0:
        return words + response[calls:]
    if response[calls:first].rpartition(b'"name":"')[2][:-1].decode(errors="replace") in tools.LOOKERS:
        return words + b"}"
    display = response.find(_DISPLAY, first)
    return words + (response[calls:display] + b"}]}" if display > 0 else response[calls:])


class _Session:
    def __init__(self, path: Path, by: str = "") -> None:
        self._path, self._by = path, by
        self._subagents: dict[str, Path] = {}
        self._recent: dict[str, bool] = {}  # the ids of responses and calls, and whether all of each has been told
        self._is_replaying = False

    def events(self, line: bytes) -> Iterator[ev.Event]:
        if line.startswith((b'{"$patch"', b'{"$rewindTo"')):
            self._is_replaying = False
        elif line.strip():
            record = jsonl.decode(line)
            kind = record.get("type")
            if kind == "gemini":
                yield from self._response(record)
            elif kind == "user":
                yield from self._user(record)
            elif kind == "error" or (kind == "info" and record["content"] in CANCELS):
                yield ev.Trouble(str(record["content"]))
            elif "projectHash" in record:
                folder = self._path.with_name(Path(record["sessionId"]).name)
                self._subagents = {file.stem: file for file in sorted(folder.glob("*.jsonl"))}
                yield ev.Place(str(record["sessionId"]), time=tail.epoch(record.get("startTime")))

    def routine(self, lines: list[bytes], start: int) -> tuple[ev.Routine, int]:
        return routine_in(lines, start, self._recent, self._is_news)

    def go_on(self) -> Iterable[ev.Event]:
        return ()  # a call may be written again, with its result, at any time

    def unfinished_subagents(self) -> Iterator[ev.Event]:
        """Their parent learns their ids only with their results."""
        for id in list(self._subagents):
            yield from self._subagent(id, "running")

    def _user(self, record: Record) -> Iterator[ev.Event]:
        content = record["content"]
        texts = [content] if isinstance(content, str) else [part["text"] for part in content if "text" in part]
        if not texts or self._is_replaying:
            return
        if texts[0].startswith("<session_context>"):
            if workspace := _WORKSPACE.search(texts[0]):
                yield ev.Place(project=workspace[1].strip())
        elif texts[0].lstrip().startswith(("<state_snapshot>", "<scratchpad>")):
            self._is_replaying = True  # the messages that a compaction keeps follow, under new ids
            yield ev.Summary(inside("state_snapshot", texts[0]) or texts[0])
        else:
            yield from self._prompt(texts, record.get("displayContent"))

    def _prompt(self, texts: list[str], typed: list[Record] | None) -> Iterator[ev.Event]:
        """The first text is the person's. Files that it names, and what hooks add, come after it."""
        words = (typed[0]["text"] if isinstance(typed, list) and typed else texts[0]).strip()
        if words and not words.startswith(("<hook_context>", "System: ")):
            yield ev.Assignment(words) if self._by else ev.Prompt(words)
        yield from (event for text in texts for event in tools.injected(text))

    def _response(self, record: Record) -> Iterator[ev.Event]:
        content = record["content"]
        if not isinstance(content, str):  # written back from the client's history
            return
        if content.strip() and self._is_news(record["id"], True):
            yield ev.Said(content.strip())
        for call in record.get("toolCalls") or ():
            if call["name"] in tools.LOOKERS:
                continue
            id, is_over = call["id"], call.get("status") in tools.OUTCOMES
            is_known = id in self._recent
            if self._is_news(id, is_over):
                yield from () if is_known else tools.start(call, self._by)
                if is_over and call.get("agentId"):
                    yield from self._subagent(call["agentId"], *tools.report(call), call=id)
                yield from tools.end(call) if is_over else ()

    def _is_news(self, id: str, is_final: bool) -> bool:
        if self._recent.get(id):
            return False
        self._recent[id] = is_final
        if len(self._recent) > 2000:
            for old in list(self._recent)[:-200]:
                del self._recent[old]
        return True

    def _subagent(self, id: str, state: ev.WorkerState, result: str = "", call: str = "") -> Iterator[ev.Event]:
        title = last_words = ""
        if (path := self._subagents.pop(id, None)) and not self._by:
            for event in in_bulk(_skim(jsonl.batches(path)), _Session(path, by=id)):
                if isinstance(event, ev.Command | ev.Edit | ev.ToolCall | ev.Result):
                    yield event
                elif isinstance(event, ev.Routine):
                    last_words = event.credit(id) or last_words
                    yield event
                elif isinstance(event, ev.Assignment):
                    title = title or event.text
                elif isinstance(event, ev.Said):
                    last_words = event.text
        yield ev.Worker(id, state, "subagent", title, result or last_words, "To continue it, invoke it again.", call)
