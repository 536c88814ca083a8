"""Imitates Codex for `doctor`."""

import json
import uuid
from datetime import UTC, datetime
from pathlib import Path

from tideover.errors import UserError
from tideover.hosts.codex import hooks_edit
from tideover.setup import files, quoting
from tideover.setup.document import Document
from tideover.setup.sandbox import Sandbox

MODEL = "gpt-stand-in"
USAGE = {"input_tokens": 4000, "cached_input_tokens": 0, "output_tokens": 800, "total_tokens": 4800}


class CodexStandIn:
    def __init__(self, hooks_file: Path, sandbox: Sandbox) -> None:
        self._hooks = Document(files.read(hooks_file) or "")
        self._sandbox = sandbox
        self._session, self._turn = str(uuid.uuid4()), str(uuid.uuid4())
        self._transcript = sandbox.root / f"rollout-{self._session}.jsonl"
        self._tokens = 0
        self._record("session_meta", id=self._session, cwd=str(sandbox.project), model_provider="openai")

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
        groups = hooks_edit.our_groups(self._hooks, event)
        if not groups:
            raise UserError(f"there is no {event} hook")
        hook = self._hooks.get(("hooks", event, groups[0], "hooks", 0))
        windows = hook.get("commandWindows")
        argv = [*quoting.POWERSHELL, windows] if windows else ["/bin/sh", "-c", hook["command"]]
        payload = {
            "hook_event_name": event,
            "session_id": self._session,
            "turn_id": self._turn,
            "transcript_path": str(self._transcript),
            "cwd": str(self._sandbox.project),
            "model": MODEL,
            **fields,
        }
        reply = json.loads(self._sandbox.call_hook(argv, payload, {}).strip() or "{}")
        if reply.get("decision") == "block":
            raise UserError(f"the guard turned the prompt away: {reply.get('reason')}")

    def _record(self, kind: str, /, **payload: object) -> None:
        record = {"timestamp": datetime.now(UTC).isoformat(), "type": kind, "payload": payload}
        with self._transcript.open("a", encoding="utf-8") as transcript:
            print(json.dumps(record, separators=(",", ":")), file=transcript)
