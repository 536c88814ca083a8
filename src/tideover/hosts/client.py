"""Running a host's client: to ask it for usage, and to start work in it."""

from typing import NamedTuple, Protocol

from tideover.hosts.wire import Env
from tideover.quota.readings import Reading


class Usage(NamedTuple):
    """Every window that the account has now."""

    readings: tuple[Reading, ...]
    paid_extra: bool = False


class Client(Protocol):
    PROGRAM: str
    SHELL_VARIABLES: tuple[str, ...]  # any of these marks a shell that the agent itself runs

    def probe(self, env: Env) -> Usage | None:
        """Ask for the account's usage with no model request and no hooks. None if there is no current answer."""

    def resume_arguments(self, session: str, prompt: str, headless: bool) -> list[str]:
        """An empty prompt only opens the session."""

    def fresh_arguments(self, prompt: str, headless: bool) -> list[str]: ...
