"""Installs into Antigravity: a named set in its hooks file, and a wrapper for the status line."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from tideover.hosts import shims, statusline_edit
from tideover.hosts.antigravity import client, wire
from tideover.hosts.antigravity.stand_in import AntigravityStandIn
from tideover.hosts.hook_entries import HookEntries
from tideover.hosts.installer import Options, init_command, is_on_path
from tideover.hosts.statusline_edit import StatusLineEdit
from tideover.hosts.wire import HOOK_TIMEOUT
from tideover.paths import Paths
from tideover.setup.document import Document
from tideover.setup.findings import Finding, fault, warning
from tideover.setup.plan import Plan
from tideover.setup.sandbox import Sandbox, StandIn

NAME = "tideover"


def is_present(env: Mapping[str, str]) -> bool:
    return settings_file(env).parent.is_dir() or is_on_path(client.PROGRAM, env)


def settings_file(env: Mapping[str, str]) -> Path:
    return Path(wire.folder(env), "settings.json").absolute()


def plan_install(settings: Path, paths: Paths, options: Options, env: Mapping[str, str]) -> Plan:
    plan = Plan()
    plan.amend(_hooks_file(settings), _entries(paths))
    # Only the status line tells the size of the context window. Its script needs a POSIX shell.
    wrap = options.statusline
    if wrap is None:
        wrap = _wraps(settings) or not _entries(paths).commands(_hooks_file(settings))
    if wrap and sys.platform != "win32":
        plan.put_folder(settings.with_name(NAME), _script(paths))
        plan.amend(settings, _status_line(settings))
    else:
        _unwrap(plan, settings, paths)
    if options.protocol:
        plan.notes.append("--protocol adds nothing here: this agent shares its instruction file with Gemini CLI.")
    return plan


def plan_uninstall(settings: Path, paths: Paths) -> Plan:
    plan = Plan()
    plan.revert(_hooks_file(settings), _entries(paths))
    plan.spare_folders.append(_hooks_file(settings).parent)
    _unwrap(plan, settings, paths)
    return plan


def examine(settings: Path, paths: Paths, env: Mapping[str, str]) -> Iterator[Finding]:
    init, hooks = init_command("antigravity", settings, settings_file(env)), _hooks_file(settings)
    yield _entries(paths).examine(hooks, init)
    if Document.read(hooks).get((NAME, "enabled")) is False:
        yield fault("tideover's hooks are disabled, so nothing is guarded.", f'Remove their "enabled" from {hooks}.')
    if not _wraps(settings):
        yield warning("With no status line, no handoff is saved as the context fills.", f"Run `{init} --statusline`.")
    if not is_on_path(client.PROGRAM, env):
        yield fault("`agy` is not on PATH, and only it can tell the usage.", "Install the Antigravity CLI.")


def stand_in(settings: Path, sandbox: Sandbox) -> StandIn | None:
    commands = _entries(sandbox.paths).commands(_hooks_file(settings))
    return AntigravityStandIn(commands, sandbox) if commands else None


def _hooks_file(settings: Path) -> Path:
    return settings.parent.with_name("config") / "hooks.json"


def _entries(paths: Paths) -> HookEntries:
    def hook(event: str) -> dict[str, object]:
        command = shims.command(paths, "antigravity", event, "answering.sh", "answering.cmd")
        return {"type": "command", "command": command, "timeout": HOOK_TIMEOUT}

    return HookEntries(NAME, {event: hook(event) for event in wire.KINDS})


def _script(paths: Paths) -> dict[str, str]:
    return {statusline_edit.SCRIPT: statusline_edit.script_text(paths, "antigravity")}


def _status_line(settings: Path) -> StatusLineEdit:
    """Where the user has no command, ours goes under the built-in line and not in its place."""
    script = settings.with_name(NAME) / statusline_edit.SCRIPT
    return StatusLineEdit(script, ("stack_with_default", True), only_when_alone=True)


def _wraps(settings: Path) -> bool:
    return _status_line(settings).is_in(Document.read(settings).text)


def _unwrap(plan: Plan, settings: Path, paths: Paths) -> None:
    plan.revert(settings, _status_line(settings))
    plan.remove_folder(settings.with_name(NAME), _script(paths))
