"""Installs into Cursor: entries in its hooks file."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from tideover.hosts import invocation, shims
from tideover.hosts.cursor import client, wire
from tideover.hosts.cursor.stand_in import CursorStandIn
from tideover.hosts.hook_entries import HookEntries
from tideover.hosts.installer import Options, init_command, is_on_path
from tideover.paths import Paths
from tideover.setup.findings import Finding
from tideover.setup.plan import Plan
from tideover.setup.sandbox import Sandbox, StandIn

TIMEOUT = 60


def is_present(env: Mapping[str, str]) -> bool:
    return settings_file(env).parent.is_dir() or is_on_path(client.PROGRAM, env)


def settings_file(env: Mapping[str, str]) -> Path:
    return Path(invocation.home(env), ".cursor", "hooks.json").absolute()


def plan_install(settings: Path, paths: Paths, options: Options, env: Mapping[str, str]) -> Plan:
    plan = Plan()
    plan.amend(settings, _entries(paths))
    if options.protocol:
        plan.notes.append("--protocol adds nothing here: Cursor keeps the user's rules in no file.")
    return plan


def plan_uninstall(settings: Path, paths: Paths) -> Plan:
    plan = Plan()
    plan.revert(settings, _entries(paths))
    return plan


def examine(settings: Path, paths: Paths, env: Mapping[str, str]) -> Iterator[Finding]:
    yield _entries(paths).examine(settings, init_command("cursor", settings, settings_file(env)))


def stand_in(settings: Path, sandbox: Sandbox) -> StandIn | None:
    commands = _entries(sandbox.paths).commands(settings)
    return CursorStandIn(commands, sandbox) if commands else None


def _entries(paths: Paths) -> HookEntries:
    commands = {event: shims.command(paths, "cursor", event, "answering.sh", "answering.ps1") for event in wire.KINDS}
    return HookEntries("hooks", {event: {"command": line, "timeout": TIMEOUT} for event, line in commands.items()}, 1)
