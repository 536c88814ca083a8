"""Running Claude Code."""

import json
import os
import re
import subprocess
import tempfile
import time

from tideover import programs
from tideover.hosts import tail
from tideover.hosts.claude import account, usage
from tideover.hosts.client import Revival, Usage
from tideover.hosts.wire import Env

PROGRAM = "claude"
SHELL_VARIABLES = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID")

PROBE_FLAGS = "-p --input-format stream-json --output-format stream-json --verbose --safe-mode --no-session-persistence"
GET_USAGE = {"type": "control_request", "request_id": "1", "request": {"subtype": "get_usage", "skip_behaviors": True}}
PROBE_TIMEOUT = 30
CLIENT_CACHE = 70  # seconds for which the client reuses an answer; older ones are its stand-in for a failure


def probe(env: Env) -> Usage | None:
    program = programs.find(PROGRAM, env.get("PATH"))
    if not program:
        return None
    started = time.time()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as nowhere:  # so that no project's settings apply
        request = json.dumps(GET_USAGE).encode() + b"\n"
        argv = [program, *PROBE_FLAGS.split()]
        output = subprocess.run(argv, input=request, capture_output=True, cwd=nowhere, env=env, timeout=PROBE_TIMEOUT)
    reply = next(tail.records(output.stdout.splitlines(), b'"control_response"'), {})
    body = reply.get("response", {}).get("response", {}).get("rate_limits")
    fetched_at = account.state_member(env, "cachedUsageUtilization").get("fetchedAtMs", started * 1000) / 1000
    if not body or abs(started - fetched_at) > CLIENT_CACHE:
        return None
    readings = tuple(reading._replace(fresh=fetched_at >= started) for reading in usage.from_probe(body, fetched_at))
    return Usage(readings, bool((body.get("extra_usage") or {}).get("is_enabled")))


def resume_arguments(session: str, prompt: str, headless: bool) -> list[str]:
    return ["--resume", session, *fresh_arguments(prompt, headless)]


def fresh_arguments(prompt: str, headless: bool) -> list[str]:
    text = re.sub(r"(?<![\w\\])@", r"\\@", prompt)  # or the client would attach the file that @.env names
    return [*(["-p"] if headless else []), *(["--", text] if prompt else [])]


def revive_arguments(revival: Revival) -> list[str]:
    mode = revival.permission_mode
    if not mode or (mode == "bypassPermissions" and not revival.may_bypass):
        mode = "default"  # named, because the settings may ask for more
    turns = [int(word.partition("=")[2]) for word in revival.options if word.startswith("--max-turns=")]
    cap = min(filter(None, [*turns, revival.max_turns]), default=0)
    return [
        # A session that died waiting with its first prompt has nothing to resume.
        *["--resume" if os.path.exists(revival.transcript) else "--session-id", revival.session],
        *["--permission-mode", mode],
        *(word for word in revival.options if not word.startswith("--max-turns=")),
        *(["--max-turns", str(cap)] if cap else []),
        *fresh_arguments(revival.prompt, headless=True),
    ]
