"""Which subscription a Codex session draws on. Its id is kept beside the login token, so the folder stands for it."""

import os

from tideover.hosts import invocation
from tideover.hosts.wire import Account, Env

# A guess at the smallest plan, until the meter has been seen to move.
POINTS_PER_UNIT = 100 / 1_000_000
PROBE_GAP = 1  # the client caches nothing


def home(env: Env) -> str:
    return env.get("CODEX_HOME") or os.path.join(invocation.home(env), ".codex")


def account(env: Env) -> Account:
    name = f"codex:{os.path.realpath(home(env))}"
    return Account(name, POINTS_PER_UNIT, probe_gap=PROBE_GAP, bills_headless=bool(env.get("CODEX_API_KEY")))
