"""Claude Code sessions that call the hook in this process, under a clock that only sleeping moves."""

import json
import os
from datetime import UTC, datetime
from typing import NamedTuple

from tideover import hook
from tideover.cli._overview import overview
from tideover.guard import worker
from tideover.quota.readings import HOUR
from tideover.store.database import transaction

T = 1_800_000_000
OPUS = "claude-opus-5"


class Clock:
    def __init__(self):
        self.now, self.plans = float(T), []

    def at(self, moment, action):
        """Have something happen while a hook sleeps."""
        self.plans.append((moment, action))

    def jump(self, seconds):
        self.now += seconds

    def sleep(self, seconds):
        self.now += seconds
        assert self.now < T + 12 * HOUR, "the hook never returned"
        for plan in [plan for plan in self.plans if plan[0] <= self.now]:
            self.plans.remove(plan)
            plan[1]()


class Answer(NamedTuple):
    waited: float
    notice: str
    context: str
    stop: str


class Machine:
    def __init__(self, paths, folder, clock):
        self.paths, self.folder, self.clock = paths, folder, clock
        self.jobs = []  # what hooks have left to the background worker
        self.runs_probes = False

    def session(self, name="a", project="project", **env):
        return Session(self, name, self.folder / project, env)

    def configure(self, toml):
        with open(self.paths.config, "w", encoding="utf-8") as file:
            file.write(toml)

    def started(self, job):
        return [started for started in self.jobs if started[1] == job]

    def detach(self, argv, stdin):
        session_id, job, *_ = started = json.loads(stdin)
        self.jobs.append(started)
        if job == "probe" and self.runs_probes:
            self.probe(session_id)

    def probe(self, session_id):
        with transaction(self.paths) as store:
            session = store.session(session_id)
        worker.probe(self.paths, session)

    def used(self):
        accounts = overview(self.paths, self.clock.now)["accounts"]
        return {window["name"]: window["used"] for account in accounts for window in account["windows"]}


class Session:
    def __init__(self, machine, name, project, env):
        project.mkdir(exist_ok=True)
        self.machine, self.clock, self.id, self.project = machine, machine.clock, name, project
        self.transcript = machine.folder / f"{name}.jsonl"
        self.transcript.touch()
        self.env = {**os.environ, "CLAUDE_CODE_ENTRYPOINT": "cli", **env}
        self.responses = 0

    def push(self, used, resets_at=T + HOUR, window="five_hour"):
        """A reading from the plugin module."""
        self.clock.jump(0.01)
        limit = {"kind": window, "percentUsed": used, "resetsAt": resets_at}
        fields = {"project": str(self.project), "rateLimits": [limit], "cost": {"usd": self.clock.now - T}}
        return json.loads(self._call("measure", fields))

    def status_line(self, limits, activity=1):
        self.clock.jump(0.01)
        cost = {"total_api_duration_ms": activity}
        return self._call("statusline", {"cwd": str(self.project), "rate_limits": limits, "cost": cost})

    def command(self, line):
        fields = {"project": str(self.project), "command": line, "origin": "user"}
        return json.loads(self._call("measure", fields))["text"]

    def respond(self, model=OPUS, message_id=None, **usage):
        self.clock.jump(0.01)
        self.responses += 1
        message = {"id": message_id or f"m{self.responses}", "role": "assistant", "model": model, "content": []}
        message["usage"] = usage or {"input_tokens": 1000}
        stamp = datetime.fromtimestamp(self.clock.now, UTC).isoformat()
        with self.transcript.open("a") as file:
            print(json.dumps({"type": "assistant", "timestamp": stamp, "message": message}), file=file)

    def prompt(self, text="Paint the fence."):
        return self.fire("UserPromptSubmit", prompt=text)

    def step(self):
        return self.fire("PostToolBatch")

    def work(self, *readings, **window):
        """A response, its reading and the next step, for each reading. Returns the last answer."""
        for used in readings:
            self.respond()
            self.push(used, **window)
            answer = self.step()
        return answer

    def fire(self, event, **fields):
        self.clock.jump(0.01)
        asked = self.clock.now
        fields |= {"hook_event_name": event, "transcript_path": str(self.transcript), "cwd": str(self.project)}
        reply = json.loads(self._call(event, fields) or "{}")
        context = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
        stop = reply.get("stopReason") or reply.get("reason", "")
        return Answer(self.clock.now - asked, reply.get("systemMessage", ""), context, stop)

    def _call(self, channel, fields):
        payload = json.dumps({"session_id": self.id, **fields}).encode()
        return hook.answer(self.machine.paths, "claude", channel, payload, self.env).stdout
