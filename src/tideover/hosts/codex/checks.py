"""What can keep the guard from working in a Codex profile. Codex skips a hook without a word, so it is asked."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tideover.errors import UserError
from tideover.hosts.codex import app_server, client, config_edit, hooks_edit
from tideover.hosts.codex.wire import KINDS
from tideover.hosts.installer import version_of
from tideover.setup import files
from tideover.setup.findings import Finding, fault, ok, warning
from tideover.setup.plan import naming

FIRST_VERSION = (0, 164, 0)
TOO_OLD = f"has no PreModelRequest hook, so it cannot be held. {'.'.join(map(str, FIRST_VERSION))} or later is needed."
HOW_TO_APPROVE = 'Start `codex` and trust them under "Hooks need review", or in /hooks. Restart any open session.'


def require_version(env: Mapping[str, str]) -> None:
    """A client that cannot be asked, such as an editor's, is taken to be current."""
    version = version_of(app_server.PROGRAM, env)
    if any(version) and version < FIRST_VERSION:  # a build from source says 0.0.0
        raise UserError(f"Version {'.'.join(map(str, version))} {TOO_OLD} Run `codex update`, then `tideover init`.")


def approval(config: Path, env: Mapping[str, str]) -> Finding:
    with naming(config):
        features = config_edit.parse(files.read(config) or "").get("features")
    if isinstance(features, dict) and False in (features.get("hooks"), features.get("codex_hooks")):
        return fault("Hooks are disabled, so nothing is guarded.", f"Remove the hooks line of [features] in {config}.")
    reply = app_server.ask(env, "hooks/list")
    if not reply:
        return fault("`codex app-server` did not answer, so approval is unchecked.", "Put a working `codex` on PATH.")
    places = (reply.get("result") or {}).get("data") or [{}]
    hooks = [hook for hook in places[0].get("hooks") or () if hooks_edit.is_ours(hook.get("command"))]
    if reply.get("result") and not hooks:
        return fault("Codex does not load the hooks.", "Run `codex doctor`. An administrator may have forbidden them.")
    return _judge(hooks)


def subscription(env: Mapping[str, str]) -> Iterator[Finding]:
    usage = client.probe(env)
    if usage is None:
        yield warning(
            "Codex did not report its usage just now, so the guard has only the readings in its rollouts.",
            "Check the network, and `codex login status`.",
        )
    elif usage.subscribed:
        yield ok("Signed in, and Codex reports its usage.")
    else:
        yield fault("There is no ChatGPT login, so there is no usage to read.", "Run `codex login`.")


def _judge(hooks: list[dict[str, Any]]) -> Finding:
    if not any(hook.get("eventName") == "preModelRequest" for hook in hooks):
        return fault(f"This Codex {TOO_OLD}", "Run `codex update`.")
    if waiting := [hook for hook in hooks if hook.get("trustStatus") not in ("trusted", "managed")]:
        return fault(f"{len(waiting)} of {len(KINDS)} hooks are not approved, so Codex skips them.", HOW_TO_APPROVE)
    if disabled := [hook["eventName"] for hook in hooks if not hook.get("enabled")]:
        return fault(f"These hooks are switched off: {', '.join(disabled)}.", "Switch them on in Codex's /hooks.")
    return ok("Codex has approved the hooks.")
