"""What happened in a session, in terms that fit every agent. A host's reader yields these in order.

Their text is raw: it may hold secrets and terminal escapes, and is cleaned only on its way into a handoff.
"""

from typing import Literal, NamedTuple, get_origin

GUARD_PREFIX = "[tideover"
WRAP_UP_MARKER = "[tideover wrap-up]"
HANDOFF_MARKER = "[tideover handoff]"

Outcome = Literal["ok", "failed", "not run", "interrupted", "in background", "ended in background", "unrecorded"]
TaskStatus = Literal["pending", "in progress", "done", "dropped"]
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


class Worker(NamedTuple):
    """A subagent or background job, or news of a known one, whose empty fields then keep their values."""

    id: str
    state: WorkerState
    kind: str = ""
    title: str = ""
    result: str = ""
    to_continue: str = ""
    call: str = ""  # the id of the call that started it


class Trouble(NamedTuple):
    """Why a turn broke off: a service error, a usage limit or an interruption."""

    text: str


class Unreadable(NamedTuple):
    """A record that was skipped because it made no sense."""


Call = Edit | Command | ToolCall
Words = Prompt | Queued | Answer | Assignment | Injected | Said | Summary
Event = Place | Words | Task | Plan | Call | Result | Worker | Trouble | Unreadable

_TEXT_FIELDS = {
    kind: [
        place for place, hint in enumerate(kind.__annotations__.values()) if hint is str or get_origin(hint) is Literal
    ]
    for kind in Event.__args__
}


def is_sound(event: Event) -> bool:
    """Readers pass on what a record holds, and in a damaged one that can be anything."""
    fields: tuple[object, ...] = event
    for place in _TEXT_FIELDS[type(event)]:
        if type(fields[place]) is not str:
            return False
    if type(event) is Edit:
        return all(type(path) is str for path in event.paths)
    return type(event) is not Plan or all(map(is_sound, event.tasks))
