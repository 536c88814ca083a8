"""Imitates Gemini CLI for `doctor`."""

import uuid
from collections.abc import Mapping
from pathlib import Path

from tideover.errors import UserError
from tideover.hosts.imitation import Imitation, iso
from tideover.setup.sandbox import Sandbox
from tideover.store import tally
from tideover.store.database import transaction

MODEL = "gemini-stand-in"
TOKENS = {"input": 4000, "output": 800, "cached": 0, "thoughts": 0}
ALLOWANCE = 10_000


class GeminiStandIn:
    def __init__(self, commands: Mapping[str, list[str]], sandbox: Sandbox) -> None:
        self._client = Imitation("gemini", commands, sandbox)
        self._client.write({"sessionId": self._client.session, "projectHash": "", "startTime": iso(), "kind": "main"})
        self._messages: list[dict[str, str]] = []

    def prompt(self, text: str) -> None:
        self._fire("BeforeAgent", prompt=text)
        self._record("user", content=[{"text": text}])
        self._messages.append({"role": "user", "content": text})
        self.ask()

    def act(self, command: str) -> None:
        result = [{"functionResponse": {"response": {"output": "Output: done"}}}]
        call = {"id": uuid.uuid4().hex, "name": "run_shell_command", "args": {"command": command}, "status": "success"}
        self._record("gemini", content="", tokens=TOKENS, model=MODEL, toolCalls=[call | {"result": result}])

    def report_usage(self, used: float, resets_at: float) -> None:
        """The client reports none, so this states an allowance and sets the count."""
        paths = self._client.sandbox.paths
        Path(paths.config).write_text(f"[hosts.gemini]\ndaily_requests = {ALLOWANCE}\n", encoding="utf-8")
        with transaction(paths) as store:
            tally.save(store, self._client.account.id, tally.Day(resets_at, round(used * ALLOWANCE / 100)))

    def ask(self) -> None:
        self._fire("BeforeModel", llm_request={"model": MODEL, "messages": self._messages})

    def _fire(self, event: str, **fields: object) -> None:
        client = self._client
        common = {"session_id": client.session, "transcript_path": str(client.transcript), "cwd": client.project}
        reply = client.fire(event, {**common, "hook_event_name": event, "timestamp": iso(), **fields})
        if reply.get("continue") is False:
            raise UserError(f"the guard ended the turn: {reply.get('stopReason')}")

    def _record(self, kind: str, **fields: object) -> None:
        self._client.write({"id": str(uuid.uuid4()), "timestamp": iso(), "type": kind, **fields})
