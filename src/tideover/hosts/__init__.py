"""The agents that tideover guards: a folder each, whose four modules follow the Protocols beside this file.

The parts load separately, because a hook pays for every import and needs only `wire`.
"""

import sys
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from tideover.hosts.client import Client
    from tideover.hosts.installer import Installer
    from tideover.hosts.reader import Reader
    from tideover.hosts.wire import Wire

TITLES = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "copilot": "Copilot CLI",
    "antigravity": "Antigravity",
    "cursor": "Cursor",
}
UNTRIED = ("antigravity", "cursor")  # never run against the real client, so installed only when named
NO_USAGE = ("cursor",)  # these get handoffs, and are never paused


def wire_of(host: str) -> "Wire":
    return cast("Wire", _part(host, "wire"))


def client_of(host: str) -> "Client":
    return cast("Client", _part(host, "client"))


def installer_of(host: str) -> "Installer":
    return cast("Installer", _part(host, "installer"))


def reader_of(host: str) -> "Reader":
    return cast("Reader", _part(host, "reader"))


def reopen_command(host: str, session: str) -> str:
    """What a person types to open a session in its client."""
    client = client_of(host)
    return " ".join([client.PROGRAM, *client.resume_arguments(session, "", False)])


def signature_of(host: str) -> bytes:
    """A pattern that is found in the head of its transcripts alone. It is apart, so that no other's reader loads."""
    return cast("bytes", __import__(f"{__name__}.{host}", fromlist=["*"]).TRANSCRIPT_SIGNATURE)


def _part(host: str, part: str) -> Any:
    name = f"{__name__}.{host}.{part}"
    __import__(name)
    return sys.modules[name]
