"""Where Gemini CLI keeps its settings, and whose requests are counted together. Its login is never opened."""

import os
import re

from tideover.hosts import invocation
from tideover.hosts.wire import Account, Env

DEFAULT_THRESHOLD = 0.5


def folder(env: Env) -> str:
    return os.path.join(env.get("GEMINI_CLI_HOME") or invocation.home(env), ".gemini")


def account(env: Env) -> Account:
    return Account(f"gemini:{folder(env)}", prior=0, day_end=pacific_midnight)


def pacific_midnight(now: float) -> float:
    from datetime import datetime, time, timedelta
    from zoneinfo import ZoneInfo

    zone = ZoneInfo("America/Los_Angeles")
    return datetime.combine(datetime.fromtimestamp(now, zone).date() + timedelta(days=1), time(), zone).timestamp()


def compaction_threshold(env: Env, project: str) -> float:
    """The part of the context window at which the client compacts. The project's settings outrank the user's."""
    for place in (os.path.join(project, ".gemini"), folder(env)):
        try:
            with open(os.path.join(place, "settings.json"), "rb") as file:
                lines = [line for line in file if b'"compressionThreshold"' in line]
        except OSError:
            continue
        for line in lines:
            if found := re.match(rb'(?:(?!//).)*"compressionThreshold"\s*:\s*(\d+\.?\d*)', line):
                return float(found[1])
    return DEFAULT_THRESHOLD
