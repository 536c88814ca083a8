"""The real Claude Code client in a sandbox, signed in to the mock service with a made-up login."""

import json
import time
from pathlib import Path

from tests.rig.claude.service import HOSTNAME, Service
from tests.rig.quota import DAY
from tests.rig.server import Server
from tests.rig.terminal import Terminal

PACKAGES = Path(__file__).parents[2] / "clients/node_modules"
TOOLS = ["Bash", "Agent", "Workflow", "CronCreate", "ScheduleWakeup"]


class Claude:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.service = Service()
        self.quota, self.traffic = self.service.quota, self.service.traffic
        self.config = sandbox.home / ".claude"
        self._server = Server(sandbox, HOSTNAME, self.service.respond)
        # A proxy and not ANTHROPIC_BASE_URL, which would not move the usage endpoint.
        sandbox.env |= {
            "HTTPS_PROXY": self._server.url,
            "NODE_EXTRA_CA_CERTS": str(self._server.certificate),
            "CLAUDE_CODE_TMPDIR": str(sandbox.tmp),
            "DISABLE_AUTOUPDATER": "1",
        }
        sandbox.evidence["model requests"] = lambda: str(self.traffic)
        self.use_package("claude")
        self.sign_in()
        _write(self.config / "settings.json", {"permissions": {"defaultMode": "acceptEdits", "allow": TOOLS}})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.close()

    def use_package(self, name):
        """Choose among the versions in tests/clients/package.json."""
        link = self.sandbox.bin / "claude"
        link.unlink(missing_ok=True)
        link.symlink_to(_executable(name))

    def sign_in(self, extra_usage=False):
        self.quota.extra_usage = extra_usage
        login = {
            "accessToken": "made-up-access-token",
            "refreshToken": "made-up-refresh-token",
            "expiresAt": int(time.time() + 30 * DAY) * 1000,
            "scopes": ["user:inference", "user:profile"],
            "subscriptionType": "max",
            "rateLimitTier": "default_claude_max_5x",
        }
        account = {
            "accountUuid": "00000000-0000-4000-8000-000000000001",
            "organizationUuid": "00000000-0000-4000-8000-000000000002",
            "emailAddress": "user@example.invalid",
            "billingType": "stripe_subscription",
            "hasExtraUsageEnabled": extra_usage,
        }
        trusted = {str(self.sandbox.project): {"hasTrustDialogAccepted": True}}
        _write(self.config / ".credentials.json", {"claudeAiOauth": login})
        _write(
            self.sandbox.home / ".claude.json",
            {"hasCompletedOnboarding": True, "oauthAccount": account, "projects": trusted},
        )

    def use_api_key(self):
        self.sandbox.env["ANTHROPIC_API_KEY"] = "made-up-api-key"

    def headless(self, prompt, *options):
        return self.sandbox.start("claude", "-p", str(prompt), *options)

    def tui(self, prompt=None, *options):
        terminal = Terminal(self.sandbox, "claude", *options)
        terminal.wait_for("accept edits")
        if prompt is not None:
            terminal.submit(str(prompt))
        return terminal


def _executable(package):
    # npm nests the binary's package under an alias whose version differs from the one at the top.
    for folder in (PACKAGES / package / "node_modules", PACKAGES):
        for executable in folder.glob("@anthropic-ai/claude-code-*/claude"):
            return executable
    raise FileNotFoundError(f"{package} is not in {PACKAGES}: run scripts/test, which installs it")


def _write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(content, indent=2))
    path.chmod(0o600)
