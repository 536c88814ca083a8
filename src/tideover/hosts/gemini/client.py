"""Running Gemini CLI."""

import re

from tideover.hosts.client import Revival, Usage
from tideover.hosts.wire import Env

PROGRAM = "gemini"
SHELL_VARIABLES = ("GEMINI_CLI",)


def probe(env: Env) -> Usage | None:
    """The client tells its quota to nothing but its own footer, and Google forbids others to use its login."""
    return None


def resume_arguments(session: str, prompt: str, headless: bool) -> list[str]:
    return ["--resume", session, *fresh_arguments(prompt, headless)]


def fresh_arguments(prompt: str, headless: bool) -> list[str]:
    text = re.sub(r"(?<!\\)@", r"\\@", prompt)  # or the client would read the file that a word such as @.env names
    return [f"--prompt={text}" if headless else f"--prompt-interactive={text}"] if prompt else []


def revive_arguments(revival: Revival) -> list[str]:
    mode = revival.permission_mode or "default"
    if mode == "yolo" and not revival.may_bypass:
        mode = "default"
    return [*revival.options, f"--approval-mode={mode}", *resume_arguments(revival.session, revival.prompt, True)]
