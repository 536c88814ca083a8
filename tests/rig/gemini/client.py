"""The real Gemini CLI in a sandbox, with a made-up key for the mock service."""

import json
import shutil
import struct
import time

from tests.rig.claude.client import PACKAGES
from tests.rig.gemini.service import HOSTNAME, Service
from tests.rig.quota import DAY
from tests.rig.server import Server
from tests.rig.terminal import Terminal

SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"name": "gemini-2.5-pro"},
}
POLICY = """
[[rule]]
toolName = "run_shell_command"
decision = "allow"
priority = 100
allowRedirection = true
"""


class Gemini:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.service = Service()
        self.traffic = self.service.traffic
        self._server = Server(sandbox, HOSTNAME, self.service.respond)
        sandbox.env |= {
            "GEMINI_API_KEY": "made-up-api-key",
            "GOOGLE_GEMINI_BASE_URL": self._server.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "METADATA_SERVER_DETECTION": "none",
            "NO_PROXY": "127.0.0.1",
        }
        sandbox.evidence["Gemini's model requests"] = lambda: str(self.traffic)
        (sandbox.bin / "gemini").symlink_to(PACKAGES / "@google/gemini-cli/bundle/gemini.js")
        (sandbox.bin / "node").symlink_to(shutil.which("node"))
        settings = sandbox.home / ".gemini/settings.json"
        settings.parent.mkdir()
        settings.write_text(f"// Comments are allowed here.\n{json.dumps(SETTINGS, indent=2)}\n")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.close()

    @property
    def transcript(self):
        return "".join(path.read_text() for path in self.sandbox.home.glob(".gemini/tmp/*/chats/*.jsonl"))

    def allow_shell_commands(self):
        """In the user's own policy, for a client that is started without --yolo."""
        policy = self.sandbox.home / ".gemini/policies/rig.toml"
        policy.parent.mkdir()
        policy.write_text(POLICY)

    def headless(self, prompt, *options):
        return self.sandbox.start("gemini", "--yolo", "-p", str(prompt), *options)

    def tui(self, prompt=None, *options):
        terminal = Terminal(self.sandbox, "gemini", "--yolo", *options)
        terminal.wait_for("Type your message")
        if prompt is not None:
            terminal.submit(str(prompt))
        return terminal

    def let_the_day_end_in(self, seconds):
        """Gives the sandbox a time zone database of its own, in which it is nearly midnight on the Pacific coast."""
        midnight = int(time.time()) + seconds
        offset = (-midnight + DAY // 2) % DAY - DAY // 2
        zone = self.sandbox.new_path("zones") / "America/Los_Angeles"
        zone.parent.mkdir(parents=True)
        zone.write_bytes(struct.pack(">4s16x6llBB4s", b"TZif", 0, 0, 0, 0, 1, 4, offset, 0, 0, b"RIG"))
        self.sandbox.env["PYTHONTZPATH"] = str(zone.parents[1])
        return midnight
