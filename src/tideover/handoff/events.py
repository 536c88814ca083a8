"""What happened in a session, in terms that fit every agent. A host's reader yields these in order.

Their text is raw: it may hold secrets and terminal escapes, and is cleaned only on its way into a handoff.
"""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, get_args

GUARD_PREFIX = "[tideover"
WRAP_UP_MARKER = "[tideover wrap-up]"
HANDOFF_MARKER = "[tideover handoff]"

_OVERHEAD = 70  # bytes that a command takes besides its letters

Outcome = Literal["ok", "failed", "not run", "interrupted", "in background", "ended in background", "unrecorded"]
TaskStatus = Literal["pending", "in progress", "done", "dropped"]
Ending = tuple[Outcome, str]  # of a command, with its output
WorkerState = Literal["running", "finished", "failed", "stopped"]


class Place(NamedTuple):
    """Where the session runs. Empty fields say nothing; `time` is in epoch seconds."""

    session: str = ""
    project: str = ""
    branch: str = ""
    time: float = 0


class Prompt(NamedTuple):
    """Words that a person wrote, and nothing that the client wrapped around them."""

    text: str


class Queued(NamedTuple):
    """A person's prompt that the agent has not seen when the transcript ends."""

    text: str


class Answer(NamedTuple):
    """A person's choice in a dialog that the agent opened."""

    question: str
    text: str


class Assignment(NamedTuple):
    """The job that a subagent got from its parent, in the subagent's own transcript."""

    text: str


class Injected(NamedTuple):
    """Text that a hook gave to the model."""

    text: str


class Said(NamedTuple):
    """What the agent wrote to the user."""

    text: str


class Summary(NamedTuple):
    """What replaced the conversation at a compaction."""

    text: str


class Task(NamedTuple):
    """A new task, or news of a known one, whose empty fields then keep their values."""

    id: str
    title: str = ""
    status: TaskStatus | None = None


class Plan(NamedTuple):
    """The whole task list, in place of the one before."""

    tasks: tuple[Task, ...]


class Edit(NamedTuple):
    id: str
    paths: tuple[str, ...]
    by: str = ""  # the id of the subagent that made the call, if one did


class Command(NamedTuple):
    id: str
    text: str
    by: str = ""


class ToolCall(NamedTuple):
    """A call of any other tool that may change something. Readers leave out the tools that only look."""

    id: str
    tool: str
    subject: str = ""
    by: str = ""


class Result(NamedTuple):
    """The end of the `Edit`, `Command` or `ToolCall` with this id."""

    id: str
    outcome: Outcome
    output: str = ""


class Routine:
    """A stretch of talk, commands that ended and edits that succeeded, which stands for all of their events."""

    def __init__(self) -> None:
        self.said: list[str] = []
        self.commands: list[str] = []
        self.endings: list[Ending | Callable[[], Ending]] = []  # one for each command
        self.printed = 0  # the bytes that all their output takes
        self.edited: list[str] = []  # a path for each edit
        self.before_last_edit = 0  # how many of the commands began before the last edit ended
        self.by = ""

    def say(self, text: str) -> None:
        if text := text.strip():
            self.said.append(text)

    def run(self, command: str, outcome: Outcome, output: str) -> None:
        self.commands.append(command)
        self.endings.append((outcome, output))
        self.printed += output.__sizeof__()

    def run_unread(self, command: str, ending: Callable[[], Ending], printed: int) -> None:
        """For an ending that is slow to work out. Few are ever asked for."""
        self.commands.append(command)
        self.endings.append(ending)
        self.printed += printed

    def edit(self, path: str) -> None:
        self.edited.append(path)
        self.before_last_edit = len(self.commands)

    def credit(self, subagent: str) -> str:
        """Makes it a subagent's work, and returns its last words, which were not said to the user."""
        said, self.said, self.by = self.said, [], self.by or subagent
        return said[-1] if said else ""

    @property
    def weight(self) -> int:
        """Roughly, since weighing each would be slow."""
        return "".join(self.said + self.commands).__sizeof__() + _OVERHEAD * len(self.commands) + self.printed

    @property
    def events(self) -> int:
        return len(self.said) + 2 * (len(self.commands) + len(self.edited))


class Worker(NamedTuple):
    """A subagent or background job, or news of a known one, whose empty fields then keep their values."""

    id: str
    state: WorkerState
    kind: str = ""
    title: str = ""
    result: str = ""
    to_continue: str = ""
    call: str = ""  # the id of the call that started it
    exit_code: str = ""


class Trouble(NamedTuple):
    """Why a turn broke off: a service error, a usage limit or an interruption."""

    text: str


class Unreadable(NamedTuple):
    """A record that was skipped because it made no sense."""


Call = Edit | Command | ToolCall
Words = Prompt | Queued | Answer | Assignment | Injected | Said | Summary
Event = Place | Words | Task | Plan | Call | Result | Routine | Worker | Trouble | Unreadable

_ALL_TEXT = frozenset({*get_args(Words), Command, ToolCall, Result, Worker, Trouble})


def weight_of(texts: Iterable[str]) -> int:
    """The bytes that they take in memory, where one emoji makes each letter of its text take four."""
    return sum(map(str.__sizeof__, texts))


def weigh(event: Event) -> int:
    """Raises TypeError for a text that is none: readers pass on what a record holds, even a damaged one."""
    if isinstance(event, Routine):
        return event.weight
    texts: Iterable[Any] = event
    if type(event) not in _ALL_TEXT:
        match event:
            case Edit():
                texts = (event.id, event.by, *event.paths)
            case Place():
                texts = event[:3]
            case Task():
                texts = event[:2]
            case Plan():
                return sum(map(weigh, event.tasks))
            case _:
                return 0
    return weight_of(texts)
