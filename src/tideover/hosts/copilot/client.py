"""Running Copilot CLI."""

import json
import subprocess
import tempfile
import threading
import time
from typing import Any

from tideover import programs
from tideover.hosts.client import Revival, Usage
from tideover.hosts.copilot import usage
from tideover.hosts.copilot.wire import BYPASSES
from tideover.hosts.invocation import PROBE_VARIABLE
from tideover.hosts.wire import Env

PROGRAM = "copilot"
SHELL_VARIABLES = ("COPILOT_CLI",)

SERVER_FLAGS = ("--headless", "--stdio", "--no-auto-update", "--disable-client-telemetry")
PROBE_TIMEOUT = 30


def probe(env: Env) -> Usage | None:
    """`account.getQuota` would need no session, but it has only the monthly window, and no reset time."""
    if not (program := programs.find(PROGRAM, env.get("PATH"))):
        return None
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as nowhere,
        subprocess.Popen(
            [program, *SERVER_FLAGS, "--log-dir", nowhere],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=nowhere,
            env={**env, **_without_cache(env, nowhere), PROBE_VARIABLE: "1"},
        ) as server,
    ):
        deadline = threading.Timer(PROBE_TIMEOUT, server.kill)
        deadline.start()
        try:
            # With a folder of its own the session keeps the login, but runs none of the user's hooks.
            session = {"sessionId": _call(server, "session.create", {"configDir": nowhere})["sessionId"]}
            asked_at = time.time()
            snapshots = _call(server, "session.quota.refresh", session)["snapshots"]
            _call(server, "session.delete", session)
        except (LookupError, TypeError, ValueError):
            return None
        finally:
            server.communicate()
            deadline.cancel()
    paid_extra = bool((snapshots.get("premium_interactions") or {}).get("overageAllowedWithExhaustedQuota"))
    return Usage(usage.from_snapshots(snapshots, asked_at), paid_extra) if snapshots else None


def resume_arguments(session: str, prompt: str, headless: bool) -> list[str]:
    return [f"--resume={session}", *fresh_arguments(prompt, headless)]


def fresh_arguments(prompt: str, headless: bool) -> list[str]:
    return [f"--prompt={prompt}" if headless else f"--interactive={prompt}"] if prompt else []


def revive_arguments(revival: Revival) -> list[str]:
    bypasses = [flag for flag in revival.permission_mode.split() if flag in BYPASSES and revival.may_bypass]
    return [*revival.options, *bypasses, *resume_arguments(revival.session, revival.prompt, True)]


def _without_cache(env: Env, nowhere: str) -> dict[str, str]:
    """The monthly figure would come from a cache that is kept for an hour. The unpacked program must stay in reach."""
    import platformdirs

    cache = env.get("COPILOT_CACHE_HOME") or platformdirs.user_cache_dir(PROGRAM, appauthor=False, opinion=False)
    return {"COPILOT_CACHE_HOME": nowhere, "COPILOT_PKG_CACHE_HOME": env.get("COPILOT_PKG_CACHE_HOME") or cache}


def _call(server: "subprocess.Popen[bytes]", method: str, parameters: dict[str, str]) -> Any:
    """JSON-RPC in Content-Length frames. An error raises KeyError, and a server that has ended ValueError."""
    assert server.stdin and server.stdout
    body = json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": parameters}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()
    while True:
        length = 0
        while header := server.stdout.readline().strip():
            name, _, value = header.partition(b":")
            length = int(value) if name.lower() == b"content-length" else length
        message = json.loads(server.stdout.read(length))
        if message.get("id") == method and "method" not in message:
            return message["result"]
