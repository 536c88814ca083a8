"""Imitates Copilot CLI for `doctor`."""

import time
import uuid
from collections.abc import Mapping

from tideover.errors import UserError
from tideover.hosts.copilot import usage
from tideover.hosts.imitation import Imitation, iso
from tideover.setup.sandbox import Sandbox

USAGE = {"model": "copilot-stand-in", "inputTokens": 4000, "outputTokens": 800, "maxPromptTokens": 128_000}


class CopilotStandIn:
    def __init__(self, commands: Mapping[str, list[str]], sandbox: Sandbox) -> None:
        self._client = client = Imitation("copilot", commands, sandbox)
        client.transcript = sandbox.root / ".copilot" / "session-state" / client.session / "events.jsonl"
        self._record("session.start", sessionId=client.session, context={"cwd": client.project})
        self._arguments: dict[str, str] = {}

    def prompt(self, text: str) -> None:
        self._fire("userPromptSubmitted", prompt=text)
        self._record("user.message", content=text)

    def act(self, command: str) -> None:
        call, self._arguments = uuid.uuid4().hex, {"command": command}
        self._record("session.usage_record", usage=USAGE | {"apiCallId": call})
        self._record("tool.execution_start", toolCallId=call, toolName="bash", arguments=self._arguments)
        self._record("tool.execution_complete", toolCallId=call, success=True, result={"content": "done"})

    def report_usage(self, used: float, resets_at: float) -> None:
        snapshots = {"session": {"remainingPercentage": 100 - used, "resetDateEpochMs": resets_at * 1000}}
        self._client.plant(usage.from_snapshots(snapshots, time.time()))

    def ask(self) -> None:
        self._fire("postToolUse", toolName="bash", toolArgs=self._arguments)

    def _fire(self, event: str, **fields: object) -> None:
        common = {"sessionId": self._client.session, "timestamp": time.time() * 1000, "cwd": self._client.project}
        reply = self._client.fire(event, common | fields)
        if reply.get("decision") == "block":
            raise UserError(f"the guard ended the turn: {reply.get('reason')}")

    def _record(self, kind: str, **data: object) -> None:
        self._client.write({"type": kind, "data": data, "id": str(uuid.uuid4()), "timestamp": iso()})
