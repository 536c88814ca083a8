"""Which subscription a Claude Code session draws on. The login token is in another file, which is never opened."""

import json
import os
from typing import Any, NamedTuple

from tideover.hosts import invocation
from tideover.hosts.wire import Account, Env

# Published measurements put a Pro window near 825,000 units of the dearest common model.
PRO_POINTS_PER_UNIT = 100 / 825_000
PLAN_SIZES = {"max_20x": 20, "max_5x": 5}
OTHER_BILLING = {
    "ANTHROPIC_API_KEY": "an API key",
    "ANTHROPIC_AUTH_TOKEN": "a gateway token",
    "CLAUDE_CODE_USE_BEDROCK": "Amazon Bedrock",
    "CLAUDE_CODE_USE_VERTEX": "Google Vertex AI",
    "CLAUDE_CODE_USE_FOUNDRY": "Microsoft Foundry",
}


class Login(NamedTuple):
    id: str
    tier: str
    paid_extra: bool


def config_dir(env: Env) -> str:
    return env.get("CLAUDE_CONFIG_DIR") or os.path.join(invocation.home(env), ".claude")


def state_file(env: Env) -> str:
    return os.path.join(env.get("CLAUDE_CONFIG_DIR") or invocation.home(env), ".claude.json")


def state_member(env: Env, name: str) -> dict[str, Any]:
    """One object from the client's state file, which grows to megabytes and so is not decoded whole."""
    after = _read(state_file(env)).partition(f'"{name}":'.encode())[2]
    try:
        member = json.JSONDecoder().raw_decode(after[:65536].decode(errors="replace").lstrip())[0]
    except ValueError:
        return {}
    return member if isinstance(member, dict) else {}


def login(env: Env) -> Login | None:
    profile = state_member(env, "oauthAccount")
    if not profile.get("accountUuid"):
        return None
    # One person has separate limits in each organisation.
    identity = "-".join(str(profile.get(key) or "")[-8:] for key in ("accountUuid", "organizationUuid"))
    tier = profile.get("userRateLimitTier") or profile.get("organizationRateLimitTier") or ""
    return Login(identity, str(tier), bool(profile.get("hasExtraUsageEnabled")))


def bills_elsewhere(env: Env) -> str:
    """What a session pays with instead of the subscription, if anything."""
    for variable, billing in OTHER_BILLING.items():
        if env.get(variable, "").lower() not in ("", "0", "false"):
            return billing
    project = os.path.join(env.get("CLAUDE_PROJECT_DIR", ""), ".claude")
    files = [(config_dir(env), "settings.json"), (project, "settings.json"), (project, "settings.local.json")]
    return "an API key" if any(b'"apiKeyHelper"' in _read(os.path.join(*file)) for file in files) else ""


def account(env: Env) -> Account:
    # A session signed in by a token in its environment has no profile, and is known by its folder.
    signed_in = login(env) or Login(config_dir(env), "", False)
    size = next((size for plan, size in PLAN_SIZES.items() if plan in signed_in.tier), 1)
    return Account(f"claude:{signed_in.id}", PRO_POINTS_PER_UNIT / size, not bills_elsewhere(env), signed_in.paid_extra)


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""
