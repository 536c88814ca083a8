"""Installs into Gemini CLI: entries under `hooks` in its settings file."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tideover import config
from tideover.hosts import shims
from tideover.hosts.gemini import client, profile
from tideover.hosts.gemini.stand_in import GeminiStandIn
from tideover.hosts.gemini.wire import KINDS, PLAN_TOOLS
from tideover.hosts.hook_entries import HookEntries
from tideover.hosts.installer import Options, init_command, is_on_path
from tideover.hosts.wire import HOOK_TIMEOUT
from tideover.paths import Paths
from tideover.setup import protocol
from tideover.setup.document import Document
from tideover.setup.findings import Finding, fault, ok, warning
from tideover.setup.plan import Plan
from tideover.setup.sandbox import Sandbox, StandIn

NAME = "tideover"  # shown, with a timer, while a hook runs
MAY_WAIT = ("prompt", "compact", "step", "turn_end")


def is_present(env: Mapping[str, str]) -> bool:
    # Not the folder, which Antigravity makes too.
    return settings_file(env).is_file() or is_on_path(client.PROGRAM, env)


def settings_file(env: Mapping[str, str]) -> Path:
    return Path(profile.folder(env), "settings.json").absolute()


def plan_install(settings: Path, paths: Paths, options: Options, env: Mapping[str, str]) -> Plan:
    plan = Plan()
    plan.amend(settings, _entries(paths))
    if options.protocol:
        plan.amend(settings.with_name("GEMINI.md"), protocol)
    plan.mention(*_switches(settings), _allowance(paths, env))
    return plan


def plan_uninstall(settings: Path, paths: Paths) -> Plan:
    plan = Plan()
    plan.revert(settings, _entries(paths))
    plan.revert(settings.with_name("GEMINI.md"), protocol)
    return plan


def examine(settings: Path, paths: Paths, env: Mapping[str, str]) -> Iterator[Finding]:
    yield _entries(paths).examine(settings, init_command("gemini", settings, settings_file(env)))
    for path in dict.fromkeys((settings, Path.cwd() / ".gemini" / "settings.json")):
        yield from _switches(path)
    yield _allowance(paths, env)


def stand_in(settings: Path, sandbox: Sandbox) -> StandIn | None:
    commands = _entries(sandbox.paths).commands(settings)
    return GeminiStandIn(commands, sandbox) if commands else None


def _entries(paths: Paths) -> HookEntries:
    groups: dict[str, Any] = {event: {"hooks": [_hook(paths, event)]} for event in KINDS if event != "LastError"}
    groups["BeforeTool"]["matcher"] = PLAN_TOOLS
    groups["SessionEnd"] = {"sequential": True, "hooks": [_hook(paths, "LastError"), _hook(paths, "SessionEnd")]}
    return HookEntries("hooks", groups)


def _hook(paths: Paths, channel: str) -> dict[str, Any]:
    kind = KINDS[channel]
    command = shims.command(paths, "gemini", channel, "aside.sh" if kind == "aside" else "quiet.sh")
    seconds = HOOK_TIMEOUT if kind in MAY_WAIT else 30
    return {"type": "command", "name": NAME, "command": command, "timeout": seconds * 1000}


def _switches(path: Path) -> Iterator[Finding]:
    document = Document.read(path)
    if document.get(("hooksConfig", "enabled")) is False:
        yield fault("Hooks are disabled, so nothing is guarded.", f'Remove "enabled" from "hooksConfig" in {path}.')
    if isinstance(disabled := document.get(("hooksConfig", "disabled")), list) and NAME in disabled:
        yield fault(
            "tideover's hooks are disabled, so nothing is guarded.", f"Type `/hooks enable {NAME}` in the client."
        )


def _allowance(paths: Paths, env: Mapping[str, str]) -> Finding:
    if requests := config.load(paths.config, str(Path.cwd()), env).settings.hosts_gemini_daily_requests:
        return ok(f"Requests are counted against {requests} a day, in folders that the client trusts.")
    return warning(
        "Gemini CLI reports no usage and no allowance is stated, so it gets handoffs but is never paused.",
        f"Set daily_requests under [hosts.gemini] in {paths.config}.",
    )
