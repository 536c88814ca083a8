"""Running Antigravity's command-line client."""

import json
import re
import subprocess
import tempfile
import time

from tideover import programs
from tideover.hosts.antigravity import usage
from tideover.hosts.antigravity.wire import BYPASS
from tideover.hosts.client import Revival, Usage
from tideover.hosts.invocation import PROBE_VARIABLE
from tideover.hosts.wire import HOOK_TIMEOUT, Env

PROGRAM = "agy"
SHELL_VARIABLES = ("ANTIGRAVITY_CONVERSATION_ID", "ANTIGRAVITY_AGENT")

FIRST_KNOWN_TO_ANSWER = (1, 1, 18)  # older builds may send "/usage" to the model, at a cost
PROBE_TIMEOUT = 60


def probe(env: Env) -> Usage | None:
    if not (program := programs.find(PROGRAM, env.get("PATH"))):
        return None
    version = re.search(r"(\d+)\.(\d+)\.(\d+)", _run([program, "--version"], env))
    if not version or tuple(map(int, version.groups())) < FIRST_KNOWN_TO_ANSWER:
        return None
    asked_at = time.time()
    answer = _run([program, "-p", "/usage", "--output-format", "json"], env)
    try:
        groups = json.loads(answer)["command"]["data"]["groups"]
        buckets = {bucket["id"]: bucket for group in groups for bucket in group["buckets"]}
    except (LookupError, TypeError, ValueError):
        return None
    return Usage(tuple(reading._replace(polled=True) for reading in usage.from_buckets(buckets, asked_at, "probe")))


def resume_arguments(session: str, prompt: str, headless: bool) -> list[str]:
    return ["--conversation", session, *fresh_arguments(prompt, headless)]


def fresh_arguments(prompt: str, headless: bool) -> list[str]:
    if headless:  # some builds give up after five minutes, which a hold outlasts
        return ["--print-timeout", f"{HOOK_TIMEOUT}s", "-p", prompt]
    return ["--prompt-interactive", prompt] if prompt else []


def revive_arguments(revival: Revival) -> list[str]:
    bypass = [BYPASS] if revival.permission_mode == BYPASS and revival.may_bypass else []
    return [*revival.options, *bypass, *resume_arguments(revival.session, revival.prompt, True)]


def _run(argv: list[str], env: Env) -> str:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as nowhere:  # so that no project's hooks apply
        marked = {**env, PROBE_VARIABLE: "1"}
        done = subprocess.run(argv, input=b"", capture_output=True, cwd=nowhere, env=marked, timeout=PROBE_TIMEOUT)
    return done.stdout.decode(errors="replace")
