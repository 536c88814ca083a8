"""Running Codex."""

import time
from pathlib import Path

from tideover.hosts.client import Revival, Usage
from tideover.hosts.codex import account, app_server, options, turns, usage
from tideover.hosts.codex.app_server import PROGRAM as PROGRAM
from tideover.hosts.wire import Env

SHELL_VARIABLES = ("CODEX_THREAD_ID", "CODEX_SESSION_ID")
CONFINED = ("read-only", "workspace-write")


def probe(env: Env) -> Usage | None:
    in_sandbox = env.get("CODEX_SANDBOX_NETWORK_DISABLED")
    return _from_own_rollout(env) if in_sandbox else _from_app_server(env)


def _from_own_rollout(env: Env) -> Usage | None:
    """The agent's shell cannot reach the service, but it can read what its thread was last told."""
    thread = env.get("CODEX_THREAD_ID", "")
    rollouts = Path(account.home(env), "sessions").glob("*/*/*/rollout-*.jsonl")
    own = next((rollout for rollout in rollouts if rollout.stem.endswith(f"-{thread}")), None)
    readings = usage.progress(str(own), 1).readings if own else ()  # past the start, so that a fork's own count
    return Usage(tuple(r._replace(at=r.at or time.time(), fresh=False) for r in readings)) if readings else None


def _from_app_server(env: Env) -> Usage | None:
    reply = app_server.ask(env, "account/rateLimits/read", excludeResetCreditDetails=True)
    if (reply.get("error") or {}).get("code") == app_server.NOT_WITH_THIS_LOGIN:
        return Usage((), subscribed=False)
    if not (result := reply.get("result")):
        return None
    main, now = result.get("rateLimits") or {}, time.time()
    limits = {main.get("limitId"): main, **(result.get("rateLimitsByLimitId") or {})}
    readings = [reading for limit in limits.values() for reading in usage.from_app_server(limit, now)]
    general = [reading for reading in readings if not reading.model]
    if result.get("ordinaryUsageAllowed") is False and general:  # the verdict outranks the rounded percentages
        fullest = max(general, key=lambda reading: reading.used)
        readings[readings.index(fullest)] = fullest._replace(used=max(100, fullest.used))
    credits = main.get("credits") or {}
    return Usage(tuple(readings), bool(credits.get("hasCredits") or credits.get("unlimited"))) if readings else None


def resume_arguments(session: str, prompt: str, headless: bool) -> list[str]:
    return [*(["exec"] if headless else []), "resume", session, *(["--", prompt] if prompt else [])]


def fresh_arguments(prompt: str, headless: bool) -> list[str]:
    return [*(["exec"] if headless else []), *(["--", prompt] if prompt else [])]


def revive_arguments(revival: Revival) -> list[str]:
    """Its sandbox is what limits a headless run, which refuses all that would need approval."""
    had = turns.sandbox(revival.transcript)
    if had in CONFINED or (had and revival.may_bypass):
        # A thread resumes with the one that it had, down to the folders that it may write to.
        sandbox = ["--sandbox", had] if options.may_set_sandbox(revival.options) else []
    else:
        sandbox = ["--sandbox", "workspace-write" if had else "read-only"]
    return [
        "exec",
        "--skip-git-repo-check",
        *revival.options,
        *sandbox,
        "resume",
        revival.session,
        "--",
        revival.prompt,
    ]


def wake_arguments(session: str, prompt: str) -> list[str]:
    return ["queue", "--thread", session, f"--message={prompt}"]
