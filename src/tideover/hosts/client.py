"""Running a host's client: to ask it for usage, and to start work in it."""

from typing import NamedTuple, Protocol

from tideover.hosts.wire import Env
from tideover.quota.readings import Reading


class Usage(NamedTuple):
    """Every window that the account has now."""

    readings: tuple[Reading, ...]
    paid_extra: bool = False
    subscribed: bool = True  # false: the client says that it is signed in some other way


class Revival(NamedTuple):
    """A session to continue with nobody there."""

    session: str
    transcript: str
    prompt: str
    permission_mode: str  # as its events last gave it. It must get no more than this
    options: tuple[str, ...]  # see `Event.options`
    may_bypass: bool  # false: a mode that skips approvals or the sandbox is dropped
    max_turns: int  # 0 is no cap. The guard counts steps too, so a client with no such option leaves it out


class Client(Protocol):
    PROGRAM: str
    SHELL_VARIABLES: tuple[str, ...]  # any of these marks a shell that the agent itself runs

    def probe(self, env: Env) -> Usage | None:
        """Ask for the account's usage with no model request and no hooks. None if there is no current answer."""

    def resume_arguments(self, session: str, prompt: str, headless: bool) -> list[str]:
        """An empty prompt only opens the session."""

    def fresh_arguments(self, prompt: str, headless: bool) -> list[str]: ...

    def revive_arguments(self, revival: Revival) -> list[str]:
        """A headless run of the session as itself. Empty if the client cannot do that within these limits."""

    def wake_arguments(self, session: str, prompt: str) -> list[str]:
        """Gives a prompt to a session that is open and idle. Needed only where an event's `wake_by` is "command"."""
