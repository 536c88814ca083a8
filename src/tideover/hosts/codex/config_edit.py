"""Our part of config.toml: the MCP server, and the approvals that Codex has recorded there for our hooks."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from tideover.setup.jsonc import Malformed

SERVER_MODULE = "tideover.mcp_server"
SERVER_TABLE = r"mcp_servers\.tideover"
# A table as Codex writes it: after a blank line, and with no comment or blank line inside.
_TABLE = r"(?:\r?\n)?^[ \t]*\[{header}\][ \t]*(?:\r?\n|\Z)(?:[ \t]*[\w\"].*(?:\n|\Z))*"


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise Malformed(f"not TOML: {error}") from error


def approval_key(hooks_file: object, event: str, group: int) -> str:
    return f"{hooks_file}:{re.sub('(?<=.)(?=[A-Z])', '_', event).lower()}:{group}:0"


class ConfigEdit:
    def __init__(self, server: Mapping[str, object], approvals: Iterable[str] = ()) -> None:
        self._server, self._approvals = server, approvals

    def add(self, text: str) -> str:
        current = _server_in(text)
        if current and SERVER_MODULE not in text:
            raise Malformed("mcp_servers.tideover is not tideover's server")
        if current and all(current.get(key) == value for key, value in self._server.items()):
            return text
        newline = "\r\n" if "\r\n" in text else "\n"
        members = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in self._server.items()]
        rest = _without_table(text, SERVER_TABLE)
        gap = newline * (0 if not rest else 1 if rest.endswith("\n") else 2)
        edited = rest + gap + newline.join(["[mcp_servers.tideover]", *members, ""])
        parse(edited)
        return edited

    def remove(self, text: str, original: str) -> str:
        edited = _without_approvals(text, self._approvals)
        if SERVER_MODULE in edited:  # with the tables in which Codex notes what the user has allowed it
            for header in re.findall(rf"^\[({SERVER_TABLE}(?:\.[\w.]+)?)\]", edited, re.MULTILINE):
                edited = _without_table(edited, re.escape(header))
        if edited == text:
            return text
        parse(edited)
        return original if edited.rstrip() == original.rstrip() else edited


def _server_in(text: str) -> dict[str, Any]:
    servers = parse(text).get("mcp_servers")
    server = servers.get("tideover") if isinstance(servers, dict) else None
    return server if isinstance(server, dict) else {}


def _without_approvals(text: str, keys: Iterable[str]) -> str:
    edited = text
    for key in keys:
        spellings = "|".join(re.escape(spelling) for spelling in (key, key.replace("\\", "\\\\")))
        edited = _without_table(edited, rf"hooks\.state\.[\"'](?:{spellings})[\"']")
    if edited != text and not parse(edited).get("hooks", {}).get("state"):
        edited = _without_table(edited, r"hooks\.state")
    return edited


def _without_table(text: str, header: str) -> str:
    found = re.search(_TABLE.format(header=header), text, re.MULTILINE)
    if not found:
        return text
    before, after = text[: found.start()], text[found.end() :]
    return before + ("\n" if before and after and not before.endswith("\n") else "") + after
