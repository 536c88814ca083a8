"""Stored sessions and agents. A row holds only the fields that were set, so adding one needs no migration."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, dataclass_transform

from tideover import processes
from tideover.quota.cost import Conversation

State = Literal["working", "idle", "stopped", "closed"]


@dataclass_transform(kw_only_default=True)
class Record:
    """A dataclass in all but its import time."""

    def __init__(self, **fields: object) -> None:
        vars(self).update(fields)


class Attempt(NamedTuple):
    """A revive that has been started."""

    pid: int
    birth: str
    at: float
    answers: int  # the main agent's before it
    chain: int  # the session's before it
    max_turns: int
    answered: bool = False


class Session(Record):
    id: str
    host: str
    account: str = ""
    project: str = ""
    transcript: str = ""
    seen_at: float = 0
    state: State = "idle"
    prompted: bool = False

    pid: int = 0
    birth: str = ""
    attended: bool = False
    permission_mode: str = ""
    profile: Sequence[tuple[str, str]] = ()  # the variables that select the client's configuration
    path: str = ""  # its PATH, where the same client is found again
    options: Sequence[str] = ()

    activity: str = ""  # changes when the client has had a response, so that a repeated reading shows
    report: str = ""  # its latest readings; having any proves that it draws on the subscription
    answered_by: str = ""  # the account that those readings are of
    pushes: bool = False
    context_window: int = 0
    scheduled: Sequence[str] = ()  # the openings of prompts that timers will submit

    released: bool = False
    chain: int = 0  # automatic resumes since a person's last prompt
    chained_at: float = 0  # the reset that the chain last counted
    stop_reason: str = ""  # set from the moment that a stop is coming
    stop_window: str = ""
    stop_account: str = ""
    stop_used: float = 0  # the window's reading at the stop, which an early reset undercuts
    resets_at: float = 0
    wrapped_up_for: float = 0  # the reset of the window for which a wrap-up was asked
    reprieved: bool = False  # it was asked to wrap up for a stop that has lapsed, and has yet to be told
    cut_short: bool = False  # a stop ended its work, and it has not taken a step since
    stranded_by: str = ""  # the limit of one model that stopped subagents, until their parent does something about it
    stopped_agents: Sequence[str] = ()
    waiting_prompts: Sequence[str] = ()  # held, or turned away by a stop, and so not in the transcript
    context_stage: Literal["", "saved", "asked", "done"] = ""
    unfinished: bool = False  # its handoff describes work that nobody has finished or taken over
    handoff_reason: str = ""
    snapshot: str = ""  # the repository when the handoff was saved
    successor: str = ""
    relay_pid: int = 0  # the process that is starting the successor, until that has begun or failed
    relay_birth: str = ""
    uninstalled: bool = False  # its client still has hooks that have since been removed

    revival: Literal["", "armed", "offered"] = ""  # whether a job that is cut short goes on by itself, or if asked
    silent_exit: bool = False
    revive_at: float = 0  # the end of the cancel window, or of a back-off
    revive_failures: int = 0
    attempt: Sequence[object] = ()
    waker: int = 0  # names the one process that may wake it in place
    resumed_after: str = ""  # what last held up its job

    warned_this_turn: bool = False
    told: Sequence[str] = ()  # notices that a session gets only once
    unsaid_notice: str = ""  # what a deaf hook had to say
    unsaid_context: str = ""
    foretold: float = 0  # the reset of the window whose pause this turn has been told of

    def running(self) -> bool:
        """Whether its client is still there."""
        if self.reviving():
            return True
        if self.state == "closed":
            return False
        return processes.birth(self.pid) == self.birth != "" if self.pid else True

    def awaits_successor(self) -> bool:
        """If the relay has died, its successor may be at work, so the job counts as taken."""
        return bool(self.successor and self.relay_pid) and processes.birth(self.relay_pid) == self.relay_birth

    def reviving(self) -> bool:
        if not self.attempt:
            return False
        attempt = Attempt._make(self.attempt)
        return processes.birth(attempt.pid) == attempt.birth


class Agent(Record):
    session: str
    id: str  # empty for the main agent
    account: str = ""
    transcript: str = ""
    offset: int = -1  # how much of the transcript has been read; -1 before the first look
    model: str = ""
    seen_at: float = 0
    active: bool = False
    awaiting: bool = False  # its transcript ends with something that the model has yet to answer
    delegating: bool = False
    stilled: bool = False  # it waits to see whether a successor begins
    parked_for: str = ""  # the reset, and the window, that it has asked to wait for
    turn: str = ""
    admitted: bool = False  # its prompt has the seat for the request that it will ask about next
    past: Sequence[float] = ()
    answer: str = ""  # the latest response, which later rows may still add to
    answers: int = 0
    answer_units: float = 0
    answered_at: float = 0
    calls: Sequence[str] = ()  # that response's tool calls that have not yet finished

    @property
    def key(self) -> str:
        return f"{self.session}/{self.id}"

    @property
    def unseated_key(self) -> str:
        """Holds a seat for a request that it sent on a lease, once that has been revoked."""
        return f"{self.key} unseated"

    @property
    def conversation(self) -> Conversation:
        return Conversation._make(self.past) if self.past else Conversation()
