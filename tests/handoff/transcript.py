"""Writes transcripts in Claude Code's format. Every name and token in them is made up."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tideover.handoff.document import compose
from tideover.handoff.layout import Heading, parse
from tideover.handoff.situation import Situation
from tideover.hosts.claude import reader

SESSION = "5b1c7e52-0d3a-4c8e-9f11-2a6d4e7b9c01"
SITUATION = Situation("Claude Code", "", "", "the 5-hour window is at 98%", ("claude --resume {session}",))
USAGE = {
    "input_tokens": 4,
    "cache_creation_input_tokens": 1200,
    "cache_read_input_tokens": 60000,
    "output_tokens": 200,
    "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
    "cache_creation": {"ephemeral_1h_input_tokens": 1200, "ephemeral_5m_input_tokens": 0},
}


class Transcript:
    def __init__(self, path: Path, project: Path | str = "/home/dev/shop", *, sidechain: bool = False) -> None:
        self.path = path
        self.project = project
        self.size = 0
        self._sidechain = sidechain
        self._records = 0
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")

    def raw(self, data: bytes) -> None:
        with self.path.open("ab") as file:
            self.size += file.write(data)

    def record(self, kind: str, **fields: Any) -> None:
        self._records += 1
        record = {
            "parentUuid": f"{self._records - 1:036}",
            "isSidechain": self._sidechain,
            "type": kind,
            **fields,
            "uuid": f"{self._records:036}",
            "timestamp": datetime.now(UTC).isoformat(),
            "cwd": str(self.project),
            "sessionId": SESSION,
            "gitBranch": "feat/money-cents",
        }
        self.raw(json.dumps(record, separators=(",", ":")).encode() + b"\n")

    def user(self, content: Any, **fields: Any) -> None:
        self.record("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, *blocks: dict[str, Any], **fields: Any) -> None:
        message = {"model": "claude-opus-4-5", "role": "assistant", "content": blocks, "stop_reason": None}
        message["usage"] = USAGE
        self.record("assistant", message=message, **fields)

    def say(self, text: str) -> None:
        self.assistant({"type": "text", "text": text})

    def hook_context(self, text: str) -> None:
        self.record("attachment", attachment={"type": "hook_additional_context", "content": [text]})

    def notify(self, job: str, status: str, result: str = "") -> None:
        body = f"<task-id>{job}</task-id>\n<status>{status}</status>\n<result>{result}</result>"
        self.user(f"<task-notification>\n{body}\n</task-notification>", origin={"kind": "task-notification"})

    def call(self, tool: str, **arguments: Any) -> str:
        id = f"toolu_{self.path.stem}_{self._records}"
        self.assistant({"type": "tool_use", "id": id, "name": tool, "input": arguments})
        return id

    def result(self, id: str, output: str = "ok", *, error: bool = False, **details: Any) -> None:
        block = {"tool_use_id": id, "type": "tool_result", "content": output, "is_error": error}
        self.user([block], toolUseResult=details)

    def run(self, command: str, output: str = "", *, error: bool = False, **details: Any) -> None:
        self.result(self.call("Bash", command=command), output, error=error, stdout=output, **details)

    def edit(self, name: str, output: str = "The file has been updated.", *, error: bool = False) -> None:
        self.result(self.call("Edit", file_path=f"{self.project}/{name}"), output, error=error)

    def plan(self, titles: list[str], done: int) -> None:
        statuses = ["completed"] * done + ["in_progress"] + ["pending"] * len(titles)
        todos = [{"content": title, "status": status} for title, status in zip(titles, statuses, strict=False)]
        self.result(self.call("TodoWrite", todos=todos))

    def handoff(self, **situation: Any) -> str:
        return compose(reader.read(str(self.path)), SITUATION._replace(**situation))

    def section(self, heading: Heading, **situation: Any) -> list[str]:
        return parse(self.handoff(**situation)).get(heading.title, [])
