"""Writes rollouts in Codex's format, with the methods of `Transcript`, so that one story can be told in both."""

import json
from datetime import UTC, datetime

from tests.handoff.transcript import SITUATION
from tideover.handoff.document import compose
from tideover.handoff.layout import parse
from tideover.hosts.codex import reader

THREAD = "01a2e099-0000-7000-8000-00000000c0de"
TOKENS = {"input_tokens": 61200, "cached_input_tokens": 60000, "output_tokens": 200, "total_tokens": 61400}


class Rollout:
    def __init__(self, path, project="/home/dev/shop", **meta):
        self.path, self.project, self.size = path, project, 0
        self._records = self._total = 0
        self._open = {}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")
        usual = {"id": THREAD, "cwd": str(project), "model_provider": "openai", "history_mode": "paginated"}
        self.record("session_meta", **usual | {"git": {"branch": "feat/money-cents"}} | meta)

    def record(self, kind, /, at=None, **payload):
        moment = datetime.fromtimestamp(at, UTC) if at else datetime.now(UTC)
        record = {"timestamp": moment.isoformat(), "ordinal": self._records, "type": kind, "payload": payload}
        if kind == "response_item":
            payload["internal_chat_message_metadata_passthrough"] = {"turn_id": THREAD, "create_time": at or 0}
            record["metadata"] = {"history_sequence": self._records, "client_authored": False}
        self._records += 1
        with self.path.open("ab") as file:
            self.size += file.write(json.dumps(record, separators=(",", ":")).encode() + b"\n")

    def item(self, kind, /, **item):
        item = {"type": kind, "id": f"exec-{self._records}"} | item
        self.record("event_msg", type="item_completed", thread_id=THREAD, turn_id=THREAD, item=item)

    def message(self, role, *texts):
        content = [{"type": "input_text", "text": text} for text in texts]
        self.record("response_item", type="message", role=role, content=content)

    def respond(self, at=None):
        self._total += TOKENS["total_tokens"]
        total = TOKENS | {"total_tokens": self._total}
        self.record(
            "token_usage_record", at, model="gpt", usage=TOKENS, turn_token_usage=total, thread_token_usage=total
        )

    def count_tokens(self, rate_limits, at=None, last=TOKENS):
        total = TOKENS | {"total_tokens": self._total}
        info = {"total_token_usage": total, "last_token_usage": last, "model_context_window": 258400}
        self.record("event_msg", at, type="token_count", info=info, rate_limits=rate_limits)

    def cell(self, source):
        id = f"call_{self._records}"
        self.record("response_item", type="custom_tool_call", call_id=id, name="exec", input=source)
        self.respond()
        return id

    def function(self, name, **arguments):
        id = f"call_{self._records}"
        self.record("response_item", type="function_call", name=name, arguments=json.dumps(arguments), call_id=id)
        self.respond()
        return id

    def output(self, id, text):
        self.record("response_item", type="function_call_output", call_id=id, output=text)
        self.count_tokens({"limit_id": "codex", "primary": {"used_percent": 5, "window_minutes": 300, "resets_at": 1}})

    def cell_output(self, id, text="", ending="Script completed"):
        self.output(
            id, [{"type": "input_text", "text": part} for part in (f"{ending}\nWall time 0.1\nOutput:\n", text)]
        )

    def user(self, text):
        self.message("user", text)
        self.item("UserMessage", content=[{"type": "text", "text": text}])

    def say(self, text):
        self.item("AgentMessage", content=[{"type": "Text", "text": text}])
        self.message("assistant", text)

    def assistant(self, thought):
        self.item("Reasoning", summary_text=[])
        self.record("response_item", type="reasoning", encrypted_content=thought["thinking"] + thought["signature"])

    def plan(self, titles, done):
        statuses = ["completed"] * done + ["in_progress"] + ["pending"] * len(titles)
        steps = ", ".join(f"{{step: {title!r}, status: {s!r}}}" for title, s in zip(titles, statuses, strict=False))
        self.cell_output(self.cell(f"await tools.update_plan({{plan: [{steps}]}})"))

    def run(self, command, output="", *, error=False, backgroundTaskId="", parsed="unknown"):
        id = self.cell(f"text(await tools.exec_command({{cmd: {json.dumps(command)}}}))")
        if backgroundTaskId:
            return self.cell_output(id, json.dumps({"session_id": 7102, "output": output}))
        ended = {"status": "failed" if error else "completed", "aggregated_output": output, "exit_code": int(error)}
        kinds = [{"type": parsed, "cmd": command}]
        self.item("CommandExecution", command=["/bin/bash", "-lc", command], parsed_cmd=kinds, **ended)
        return self.cell_output(id, json.dumps({"exit_code": int(error), "output": output}))

    def edit(self, name, output="", *, error=False):
        self.result(self.call("Edit", file_path=name), output, error=error)

    def call(self, tool, **arguments):
        id = ""
        if tool == "Edit":
            hunk = f"-{arguments.get('old_string', 'a')}\n+{arguments.get('new_string', 'b')}"
            patch = f"*** Begin Patch\n*** Update File: {arguments['file_path']}\n@@\n{hunk}\n*** End Patch"
            id = self.cell(f"const patch = {json.dumps(patch)};\nawait tools.apply_patch(patch)")
            arguments["hunk"] = hunk
        elif tool == "Agent":
            id = self.function("spawn_agent", task_name="task", message=arguments["description"])
        elif tool == "AskUserQuestion":
            id = self.function("request_user_input", questions=[{"id": "q"} | q for q in arguments["questions"]])
        self._open[id] = tool, arguments
        return id

    def result(self, id, output="ok", *, error=False, **details):
        tool, arguments = self._open.pop(id)
        if tool == "Read":
            self.run(f"cat {arguments['file_path']}", output, parsed="read")
        elif tool == "Edit" and error:
            self.cell_output(id, f"Script error:\n{output}", "Script failed")
        elif tool == "Edit":
            path = f"{self.project}/{arguments['file_path']}"
            self.item("FileChange", changes={path: {"unified_diff": arguments["hunk"]}}, status="completed")
            self.cell_output(id)
        elif tool == "Agent":
            self._subagent(id, details["agentId"], output if details["status"] == "completed" else "")
        else:
            self.output(id, json.dumps({"answers": {"q": {"answers": [output.rpartition("=")[2].strip('".')]}}}))

    def _subagent(self, call, thread, answer):
        agent = {"agent_thread_id": thread, "agent_path": f"/root/{thread}"}
        self.item("SubAgentActivity", id=call, kind="started", **agent)
        self.output(call, "{}")
        if answer:
            self.item("SubAgentActivity", kind="completed", **agent)
            content = [{"type": "input_text", "text": f"Message Type: FINAL_ANSWER\nPayload:\n{answer}"}]
            self.record("response_item", type="agent_message", author=agent["agent_path"], content=content)

    def handoff(self):
        return compose(reader.read(str(self.path)), SITUATION)

    def section(self, heading):
        return "\n".join(parse(self.handoff()).get(heading.title, []))
