"""Folds a stream of events into what a successor needs. Every collection is bounded, so any length of session fits."""

import re
from bisect import bisect
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Reversible, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from tideover.handoff import events as ev
from tideover.handoff.runs import LONGEST_GIST, MOST_KEPT, Commands, Files, Run
from tideover.handoff.text import LONGEST_TEXT, clean, clip, ends, opening

MOST_OF_A_TASK = 5  # commands
LARGEST_BACKLOG = 4_000_000  # bytes taken in before the commands are sifted and old texts are lightened
ROOM_FOR_RUNS = 5_000_000  # bytes. The newest calls are kept whole within this, which 200 long outputs do not fill
ROOM_FOR_WORDS = 1_500_000  # the same, for each kind of words

_ASSENT = re.compile(
    r"(?i)(?:(?:y|yes|yeah|yep|no|ok|okay|sure|go|on|ahead|do|it|that|both|please|continue|proceed|sounds|looks|good"
    r"|lgtm|fine|thanks|hi|hello|option|[a-d]|\d\d?|好的?|是的?|可以|继续|はい)(?:\W+|$))+"
)
_RULE = re.compile(r"(?i)\b(?:never|always|don.?t|do not|must|instead|only|wrong|stop|avoid)\b|^no\b|不要|必须")

# A job's output is not in the transcript, so its end shows no more than its exit status.
_OUTCOME_OF_JOB: dict[str, ev.Outcome] = {
    "finished": "ended in background",
    "failed": "failed",
    "stopped": "interrupted",
}

Value = TypeVar("Value")


class Instruction(NamedTuple):
    turn: int
    text: str
    replies_to: str = ""

    @property
    def is_rule(self) -> bool:
        return _RULE.search(self.text) is not None

    @property
    def is_assent(self) -> bool:
        return len(self.text) < 60 and _ASSENT.fullmatch(self.text.strip()) is not None

    def lightened(self) -> "Instruction":
        """Both of its ends stay, as a rule often follows what was pasted."""
        text, replies_to = (_bounded(words, LONGEST_GIST) for words in (self.text, self.replies_to))
        return Instruction(self.turn, text, replies_to)


@dataclass(slots=True)
class Work:
    """A task, and what was done while it was in progress."""

    title: str
    status: ev.TaskStatus = "pending"
    files: Files = field(default_factory=Files)
    commands: deque[Run] = field(default_factory=lambda: deque(maxlen=MOST_OF_A_TASK))


class Digest:
    def __init__(self, events: Iterable[ev.Event]) -> None:
        self.turn = 0  # counts events, and so orders them
        self.place = ev.Place()
        self.goal = ""
        self.assignment = ""
        self.earlier_handoff: deque[str] = deque(maxlen=2)  # it can come in two parts
        self.instructions: deque[Instruction] = deque(maxlen=MOST_KEPT)
        self.old_rules: deque[Instruction] = deque(maxlen=MOST_KEPT)
        self.forgotten_instructions = 0
        self.queued: deque[str] = deque(maxlen=MOST_KEPT)
        self.said: deque[str] = deque(maxlen=MOST_KEPT)
        self.notes: deque[str] = deque(maxlen=10)
        self.notes_are_current = False
        self.summary = ""
        self.tasks: dict[str, Work] = {}
        self.workers: dict[str, ev.Worker] = {}
        self.unanswered: dict[str, Run] = {}
        self.tool_calls: deque[Run] = deque(maxlen=MOST_KEPT)
        self.commands = Commands()
        self.edited = Files()
        self.last_edit = 0  # a turn
        self.failed_edits: dict[str, Run] = {}
        self.trouble = ""
        self.unreadable = 0
        self.read_error = ""
        self._last_said = ""
        self._in_progress: list[Work] = []
        self._in_background: dict[str, Run] = {}

        takers: dict[type, Callable[[Any], object]] = {
            ev.Command: self._start_command,
            ev.Edit: self._start,
            ev.Result: self._finish,
            ev.Said: self._hear_agent,
            ev.Routine: self._take_routine,
        }
        backlog = 0
        try:
            for event in events:
                self.turn += 1
                try:
                    backlog += ev.weigh(event)
                except TypeError:
                    self.unreadable += 1
                    continue
                takers.get(type(event), self._take_rare)(event)
                if backlog > LARGEST_BACKLOG:
                    self._make_room()
                    backlog = 0
        except OSError as error:
            self.read_error = str(error)
        self.commands.sift()

    def _make_room(self) -> None:
        """A bound on their number is not enough where texts are huge, so the older ones then give up their bulk."""
        self.commands.sift()
        runs = {id(run): run for run in self._runs()}.values()
        for run in _beyond(ROOM_FOR_RUNS, sorted(runs, key=lambda run: run.turn), lambda run: run.weight):
            run.lighten()
        for spoken in (self.instructions, self.old_rules):
            for said in _beyond(ROOM_FOR_WORDS, spoken, lambda said: ev.weight_of((said.text, said.replies_to))):
                spoken[spoken.index(said)] = said.lightened()
        for worker in _beyond(ROOM_FOR_WORDS, self.workers.values(), lambda it: ev.weight_of((it.title, it.result))):
            self.workers[worker.id] = worker._replace(
                title=opening(worker.title, LONGEST_GIST), result=_bounded(worker.result, LONGEST_GIST)
            )
        for text in _beyond(ROOM_FOR_WORDS, self.queued, str.__sizeof__):
            self.queued[self.queued.index(text)] = _bounded(text, LONGEST_GIST)
        for text in _beyond(ROOM_FOR_WORDS, self.said, str.__sizeof__):
            if len(text) > LONGEST_GIST:  # a handoff has room for few of the newer ones
                self.said.remove(text)

    def _runs(self) -> Iterator[Run]:
        for runs in (self.commands.last, self.commands.lasting, self.tool_calls):
            yield from runs
        for by_name in (self.unanswered, self._in_background, self.failed_edits):
            yield from by_name.values()
        for work in self.tasks.values():
            yield from work.commands

    def _take_rare(self, event: ev.Event) -> None:
        match event:
            case ev.ToolCall():
                self.tool_calls.append(self._start(event))
            case ev.Prompt(text) | ev.Injected(text) if text.startswith(ev.GUARD_PREFIX):
                self._hear_guard(text)
            case ev.Prompt(text):
                self._hear_user(Instruction(self.turn, _bounded(text)))
            case ev.Answer(question, text):
                self._remember(Instruction(self.turn, _bounded(text), _bounded(question)))
            case ev.Queued(text):
                self.queued.append(_bounded(text))
            case ev.Assignment(text):
                self.assignment = self.assignment or text
            case ev.Summary(text):
                self.summary = text
            case ev.Plan(tasks):
                self.tasks = {task.id: self.tasks[task.id] for task in tasks if task.id in self.tasks}
                self._update_tasks(tasks)
            case ev.Task():
                self._update_tasks([event])
            case ev.Worker():
                self._update_worker(event)
            case ev.Place(session, project, branch, time):
                # A session may wander into other folders; its project is where it began.
                old = self.place
                self.place = ev.Place(
                    session or old.session, old.project or project, branch or old.branch, old.time or time
                )
            case ev.Trouble(text):
                self.trouble = text
            case ev.Unreadable():
                self.unreadable += 1

    def _take_routine(self, routine: ev.Routine) -> None:
        """Leaves all as the events would that it stands for, and spends nothing on those that it would let go."""
        if not routine.by:
            self.trouble = ""
        if routine.said:
            spoken, said = self.notes if self.notes_are_current else self.said, routine.said[-MOST_KEPT:]
            spoken += map(_bounded, said) if max(map(len, said)) > LONGEST_TEXT else said
            self._last_said = spoken[-1]
        self.commands.add_routine(routine, self.turn)
        for work in self._in_progress:
            work.commands += self.commands.newest(min(len(routine.commands), MOST_OF_A_TASK))
        if routine.edited:
            self._note_edits(routine.edited, self.turn + routine.before_last_edit)
        self.turn += routine.events - 1

    def _hear_agent(self, said: ev.Said) -> None:
        self._last_said, self.trouble = _bounded(said.text), ""
        (self.notes if self.notes_are_current else self.said).append(self._last_said)

    def _hear_user(self, instruction: Instruction) -> None:
        self.notes_are_current = False
        asked = "?" in self._last_said[-200:] and len(instruction.text) < 80
        if not (self.goal or self.earlier_handoff or instruction.is_assent):
            self.goal = instruction.text
        elif asked or instruction.is_assent:
            self._remember(instruction._replace(replies_to=self._last_said))
        else:
            self._remember(instruction)
        self._last_said = ""

    def _remember(self, instruction: Instruction) -> None:
        if len(self.instructions) == MOST_KEPT:
            oldest = self.instructions[0]
            if oldest.is_rule and len(self.old_rules) < MOST_KEPT:
                self.old_rules.append(oldest)
            else:
                self.forgotten_instructions += 1
        self.instructions.append(instruction)

    def _hear_guard(self, text: str) -> None:
        if text.startswith(ev.HANDOFF_MARKER):
            self.earlier_handoff.append(text)
        elif f"\n{ev.WRAP_UP_MARKER}" in f"\n{text}":  # it may follow other news
            self.said += self.notes
            self.notes.clear()
            self.notes_are_current = True

    def _start(self, call: ev.Call) -> Run:
        run = Run(call, self.turn)
        if not call.by:
            self.trouble = ""
        _put(self.unanswered, call.id, run)
        return run

    def _start_command(self, command: ev.Command) -> None:
        run = self._start(command)
        self.commands.add(run)
        for work in self._in_progress:
            work.commands.append(run)

    def _finish(self, result: ev.Result) -> None:
        id, outcome, output = result
        run = self.unanswered.pop(id, None) or self._in_background.pop(id, None)
        if run is None:
            return
        run.outcome, run.output = outcome, ends(output)
        if outcome == "in background":
            _put(self._in_background, id, run)
        if type(run.call) is ev.Edit and run.call.paths:
            if outcome == "ok":
                self._note_edits(run.call.paths, self.turn)
            else:
                for path in run.call.paths:
                    _put(self.failed_edits, path, run)

    def _note_edits(self, paths: Sequence[str], turn: int) -> None:
        self.last_edit = turn
        self.edited.add(paths)
        for work in self._in_progress:
            work.files.add(paths)
        for path in paths if self.failed_edits else ():
            self.failed_edits.pop(path, None)

    def _update_tasks(self, tasks: Iterable[ev.Task]) -> None:
        for task in tasks:
            work = self.tasks.setdefault(task.id, Work(f"task {task.id}"))
            work.title, work.status = task.title or work.title, task.status or work.status
        if len(self.tasks) > MOST_KEPT:
            del self.tasks[min(self.tasks, key=lambda id: self.tasks[id].status not in ("done", "dropped"))]
        self._in_progress = [work for work in self.tasks.values() if work.status == "in progress"]

    def _update_worker(self, news: ev.Worker) -> None:
        old = self.workers.get(news.id, news)
        worker = news._replace(
            kind=old.kind or news.kind,
            title=old.title or news.title,
            result=_bounded(news.result) or old.result,
            to_continue=old.to_continue or news.to_continue,
            call=old.call or news.call,
            exit_code=news.exit_code or old.exit_code,
        )
        if worker.state != "running" and (run := self._in_background.pop(worker.call, None)):
            run.outcome, run.exit_code = _OUTCOME_OF_JOB[worker.state], worker.exit_code
        _put(self.workers, news.id, worker)


def _put(recent: dict[str, Value], key: str, value: Value) -> None:
    """Makes `key` the newest entry, and lets the oldest go when there are too many."""
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > MOST_KEPT:
        del recent[next(iter(recent))]


def _beyond(room: int, oldest_first: Reversible[Value], weigh: Callable[[Value], int]) -> list[Value]:
    """Those for which the newer ones leave no room."""
    newest_first = list(reversed(oldest_first))
    return newest_first[bisect(list(accumulate(map(weigh, newest_first))), room) + 1 :]


def _bounded(text: str, limit: int = LONGEST_TEXT) -> str:
    return text if len(text) <= limit else clip(clean(text), limit)
