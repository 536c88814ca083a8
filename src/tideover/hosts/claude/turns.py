"""How a turn ended, and what Claude Code does about it by itself. No hook fires on Esc, or reliably at the wall."""

import json
import os
from typing import Any

from tideover.hosts import tail
from tideover.hosts.claude.account import config_dir
from tideover.hosts.wire import Env, Turn, Wall
from tideover.quota.readings import DAY

AUTO_CONTINUE_HORIZON = DAY
ENDED_ON_PURPOSE = ("max_turns_reached", "hook_stopped_continuation")
NEEDLES = (b'"role":', *(name.encode() for name in ENDED_ON_PURPOSE))


def last(lines: list[bytes]) -> Turn | None:
    for record in tail.records(lines[::-1], *NEEDLES):
        try:
            if turn := _turn(record):
                return turn
        except (AttributeError, LookupError, TypeError):
            continue
    return None


def wall(error: object, message: str, at: float) -> Wall | None:
    if error not in ("rate_limit", "billing_error", None):
        return None
    from tideover.hosts import limit_messages

    return Wall(cap=True) if error == "billing_error" else limit_messages.wall(message, at)


def auto_continue_horizon(env: Env) -> float:
    project = os.path.join(env.get("CLAUDE_PROJECT_DIR", ""), ".claude")
    for file in (project, "settings.local.json"), (project, "settings.json"), (config_dir(env), "settings.json"):
        try:
            with open(os.path.join(*file), encoding="utf-8-sig") as settings:
                return AUTO_CONTINUE_HORIZON if json.load(settings)["autoContinueAtUsageLimit"] else 0
        except (OSError, ValueError, LookupError, TypeError):
            continue
    return AUTO_CONTINUE_HORIZON


def _turn(record: dict[str, Any]) -> Turn | None:
    if record["type"] == "attachment":
        return "interrupted" if record["attachment"]["type"] in ENDED_ON_PURPOSE else None
    if record["type"] not in ("user", "assistant") or record.get("isMeta") or record.get("isCompactSummary"):
        return None
    content = record["message"]["content"]
    text = content if isinstance(content, str) else content[-1].get("text", "")
    if record["type"] == "user":
        if text.startswith(("<command-", "<local-command-", "<bash-")):  # the client answers these itself
            return None
        return "interrupted" if text.startswith("[Request interrupted by user") else "open"
    if record.get("isApiErrorMessage"):
        return _refusal(record, text) or "failed"
    if record["message"].get("model") == "<synthetic>":
        return None
    return "finished" if record["message"].get("stop_reason") == "end_turn" else "open"


def _refusal(record: dict[str, Any], text: str) -> Wall | None:
    limits = record.get("quotaLimits") or {}
    if limits.get("status") == "rejected" and (resets_at := tail.epoch(limits.get("resetsAt"))):
        return Wall(resets_at, limits.get("rateLimitType") or "", exact=True)
    told = wall(record.get("error"), text, tail.epoch(record.get("timestamp")))
    return told or (Wall() if record.get("apiError") == "usage_limit_reached" else None)
