"""Adds what subagents did, from their own transcripts, to the events of their session."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tideover.handoff import events as ev
from tideover.handoff import jsonl
from tideover.hosts.claude.reader_tools import running_subagent
from tideover.hosts.transcripts import credited


class Subagents:
    def __init__(self, folder: Path, read: Callable[[Path], Iterator[ev.Event]]) -> None:
        self._unread = {file.stem.removeprefix("agent-"): file for file in sorted(folder.glob("agent-*.jsonl"))}
        self._read = read
        self._broken_calls: set[str] = set()

    def woven_into(self, events: Iterable[ev.Event]) -> Iterator[ev.Event]:
        """The events, with each subagent's own at the point where it ended."""
        for event in events:
            yield event
            if not self._unread:
                continue
            if isinstance(event, ev.Worker) and event.state != "running" and event.id in self._unread:
                yield from self._work_of(event)
            elif isinstance(event, ev.Result) and event.outcome in ("failed", "interrupted"):
                self._broken_calls.add(event.id)

    def unfinished(self) -> Iterator[ev.Event]:
        """The rest. Until a foreground subagent has ended well, its parent's transcript does not even have its id."""
        for id, transcript in list(self._unread.items()):
            try:
                launch = jsonl.decode(transcript.with_suffix(".meta.json").read_bytes())
            except (OSError, ValueError):
                continue  # The client's own errands, such as compaction, have transcripts here too.
            if id in self._unread:
                worker = running_subagent(id, str(launch.get("description", "")), str(launch.get("toolUseId", "")))
                if worker.call in self._broken_calls:
                    worker = worker._replace(state="stopped")
                yield worker
                yield from self._work_of(worker)

    def _work_of(self, worker: ev.Worker) -> Iterator[ev.Event]:
        return self.woven_into(self._own_events(worker, self._unread.pop(worker.id)))

    def _own_events(self, worker: ev.Worker, transcript: Path) -> Iterator[ev.Event]:
        last_words = yield from credited(self._read(transcript), worker.id)
        if last_words and (worker.state != "finished" or not worker.result):
            yield worker._replace(result=last_words)
