"""Imitates Claude Code for `doctor` and `demo`."""

import json
import os
import re
import uuid
from pathlib import Path
from typing import Any

from tideover.errors import UserError
from tideover.hosts.imitation import Imitation, iso
from tideover.setup import files
from tideover.setup.document import Document
from tideover.setup.sandbox import Sandbox

MODEL = "claude-stand-in"
USAGE = {"input_tokens": 4000, "output_tokens": 800}  # about a point of a small plan's window


def module_argv(plugin: Path) -> list[str]:
    """The command that the installed module hands its readings to, or [] if there is none."""
    found = re.search(r"^const HOOK = (\[.*\]);$", files.read(plugin / "hooks" / "register.js") or "", re.MULTILINE)
    return json.loads(found[1]) if found else []


class ClaudeStandIn:
    def __init__(self, plugin: Path, sandbox: Sandbox) -> None:
        self._hooks_file = plugin / "hooks" / "hooks.json"
        self._module = module_argv(plugin)
        self._client = Imitation("claude", {}, sandbox)  # its hooks need an environment, so they are fired from here
        self._last_record: str | None = None
        self._reports = 0
        self._env = {
            "CLAUDE_CODE_ENTRYPOINT": "cli",
            "CLAUDE_CODE_SESSION_ID": self._client.session,
            "CLAUDE_PID": str(os.getpid()),
            "CLAUDE_PROJECT_DIR": str(sandbox.project),
        }

    def prompt(self, text: str) -> None:
        self._fire("UserPromptSubmit", prompt=text)
        self._record("user", content=text)

    def report_usage(self, used: float, resets_at: float) -> None:
        self._reports += 1
        payload = {
            "session_id": self._client.session,
            "project": self._client.project,
            "rateLimits": [{"kind": "five_hour", "percentUsed": used, "resetsAt": iso(resets_at)}],
            "cost": {"usd": self._reports},  # a reading counts as new only if this has moved
        }
        self._client.sandbox.call_hook(self._module, payload, self._env)

    def act(self, command: str) -> None:
        call = f"toolu_{uuid.uuid4().hex}"
        use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
        self._record("assistant", id=f"msg_{uuid.uuid4().hex}", model=MODEL, usage=USAGE, content=[use])
        self._record("user", content=[{"type": "tool_result", "tool_use_id": call, "content": "done"}])

    def ask(self) -> None:
        reply = self._fire("PostToolBatch")
        if reply.get("continue") is False:
            raise UserError(f"the guard ended the turn: {reply.get('stopReason')}")

    def _fire(self, event: str, **fields: object) -> dict[str, Any]:
        hook = Document.read(self._hooks_file).get(("hooks", event, 0, "hooks", 0))
        if not hook:
            raise UserError(f"there is no {event} hook")
        argv = [hook["command"], *hook["args"]] if "args" in hook else ["/bin/sh", "-c", hook["command"]]
        payload = {
            "hook_event_name": event,
            "session_id": self._client.session,
            "transcript_path": str(self._client.transcript),
            "cwd": self._client.project,
            "model": MODEL,
            **fields,
        }
        return dict(json.loads(self._client.sandbox.call_hook(argv, payload, self._env).strip() or "{}"))

    def _record(self, role: str, **message: object) -> None:
        parent, self._last_record = self._last_record, str(uuid.uuid4())
        record = {
            "type": role,
            "uuid": self._last_record,
            "parentUuid": parent,
            "sessionId": self._client.session,
            "cwd": self._client.project,
            "timestamp": iso(),
            "message": {"role": role, **message},
        }
        self._client.write(record)
