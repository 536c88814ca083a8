"""Clients that die or are refused, under a virtual clock. Each look is a new watchdog, as after a crash."""

import json
import os
import sys
from datetime import UTC, datetime

from click.testing import CliRunner

from tideover import cli, processes, programs
from tideover.resume import background, journal, revive, watchdog
from tideover.store.database import transaction

CANCEL_WINDOW = 60


class Scene:
    """Clients that can die, and revives that go as far as starting one."""

    def __init__(self, machine, monkeypatch):
        self.machine, self.clock, self.monkeypatch = machine, machine.clock, monkeypatch
        self.living, self.runs, self.reviver = {}, [], 5000
        client = machine.folder / f"claude{programs.ENDINGS[0]}"
        client.touch(mode=0o755)
        monkeypatch.setenv("PATH", str(machine.folder))
        monkeypatch.setenv("TIDEOVER_STATE_DIR", machine.paths.state)
        monkeypatch.setenv("TIDEOVER_CONFIG", machine.paths.config)
        monkeypatch.setattr(processes, "birth", lambda pid: self.living.get(pid, ""))
        monkeypatch.setattr(processes, "alive", lambda pid: True)
        monkeypatch.setattr(processes, "is_orphan", lambda: False)
        monkeypatch.setattr(processes, "command_line", lambda pid: [])
        monkeypatch.setattr(journal, "capture_output", lambda *_: None)
        monkeypatch.setattr(revive, "start_in_background", self._claim)
        monkeypatch.setattr(revive, "become", self.runs.append)
        self.configure()

    def configure(self, toml="", mode="auto"):
        self.machine.configure(f"watchdog.mode = '{mode}'\n{toml}")

    def at_work(self, name="a", **env):
        pid = 1000 + len(self.living)
        self.living[pid] = "1"
        session = self.machine.session(name, CLAUDE_PID=str(pid), **env)
        session.fire("SessionStart")
        session.prompt()
        session.work(10)
        return session

    def kill(self, session):
        self.living[int(session.env["CLAUDE_PID"])] = ""
        return session

    def look(self, after=0):
        self.clock.jump(after)
        watchdog.Watchdog(self.machine.paths).look()
        return len(self.runs)

    def revive(self):
        self.look()
        return self.look(CANCEL_WINDOW + 1)

    def end_run(self, session, answered=True):
        """The revived client prompts, and dies again."""
        session.env |= {**self.runs[-1].env, "CLAUDE_PID": str(self.reviver), "CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
        session.fire("SessionStart")
        session.prompt("Continue.")
        if answered:
            session.respond()
        self.kill(session)

    def record(self, session):
        with transaction(self.machine.paths) as store:
            return store.session(session.id)

    def told(self, kind):
        return [text for _, _, told, _, text, _ in self.machine.started("notify") if told == kind]

    def tideover(self, *arguments):
        return CliRunner().invoke(cli.tideover, arguments).output

    def _claim(self, paths, session_id):
        self.reviver += 1
        self.living[self.reviver] = "1"
        with self.monkeypatch.context() as patch:
            patch.setattr(os, "getpid", lambda: self.reviver)
            patch.setattr(sys, "argv", ["revive", *paths, session_id])
            background.run(revive.start_if_due, "reviving")


def refuse(session, text, error="rate_limit", **fields):
    stamp = datetime.fromtimestamp(session.clock.now, UTC).isoformat()
    message = {"role": "assistant", "model": "<synthetic>", "content": [{"type": "text", "text": text}]}
    row = {"type": "assistant", "timestamp": stamp, "isApiErrorMessage": True, "error": error, "message": message}
    with session.transcript.open("a") as file:
        print(json.dumps(row | fields), file=file)


def headless_wall(scene, text, **fields):
    session = scene.at_work(CLAUDE_CODE_ENTRYPOINT="sdk-cli")
    refuse(session, text, **fields)
    session.fire("SessionEnd", reason="other")
    return scene.kill(session)
