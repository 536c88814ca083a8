"""Imitates Cursor for `doctor`."""

from collections.abc import Mapping

from tideover.hosts.imitation import Imitation
from tideover.setup.sandbox import Sandbox

COMPACTS_AT = 90


class CursorStandIn:
    def __init__(self, commands: Mapping[str, list[str]], sandbox: Sandbox) -> None:
        self._client = Imitation("cursor", commands, sandbox)

    def prompt(self, text: str) -> None:
        self.ask()
        self._record("user", {"type": "text", "text": f"<user_query>\n{text}\n</user_query>"})

    def act(self, command: str) -> None:
        self._record("assistant", {"type": "tool_use", "name": "Shell", "input": {"command": command}})

    def report_usage(self, used: float, resets_at: float) -> None:
        """All that Cursor reports is a context that is nearly full."""
        if used >= COMPACTS_AT:
            self._fire("preCompact", trigger="auto", context_usage_percent=used)

    def ask(self) -> None:
        self._fire("beforeSubmitPrompt")

    def _fire(self, event: str, **fields: object) -> None:
        client = self._client
        place = {"workspace_roots": [client.project], "transcript_path": str(client.transcript)}
        client.fire(event, {"conversation_id": client.session, "hook_event_name": event, **place, **fields})

    def _record(self, role: str, block: object) -> None:
        self._client.write({"role": role, "message": {"content": [block]}})
