"""Imitates Codex for `doctor`."""

import json
import uuid
from collections.abc import Mapping

from tideover.errors import UserError
from tideover.hosts.imitation import Imitation, iso
from tideover.setup.sandbox import Sandbox

MODEL = "gpt-stand-in"
USAGE = {"input_tokens": 4000, "cached_input_tokens": 0, "output_tokens": 800, "total_tokens": 4800}


class CodexStandIn:
    def __init__(self, commands: Mapping[str, list[str]], sandbox: Sandbox) -> None:
        self._client = client = Imitation("codex", commands, sandbox)
        self._turn, self._tokens = str(uuid.uuid4()), 0
        self._record("session_meta", id=client.session, cwd=client.project, model_provider="openai")

    def prompt(self, text: str) -> None:
        self._fire("UserPromptSubmit", prompt=text)
        self._record("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])
        self._fire("PreModelRequest", kind="sampling")

    def act(self, command: str) -> None:
        call, arguments = f"call_{uuid.uuid4().hex}", json.dumps({"cmd": command})
        self._tokens += USAGE["total_tokens"]
        self._record("response_item", type="function_call", name="exec_command", arguments=arguments, call_id=call)
        self._record("token_usage_record", model=MODEL, usage=USAGE, thread_token_usage={"total_tokens": self._tokens})
        self._record("response_item", type="function_call_output", call_id=call, output="Process exited with code 0")

    def report_usage(self, used: float, resets_at: float) -> None:
        window = {"used_percent": used, "window_minutes": 300, "resets_at": resets_at}
        self._record("event_msg", type="token_count", info=None, rate_limits={"limit_id": "codex", "primary": window})

    def ask(self) -> None:
        self._fire("PostToolUse", tool_name="Bash")
        self._fire("PreModelRequest", kind="sampling")

    def _fire(self, event: str, **fields: object) -> None:
        client = self._client
        common = {"session_id": client.session, "transcript_path": str(client.transcript), "cwd": client.project}
        turn = {"hook_event_name": event, "turn_id": self._turn, "model": MODEL}
        reply = client.fire(event, {**common, **turn, **fields})
        if reply.get("decision") == "block":
            raise UserError(f"the guard turned the prompt away: {reply.get('reason')}")

    def _record(self, kind: str, /, **payload: object) -> None:
        self._client.write({"timestamp": iso(), "type": kind, "payload": payload})
