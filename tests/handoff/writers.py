"""Writes transcripts as Gemini CLI, Copilot CLI, Antigravity and Cursor do, behind the same few methods."""

import itertools
import json

from tests.handoff.story import SECRET, SOURCE, TASKS, chores

SESSION = "5b1c7e52-0d3a-4c8e-9f11-2a6d4e7b9c01"
PROJECT = "/home/dev/shop"
TIME = "2026-01-02T03:04:05.678Z"
THOUGHT = "The helper is used twice. " * 20


class File:
    def __init__(self, path):
        self.path, self.size = path, 0
        self._ids = itertools.count()
        path.write_bytes(b"")

    def write(self, *records):
        with self.path.open("ab") as file:
            self.size += file.write("".join(json.dumps(r, separators=(",", ":")) + "\n" for r in records).encode())

    def new_id(self):
        return f"{next(self._ids):036}"


class Gemini(File):
    def __init__(self, path):
        super().__init__(path)
        self.write({"sessionId": SESSION, "projectHash": "0" * 64, "startTime": TIME, "kind": "main"})
        self.user(f"<session_context>\n- **Workspace Directories:**\n  - {PROJECT}\n</session_context>")

    def user(self, text):
        self.message("user", content=[{"text": text}])

    def say(self, text):
        self._response(text)

    def look(self, name):
        self.call("read_file", {"file_path": name}, SOURCE, display="")

    def run(self, command, output="", *, error=False):
        told = f"Output: {output}\n{'Exit Code: 1' * error}\nProcess Group PGID: 7"
        self.call(
            "run_shell_command", {"command": command}, f"<untrusted_context>\n{told}\n</untrusted_context>", output
        )

    def edit(self, name):
        arguments = {"file_path": f"{PROJECT}/{name}", "old_string": SOURCE[:300], "new_string": SOURCE[:500]}
        self.call("replace", arguments, "Modified.", {"originalContent": SOURCE, "newContent": SOURCE})

    def plan(self, titles, statuses):
        todos = [{"description": title, "status": status} for title, status in zip(titles, statuses, strict=True)]
        self.call("write_todos", {"todos": todos}, "Updated.", {"todos": todos})

    def call(self, name, arguments, output, display, status="success"):
        response, id = self._response(""), self.new_id()
        call = {"id": id, "name": name, "args": arguments, "status": "scheduled", "timestamp": TIME}
        result = [{"functionResponse": {"id": id, "name": name, "response": {"output": output}}}]
        self.write(response | {"toolCalls": [call | {"description": "What the tool is for. " * 50}]})
        self.write(response | {"toolCalls": [call | {"status": status, "result": result, "resultDisplay": display}]})
        self.message("user", content=result)

    def message(self, kind, **fields):
        record = {"id": self.new_id(), "timestamp": TIME, "type": kind, **fields}
        self.write(record, {"$set": {"lastUpdated": TIME}})
        return record

    def _response(self, text):
        tokens = {"input": 60000, "output": 200, "cached": 59000, "thoughts": 90, "tool": 0, "total": 60290}
        thoughts = [{"subject": "Helpers", "description": THOUGHT, "timestamp": TIME}]
        return self.message("gemini", content=text, thoughts=thoughts, tokens=tokens, model="gemini-2.5-pro")


class Copilot(File):
    def __init__(self, path):
        super().__init__(path)
        self.event("session.start", sessionId=SESSION, startTime=TIME, context={"cwd": PROJECT, "branch": "main"})

    def user(self, text):
        self.event("user.message", content=text, transformedContent=f"<current_datetime/>\n\n{text}")

    def say(self, text):
        self._response(text, [])

    def look(self, name):
        self.call("view", {"path": name}, SOURCE)

    def run(self, command, output="", *, error=False):
        self.call("bash", {"command": command}, f"{output}\n<shellId: 0 completed with exit code {int(error)}>")

    def edit(self, name):
        self.call("edit", {"path": f"{PROJECT}/{name}", "old_str": SOURCE[:300], "new_str": SOURCE[:500]}, "Updated.")

    def call(self, name, arguments, output, *, held=False):
        id = self.new_id()
        self._response("", [{"toolCallId": id, "name": name, "arguments": arguments, "type": "function"}])
        self.event("tool.execution_start", toolCallId=id, toolName=name, arguments=arguments, turnId="0")
        result = {"textResultForLlm": output, "resultType": "success"}
        told = {"sessionId": SESSION, "cwd": PROJECT, "toolName": name, "toolArgs": arguments, "toolResult": result}
        self.event("hook.start", hookInvocationId=id, hookType="postToolUse", input=told)
        if not held:
            self.event("hook.end", hookInvocationId=id, hookType="postToolUse", success=True)
            result = {"content": output, "detailedContent": output}
            self.event("tool.execution_complete", toolCallId=id, turnId="0", success=True, result=result)
            self.event("assistant.turn_end", turnId="0")

    def event(self, kind, **data):
        self.write({"type": kind, "data": data, "id": self.new_id(), "timestamp": TIME, "parentId": self.new_id()})

    def _response(self, text, requests):
        id = self.new_id()
        usage = {"model": "gpt-5", "inputTokens": 60000, "outputTokens": 200, "cacheReadTokens": 59000, "apiCallId": id}
        self.event("assistant.turn_start", turnId="0", interactionId=id)
        self.event("session.usage_record", usage=usage | {"isByok": False, "maxPromptTokens": 128000})
        self.event("assistant.message", messageId=id, content=text, toolRequests=requests, reasoningText=THOUGHT)


class Antigravity(File):
    def user(self, text):
        wrapped = f"<USER_REQUEST>\n{text}\n</USER_REQUEST>\n<ADDITIONAL_METADATA>\nThe time.\n</ADDITIONAL_METADATA>"
        self.step("USER_EXPLICIT", "USER_INPUT", content=wrapped)

    def say(self, text):
        self.step("MODEL", "PLANNER_RESPONSE", input_tokens=1000, output_tokens=200, thinking=THOUGHT, content=text)

    def look(self, name):
        self.call("view_file", {"AbsolutePath": name}, SOURCE)

    def run(self, command, output="", *, error=False):
        self.call("run_command", {"CommandLine": command}, f"Command exited with code {int(error)}.\n\n{output}")

    def edit(self, name):
        change = {"TargetContent": SOURCE[:300], "ReplacementContent": SOURCE[:500]}
        self.call("replace_file_content", {"TargetFile": f"{PROJECT}/{name}", **change}, SOURCE[:800])

    def call(self, name, arguments, output, status="DONE"):
        calls = [{"name": name, "args": arguments}]
        self.step("MODEL", "PLANNER_RESPONSE", input_tokens=1000, output_tokens=200, thinking=THOUGHT, tool_calls=calls)
        self.step("MODEL", "GENERIC", status, content=f"Created At: {TIME}\nCompleted At: {TIME}\n{output}")

    def step(self, source, kind, status="DONE", **fields):
        index = int(self.new_id())
        self.write(
            {"step_index": index, "source": source, "type": kind, "status": status, "created_at": TIME, **fields}
        )


class Cursor(File):
    def user(self, text):
        self._message(
            "user", {"type": "text", "text": f"<timestamp>Friday</timestamp>\n<user_query>\n{text}\n</user_query>"}
        )

    def say(self, text):
        self._message("assistant", {"type": "text", "text": text})

    def look(self, name):
        self.call("Read", {"path": name})

    def run(self, command, output="", *, error=False):
        self.call("Shell", {"command": command})

    def edit(self, name):
        self.call("StrReplace", {"path": f"{PROJECT}/{name}", "old_string": SOURCE[:300], "new_string": SOURCE[:500]})

    def plan(self, titles, statuses):
        todos = [
            {"id": title, "content": title, "status": status} for title, status in zip(titles, statuses, strict=True)
        ]
        self.call("TodoWrite", {"merge": False, "todos": todos})

    def call(self, name, arguments):
        self._message("assistant", {"type": "tool_use", "name": name, "input": arguments})

    def _message(self, role, block):
        self.write({"role": role, "message": {"content": [block]}})


WRITERS = {"gemini": Gemini, "copilot": Copilot, "antigravity": Antigravity, "cursor": Cursor}


def reading(session):
    session.look(f"{PROJECT}/shop/util.py")


def working(session, number=0):
    """The mix of `story.working`."""
    words, commands, file = chores(number)
    session.say(words)
    for command in commands:
        session.run(command, SOURCE[:1200])
    session.look(file)
    session.edit(file)


def tell(session, routine):
    """The part of `story.tell` that all of these formats can hold. Calls `routine` four times."""
    session.user("Migrate the billing package to integer cents. Do not push or open a PR.")
    routine()
    session.edit("billing/money.py")
    session.user("No, wrong: use banker's rounding, not half-up.")
    routine()
    session.say("I tried py-moneyed and dropped it: it cannot represent JPY without a schema change.")
    session.run("git commit -am 'Money type'", "[feat/money-cents 9f3c2ab] Money type")
    routine()
    if hasattr(session, "plan"):
        session.plan(TASKS[:2], ["completed", "in_progress"])
    routine()
    session.run("pytest tests/billing -q", "FAILED tests/billing/test_refunds.py::test_odd_cent\n1 failed", error=True)
    session.say("The split floors both halves. I propose adding split_remainder() to money.py. Shall I go ahead?")
    session.user("yes go on")
    session.run(f"curl -H 'Authorization: Bearer {SECRET}' localhost:8099/refunds")
