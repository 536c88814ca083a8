"""The real Copilot CLI in a sandbox, signed in to the mock service with a made-up token."""

import json

from tests.rig.claude.client import PACKAGES
from tests.rig.copilot.service import HOSTNAME, MODEL, Service
from tests.rig.server import Server
from tests.rig.terminal import Terminal

TOKEN_KEY = "https://github.com:made-up"
FLAGS = ("--allow-all-tools", "--disable-builtin-mcps", "--disable-client-telemetry")


class Copilot:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.service = Service()
        self.quota, self.traffic = self.service.quota, self.service.traffic
        self.config = sandbox.home / ".copilot"
        self._server = Server(sandbox, HOSTNAME, self.service.respond)
        self.service.url = self._server.url
        sandbox.env |= {
            "COPILOT_DEBUG_GITHUB_API_URL": self._server.url,
            "COPILOT_MODEL": MODEL,
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PKG_CACHE_HOME": str(PACKAGES / ".cache/copilot"),  # it unpacks 235 MB on its first start
            "NO_PROXY": "127.0.0.1",
        }
        sandbox.evidence["Copilot's model requests"] = lambda: str(self.traffic)
        (sandbox.bin / "copilot").symlink_to(next(PACKAGES.glob("@github/copilot-linux-*/copilot")))
        self.config.mkdir()
        user = {"host": "https://github.com", "login": "made-up"}
        login = {"lastLoggedInUser": user, "loggedInUsers": [user], "copilotTokens": {TOKEN_KEY: "gho_madeup"}}
        (self.config / "config.json").write_text(json.dumps({"trustedFolders": [str(sandbox.project)], **login}))
        (self.config / "settings.json").write_text(json.dumps({"storeTokenPlaintext": True}))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.close()

    @property
    def transcript(self):
        return "".join(path.read_text() for path in self.config.glob("session-state/*/events.jsonl"))

    def use_own_provider(self):
        self.sandbox.env["COPILOT_PROVIDER_BASE_URL"] = self._server.url

    def headless(self, prompt, *options):
        return self.sandbox.start("copilot", *FLAGS, "-p", str(prompt), *options)

    def submit(self, terminal, prompt):
        """The client drops an Enter that comes while it is busy."""
        terminal.submit(prompt)

        def is_taken():
            return prompt in self.transcript or terminal.press("Enter")

        self.sandbox.wait_for(is_taken, "the client to take the prompt", interval=2)

    def tui(self, prompt, *options):
        # Not typed, because the client turns a prompt away until it has loaded its policy.
        return Terminal(self.sandbox, "copilot", *FLAGS, *options, "--interactive", str(prompt))
