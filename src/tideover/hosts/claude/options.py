"""The command-line options that set what a session may do, and that `--resume` does not remember."""

from collections.abc import Sequence

from tideover.hosts import invocation
from tideover.hosts.invocation import UNREPEATABLE

# How many values each takes; -1 is any number.
CARRIED = {
    "--add-dir": -1,
    "--agent": 1,
    "--allowed-tools": -1,
    "--allowedTools": -1,
    "--disable-slash-commands": 0,
    "--disallowed-tools": -1,
    "--disallowedTools": -1,
    "--max-budget-usd": 1,
    "--max-turns": 1,
    "--model": 1,
    "--plugin-dir": 1,
    "--restricted": 0,
    "--setting-sources": 1,
    "--settings": 1,
    "--strict-mcp-config": 0,
    "--tools": -1,
}


def carried(argv: Sequence[str]) -> tuple[str, ...]:
    kept = invocation.options(argv, CARRIED)
    return tuple(UNREPEATABLE if word.startswith("--settings=") and "{" in word else word for word in kept)
