"""Installs into Copilot CLI: a file of our own in its hooks folder."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tideover.hosts import shims
from tideover.hosts.copilot import client, wire
from tideover.hosts.copilot.stand_in import CopilotStandIn
from tideover.hosts.hook_entries import HookEntries
from tideover.hosts.installer import Options, init_command, is_on_path
from tideover.paths import Paths
from tideover.quota.readings import HOUR
from tideover.setup import protocol
from tideover.setup.document import Document
from tideover.setup.findings import Finding, fault, ok, warning
from tideover.setup.plan import Plan
from tideover.setup.sandbox import Sandbox, StandIn
from tideover.wording import window

MAY_WAIT = ("prompt", "step", "compact", "turn_end")
TOKEN_VARIABLES = ("COPILOT_GITHUB_TOKEN", "GITHUB_TOKEN")  # the client keeps these from its hooks
INSTRUCTIONS = "copilot-instructions.md"


def is_present(env: Mapping[str, str]) -> bool:
    return settings_file(env).parent.is_dir() or is_on_path(client.PROGRAM, env)


def settings_file(env: Mapping[str, str]) -> Path:
    return Path(wire.folder(env), "settings.json").absolute()


def plan_install(settings: Path, paths: Paths, options: Options, env: Mapping[str, str]) -> Plan:
    plan = Plan()
    plan.amend(_hooks_file(settings), _entries(paths))
    if options.protocol:
        plan.amend(settings.with_name(INSTRUCTIONS), protocol)
    plan.mention(*_switches(settings))
    return plan


def plan_uninstall(settings: Path, paths: Paths) -> Plan:
    plan = Plan()
    plan.revert(_hooks_file(settings), _entries(paths))
    plan.revert(settings.with_name(INSTRUCTIONS), protocol)
    plan.spare_folders.append(_hooks_file(settings).parent)
    return plan


def examine(settings: Path, paths: Paths, env: Mapping[str, str]) -> Iterator[Finding]:
    init = init_command("copilot", settings, settings_file(env))
    yield _entries(paths).examine(_hooks_file(settings), init)
    yield from _switches(settings)
    if hidden := [name for name in TOKEN_VARIABLES if name in env]:
        yield warning(
            f"The client may sign in by ${hidden[0]}, but hooks can ask only about its stored login.",
            "Run `copilot login` with the same account.",
        )
    as_hooks_see_it = {name: env[name] for name in env if name not in TOKEN_VARIABLES}
    yield _usage({**as_hooks_see_it, "COPILOT_HOME": str(settings.parent)})


def stand_in(settings: Path, sandbox: Sandbox) -> StandIn | None:
    commands = _entries(sandbox.paths).commands(_hooks_file(settings))
    return CopilotStandIn(commands, sandbox) if commands else None


def _hooks_file(settings: Path) -> Path:
    return settings.parent / "hooks" / "tideover.json"


def _entries(paths: Paths) -> HookEntries:
    return HookEntries("hooks", {event: _hook(paths, event) for event in wire.KINDS}, version=1)


def _hook(paths: Paths, event: str) -> dict[str, Any]:
    seconds = wire.PATIENCE + HOUR if wire.KINDS[event] in MAY_WAIT else 30
    return {"type": "command", "command": shims.command(paths, "copilot", event), "timeoutSec": seconds}


def _switches(settings: Path) -> Iterator[Finding]:
    if Document.read(settings).get(("disableAllHooks",)) is True:
        yield fault("Hooks are disabled, so nothing is guarded.", f'Remove "disableAllHooks" from {settings}.')


def _usage(env: Mapping[str, str]) -> Finding:
    if env.get("COPILOT_PROVIDER_BASE_URL"):
        return fault(
            "Sessions here use a model provider of your own, which has no usage data, so they are never paused.",
            "To guard a Copilot plan, remove COPILOT_PROVIDER_BASE_URL from your environment.",
        )
    if not is_on_path(client.PROGRAM, env):
        return fault("`copilot` is not on PATH, and only it can tell the usage.", "Install Copilot CLI.")
    if not (usage := client.probe(env)):
        return fault("The client did not tell its usage.", "Run `copilot login`, and `copilot update` if it is old.")
    if not usage.readings:
        return warning("This plan shows no limit, so nothing is paused.", "Handoffs are still saved.")
    return ok(f"The client reports these limits: {', '.join(map(window, usage.readings))}.")
