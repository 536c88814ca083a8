"""Running Cursor's command-line client."""

from tideover.hosts.client import Revival, Usage
from tideover.hosts.wire import Env

PROGRAM = "cursor-agent"
SHELL_VARIABLES = ("CURSOR_AGENT",)


def probe(env: Env) -> Usage | None:
    """Cursor tells its usage only to a caller that holds the login."""
    return None


def resume_arguments(session: str, prompt: str, headless: bool) -> list[str]:
    return ["--resume", session, *fresh_arguments(prompt, headless)]


def fresh_arguments(prompt: str, headless: bool) -> list[str]:
    return [*(["--print"] if headless else []), *(["--", prompt] if prompt else [])]


def revive_arguments(revival: Revival) -> list[str]:
    """No hook tells a session's permissions, so there is no keeping within them."""
    return []
