"""Imitates Antigravity for `doctor`."""

import itertools
import time
from collections.abc import Mapping

from tideover.hosts.antigravity import usage
from tideover.hosts.imitation import Imitation, iso
from tideover.setup.sandbox import Sandbox

MODEL = "gemini-stand-in"


class AntigravityStandIn:
    def __init__(self, commands: Mapping[str, list[str]], sandbox: Sandbox) -> None:
        self._client = Imitation("antigravity", commands, sandbox, windows_shell=("cmd", "/C"))
        self._steps, self._requests = itertools.count(), itertools.count()

    def prompt(self, text: str) -> None:
        self._record("USER_EXPLICIT", "USER_INPUT", content=f"<USER_REQUEST>\n{text}\n</USER_REQUEST>")
        self._requests = itertools.count()
        self.ask()

    def act(self, command: str) -> None:
        call = {"name": "run_command", "args": {"CommandLine": command}}
        self._record("MODEL", "PLANNER_RESPONSE", input_tokens=4000, output_tokens=800, tool_calls=[call])
        self._record("MODEL", "GENERIC", content="Command exited with code 0.")

    def report_usage(self, used: float, resets_at: float) -> None:
        buckets = {"gemini-5h": {"remaining_fraction": 1 - used / 100, "reset_time": iso(resets_at)}}
        self._client.plant(usage.from_buckets(buckets, time.time(), "probe"))

    def ask(self) -> None:
        client = self._client
        place = {"workspacePaths": [client.project], "transcriptPath": str(client.transcript)}
        request = {"conversationId": client.session, "modelName": MODEL, "invocationNum": next(self._requests)}
        client.fire("PreInvocation", {**place, **request})

    def _record(self, source: str, kind: str, **fields: object) -> None:
        step = {"step_index": next(self._steps), "source": source, "type": kind, "status": "DONE", "created_at": iso()}
        self._client.write(step | fields)
