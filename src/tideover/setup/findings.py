"""What `doctor` reports. Every finding that is not good comes with its fix."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["ok", "warning", "fault"]
    text: str
    fix: str = ""


def ok(text: str) -> Finding:
    return Finding("ok", text)


def warning(text: str, fix: str) -> Finding:
    """The guard works, but the user should know."""
    return Finding("warning", text, fix)


def fault(text: str, fix: str) -> Finding:
    """The guard does not work, or not as the user has set it."""
    return Finding("fault", text, fix)
