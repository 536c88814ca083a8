"""The real Codex client in a sandbox, signed in to the mock service with a made-up login."""

import base64
import json
import shutil
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path

from tests.rig.codex.service import ACCOUNT, Service
from tests.rig.quota import DAY
from tests.rig.server import Server
from tests.rig.terminal import Terminal

PACKAGES = Path(__file__).parents[2] / "clients/node_modules/@openai"
CONFIG = """\
chatgpt_base_url = "{backend}"
openai_base_url = "{backend}/codex"
cli_auth_credentials_store = "file"
check_for_update_on_startup = false
approval_policy = "never"
sandbox_mode = "danger-full-access"
allow_login_shell = false

[notice]
hide_rate_limit_model_nudge = true

[analytics]
enabled = false

[features]
enable_request_compression = false
apps = false
daemon_updates = false
remote_plugin = false

[projects."{project}"]
trust_level = "trusted"
"""


class Codex:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.service = Service()
        self.quota, self.traffic = self.service.quota, self.service.traffic
        self.home = sandbox.home / ".codex"
        self._server = _TlsServer(sandbox, "localhost", self.service.respond)
        # No proxy, which leaves that to another client in the same sandbox.
        sandbox.env |= {"CODEX_CA_CERTIFICATE": str(self._server.certificate), "NO_PROXY": "localhost"}
        sandbox.evidence["Codex's model requests"] = lambda: str(self.traffic)
        (sandbox.bin / "codex").symlink_to(next(PACKAGES.glob("codex-*/vendor/*/bin/codex")))
        self.home.mkdir()
        self.backend = f"https://localhost:{self._server.server_port}/backend-api"
        (self.home / "config.toml").write_text(CONFIG.format(backend=self.backend, project=sandbox.project))
        (self.home / "auth.json").write_text(json.dumps(_login()))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.close()
        shutil.rmtree(self.home / "packages", ignore_errors=True)

    def approve_hooks(self):
        """What a user does under "Hooks need review"."""
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.hooks()}
        self.ask("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}])

    def hooks(self):
        return self.ask("hooks/list")["data"][0]["hooks"]

    def ask(self, method, **params):
        messages = (
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "rig", "version": "0"}}},
            {"method": "initialized"},
            {"id": 2, "method": method, "params": params},
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        place = {"cwd": self.sandbox.project, "env": self.sandbox.env}
        with self.sandbox.processes.start(["codex", "app-server"], **place, **pipes) as server:
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)["result"]

    def headless(self, prompt, *options):
        return self.sandbox.start("codex", "exec", *options, str(prompt))

    def tui_on_the_daemon(self, prompt=None, *options):
        """The client's default, which few tests use because it first copies 400 MB into its home."""
        return self._open(prompt, *options)

    def tui(self, prompt=None, *options):
        return self._open(prompt, "--no-daemon", *options)

    def _open(self, prompt, *options):
        terminal = Terminal(self.sandbox, "codex", *options)
        terminal.wait_for("~/project")
        if prompt is not None:
            terminal.submit(str(prompt))
        return terminal


class _TlsServer(Server):
    """The client refuses a backend that speaks plain HTTP."""

    def get_request(self):
        connection, address = super().get_request()
        return self.tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False), address


def _login():
    plan = {"chatgpt_plan_type": "plus", "chatgpt_account_id": ACCOUNT, "chatgpt_user_id": "user"}
    claims = {"email": "user@example.invalid", "exp": int(time.time() + 30 * DAY), "https://api.openai.com/auth": plan}
    parts = (json.dumps({"alg": "none"}), json.dumps(claims), "unsigned")
    token = ".".join(base64.urlsafe_b64encode(part.encode()).decode().rstrip("=") for part in parts)
    tokens = {"id_token": token, "access_token": token, "refresh_token": "made-up", "account_id": ACCOUNT}
    return {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": datetime.now(UTC).isoformat()}
