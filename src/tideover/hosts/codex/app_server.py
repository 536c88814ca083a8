"""Questions to `codex app-server`, which makes no model request and runs no hook to answer them."""

import json
import subprocess
import tempfile
import threading
from typing import Any

from tideover import programs
from tideover.hosts import tail
from tideover.hosts.wire import Env

PROGRAM = "codex"
TIMEOUT = 30
NOT_WITH_THIS_LOGIN = -32600


def ask(env: Env, method: str, **params: object) -> dict[str, Any]:
    """The reply, which has a `result` or an `error`. Empty if there is no client, or it does not answer."""
    program = programs.find(PROGRAM, env.get("PATH", ""))
    if not program:
        return {}
    messages = (
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "tideover", "version": "0"}}},
        {"method": "initialized"},
        {"id": 2, "method": method, "params": params},
    )
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as nowhere,  # so that no project's settings apply
        subprocess.Popen(
            [program, "app-server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            cwd=nowhere,
            env=env,
        ) as server,
    ):
        assert server.stdin and server.stdout
        deadline = threading.Timer(TIMEOUT, server.terminate)
        deadline.daemon = True
        deadline.start()
        try:
            # It leaves as soon as its input ends, even with a question open.
            server.stdin.write("".join(f"{json.dumps(message)}\n" for message in messages).encode())
            replies = (reply for line in server.stdout for reply in tail.records([line], b'"id"'))
            return next((reply for reply in replies if reply.get("id") == 2 and "method" not in reply), {})
        except BrokenPipeError:
            return {}
        finally:
            deadline.cancel()
            server.terminate()
