"""Another guard's hooks on one Claude Code step, for `benchmarks.hooks --peer`. It runs in a scratch home, offline."""

import json
import os
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

from benchmarks import timing
from tests.rig.network import require_loopback_only
from tideover.quota.readings import DAY, HOUR

FAR_FROM_THE_LINE = 20
AT_THE_LINE = 99
TOOL = {"tool_name": "Bash", "tool_input": {"command": "true"}, "tool_use_id": "toolu_1"}


class Peer:
    def __init__(self, home, hooks, sensor):
        self.home, self.hooks, self.sensor = home, hooks, sensor
        self.began = int(time.time())
        transcript = home / "transcript.jsonl"
        transcript.touch()
        self.session = {"session_id": str(uuid.uuid4()), "cwd": str(home), "transcript_path": str(transcript)}

    def show(self, used):
        if self.sensor:
            five_hour = {"used_percentage": used, "resets_at": self.began + 2 * HOUR}
            seven_day = {"used_percentage": 10, "resets_at": self.began + 3 * DAY}
            self._call(self.sensor, rate_limits={"five_hour": five_hour, "seven_day": seven_day})

    def step(self):
        """What its hooks say."""
        return "".join(self._call(command, hook_event_name=event, **TOOL) for event, command in self.hooks.items())

    def step_seconds(self):
        self.show(FAR_FROM_THE_LINE)
        return timing.seconds(self.step)

    def _call(self, command, **fields):
        env, payload = {"HOME": str(self.home), "PATH": os.environ["PATH"]}, json.dumps(self.session | fields)
        argv = ["/bin/sh", "-c", command]
        done = subprocess.run(argv, input=payload, text=True, capture_output=True, cwd=self.home, env=env)
        if done.returncode not in (0, 2):  # with 2, a hook denies the tool
            raise SystemExit(f"`{command}` ended with status {done.returncode}: {done.stderr.strip()}")
        return done.stdout.strip() + (done.stderr if done.returncode else "")


def time_step(before, after, sensor, rounds):
    require_loopback_only()
    hooks = {"PreToolUse": before} | ({"PostToolUse": after} if after else {})
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        peer = Peer(Path(home), hooks, sensor)
        step, node = timing.beside_node(peer.step_seconds, rounds)
        usually = peer.step()
        peer.show(AT_THE_LINE)
        if peer.step() == usually:  # a guard with no reading leaves early, or waits for a network
            raise SystemExit(f"The peer does not react to {AT_THE_LINE}%, so it has no reading. See --peer-sensor.")
    label = f"peer, a step far from the line, {len(hooks)} hooks" if after else "peer, one hook far from the line"
    print(f"{label:<44}{step * 1000:7.1f} ms {step / node:5.2f} Node starts", flush=True)
