"""What a host's `reader` module provides: its transcripts, as events that name no agent."""

import re
from collections.abc import Iterator
from typing import Protocol

from tideover import hosts
from tideover.errors import UserError
from tideover.handoff.events import Event

HEAD_SIZE = 1 << 16


class Reader(Protocol):
    def read(self, path: str) -> Iterator[Event]:
        """Streams the transcript. Only OSError may escape, and only once iteration has begun."""


def identify(path: str) -> str:
    """The name of the host that wrote this transcript."""
    try:
        with open(path, "rb") as file:
            head = file.read(HEAD_SIZE)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from error
    for host in hosts.TITLES:
        if re.search(hosts.signature_of(host), head):
            return host
    raise UserError(f"{path} is not a transcript. Give a session file of {' or '.join(hosts.TITLES.values())}.")
