"""What passes between a host's hooks and the guard, in terms that name no host."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, Protocol

from tideover.quota.cost import Tokens
from tideover.quota.readings import WEEK, Reading

Env = Mapping[str, str]

HOOK_TIMEOUT = WEEK + 3600  # what installers give to hooks that may hold
MOST_TOKENS = 20_000_000
Kind = Literal[
    "start",  # a session opens
    "prompt",  # a prompt is about to be sent
    "overflow",  # a second hook on that prompt, where one answer is too short for a handoff
    "step",  # an agent is about to send its next request
    "launch",  # an agent is about to start a subagent
    "spawn",  # a subagent is about to send its first request
    "compact",
    "aside",  # a chance to say what a deaf hook could not. Its shim may skip it unless `signals.ask_for_aside` has run
    "escalation",  # an agent is about to call a tool that widens its own permissions. A `context` denies that
    "turn_end",
    "agent_end",  # a subagent has finished
    "failure",  # a request failed for good, which ends its agent's turn
    "interrupt",  # a person has broken off the turn
    "end",  # the session closes
    "usage",  # the client reports readings
    "command",  # the user typed one of our slash commands
]


class Wall(NamedTuple):
    """A refusal for lack of quota. A passing throttle is none. `limit_messages.wall` makes one from prose."""

    resets_at: float = 0  # 0 if the refusal does not say
    window: str = ""  # named as its readings are, if the refusal says which
    exact: bool = False  # the time comes from a field and not from prose
    cap: bool = False  # a limit on spending, which waiting does not lift


Turn = Literal["open", "finished", "interrupted", "failed"] | Wall


class Event(NamedTuple):
    """One hook call. A host sets what it knows, and the defaults describe a client with no quirks."""

    # Who is asking.
    kind: Kind
    session: str
    project: str
    transcript: str = ""  # the main agent's
    agent: str = ""  # empty for the main agent
    agent_transcript: str = ""
    model: str = ""
    context_window: int = 0
    turn: str = ""  # its id, if the host has one. A holder whose turn is gone leaves

    # How the client runs. A revive is kept within this.
    pid: int = 0  # if the host tells us
    attended: bool = False
    unmetered: bool = False  # this session pays some other way than its profile's account does
    permission_mode: str = ""
    options: tuple[str, ...] = ()  # the client's arguments that limit it

    # Of a prompt or a command.
    text: str = ""
    automatic: bool = False  # it comes from the client, and not from whoever started the session
    asks_again: bool = False  # a step will ask about the same request
    has_overflow: bool = False  # an "overflow" event comes with it

    # Of a step or a launch.
    call: str = ""  # the tool call that it follows or launches
    batch: tuple[str, ...] = ()  # the tool calls that it follows, where it follows several at once

    # Of a usage report.
    readings: tuple[Reading, ...] = ()
    activity: str = ""  # changes whenever the client has had a response
    pushed: bool = False  # readings arrive this way for every agent, so they can revoke a lease in time

    # Of a turn's end.
    scheduled: tuple[str, ...] | None = None  # prompts that timers will submit
    background: int = 0  # subagents that the client would abandon if this turn ended and they were then held

    # Of a failure.
    wall: Wall | None = None
    # How the idle client can be given a new turn. With "reply" the hook runs in the background and may wait, and
    # the reply's `context` is the prompt. With "command", `Client.wake_arguments` delivers it.
    wake_by: Literal["", "reply", "command"] = ""
    continues_within: float = 0  # the client goes on by itself after a reset that is this near

    # Whether the session's end is an accident.
    deliberate: bool = False  # of an end: it was asked for, and is no hang-up or shutdown
    silent_exit: bool = False  # Ctrl-C may end this client with no trace

    # What this hook can do while it waits.
    patience: float = WEEK  # how long the host lets it wait
    cancelled: Callable[[], bool] | None = None  # polled, where a cancel sends it no signal
    show: Callable[[str], None] | None = None  # puts a line before the user

    # What its answer can do.
    deaf: bool = False  # the host waits for this hook and ignores its answer, so a stop holds and words are kept
    stoppable: bool | None = None  # whether an answer can end the turn, where that does not follow from `deaf`
    hides_stop: bool = False  # the headless client prints nothing that a hook says
    needs_killing: bool = False  # the headless client exits 0 on every signal that it can catch

    @property
    def can_stop(self) -> bool:
        return not self.deaf if self.stoppable is None else self.stoppable


class Reply(NamedTuple):
    """The empty reply means go."""

    stop: str = ""  # end the turn, and show this
    notice: str = ""  # for the user
    context: str = ""  # for the model; at the end of a turn, it asks for one more
    declined: str = ""  # why a launch does not happen, though the turn goes on
    leased: bool = False
    near_line: bool = False
    mid_turn: bool = False  # it answers a command that was typed while agents work or wait


class Output(NamedTuple):
    stdout: str = ""
    stderr: str = ""
    status: int = 0


class Account(NamedTuple):
    id: str  # starts with the host's name and a colon
    prior: float  # a cautious guess at points per unit of its shortest window
    metered: bool = True  # false for an API key or a cloud provider
    paid_extra: bool = False
    probe_gap: float = 75  # seconds within which a second probe could only repeat the first
    polled: bool = False  # responses bring no reading, so a probe is the only way to one
    # Given a time, when its day ends. Set where no usage is reported, so that requests are counted
    # against the setting `hosts.HOST.daily_requests`.
    day_end: Callable[[float], float] | None = None
    bills_headless: bool = False  # the environment has a key that a headless run, and only that, would pay with


class Response(NamedTuple):
    id: str
    model: str
    tokens: Tokens
    at: float
    cache_life: float
    calls: tuple[str, ...] = ()

    def is_sound(self) -> bool:
        """A damaged record can hold anything, and one absurd count would pause the account."""
        counts = all(type(count) is int and 0 <= count < MOST_TOKENS for count in self.tokens)
        return counts and type(self.id) is type(self.model) is str


class Progress(NamedTuple):
    """What a transcript has gained."""

    offset: int
    responses: tuple[Response, ...] = ()
    readings: tuple[Reading, ...] = ()  # one whose `at` is 0 came with the agent's latest response
    compacted: bool = False
    awaiting: bool | None = None  # whether the last word is a prompt or a result, so that a request is due
    turn: Turn | None = None  # what the last word says of the turn, which a hook may never tell
    context_window: int = 0
    delegating: bool | None = None  # whether the agent does nothing but wait for its subagents
    emptied: bool = False  # the client has taken back the only prompt, and so will not open the session again


class Wire(Protocol):
    """The part of a host that runs in every hook. It imports little, and only from the standard library.

    Where payloads can be large, it may also have `abridge(channel, stdin)`, which reads only the JSON that it needs.
    """

    PROFILE_VARIABLES: tuple[str, ...]  # those that select the client's configuration
    RELEASE_HINT: str  # how to go on from inside a held client; `{session}` stands for the session's id

    def parse(self, channel: str, payload: dict[str, Any], env: Env, now: float) -> Event | None:
        """None if the guard has nothing to do with this call."""

    def render(self, channel: str, event: Event, reply: Reply) -> Output: ...

    def account(self, env: Env) -> Account: ...

    def progress(self, transcript: str, offset: int) -> Progress: ...
