"""Installs into Codex: entries in hooks.json, and one folder that is ours. Approving the entries is the user's."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from tideover.errors import UserError
from tideover.hosts import rival_settings, rivals
from tideover.hosts.codex import account, app_server, checks, config_edit, hooks_edit
from tideover.hosts.codex.config_edit import ConfigEdit
from tideover.hosts.codex.hooks_edit import HooksEdit
from tideover.hosts.codex.stand_in import CodexStandIn
from tideover.hosts.codex.wire import KINDS, PROFILE_VARIABLES
from tideover.hosts.installer import Options, init_command, is_on_path, mcp_command
from tideover.paths import Paths
from tideover.setup import files, findings, protocol
from tideover.setup.document import Document
from tideover.setup.findings import Finding
from tideover.setup.jsonc import Malformed
from tideover.setup.plan import Plan, naming
from tideover.setup.sandbox import Sandbox, StandIn


def is_present(env: Mapping[str, str]) -> bool:
    return settings_file(env).parent.is_dir() or is_on_path(app_server.PROGRAM, env)


def settings_file(env: Mapping[str, str]) -> Path:
    return Path(account.home(env), "hooks.json").absolute()


def plan_install(settings: Path, paths: Paths, options: Options, env: Mapping[str, str]) -> Plan:
    if settings.name != "hooks.json":
        raise UserError(f"Codex does not read hooks from {settings}. Give the hooks.json of its CODEX_HOME.")
    checks.require_version(env)
    plan = Plan()
    plan.put_folder(_folder(settings), _folder_files(paths))
    plan.amend(settings, _hooks(settings, paths))
    if any(change.path == settings for change in plan.changes):
        plan.notes.append(f"Codex skips the hooks until you approve them. {checks.HOW_TO_APPROVE}")
    if options.mcp or config_edit.SERVER_MODULE in (files.read(_config(settings)) or ""):
        # Codex gives a server only a few variables unless it is asked.
        server = {**mcp_command(paths, "codex", "threadId"), "env_vars": list(PROFILE_VARIABLES)}
        plan.amend(_config(settings), ConfigEdit(server))
    if options.protocol:
        plan.amend(_instructions(settings), protocol)
    rival_settings.adopt(plan, env, Path(paths.config))
    plan.mention(*_rivals(settings))
    return plan


def plan_uninstall(settings: Path, paths: Paths) -> Plan:
    plan = Plan()
    plan.revert(settings, _hooks(settings, paths))
    plan.revert(_config(settings), ConfigEdit({}, _approvals(settings) if plan.changes else ()))
    plan.revert(_instructions(settings), protocol)
    plan.remove_folder(_folder(settings), _folder_files(paths))
    return plan


def examine(settings: Path, paths: Paths, env: Mapping[str, str]) -> Iterator[Finding]:
    init = f"Run `{init_command('codex', settings, settings_file(env))}`."
    text, script = files.read(settings) or "", files.read(_folder(settings) / hooks_edit.SCRIPT)
    with naming(settings):
        is_current = _hooks(settings, paths).add(text) == text and script == hooks_edit.script_text(paths)
    if not _our_groups(settings):
        yield findings.fault("The hooks are not installed.", init)
        return
    if is_current:
        yield findings.ok("The hooks are installed and up to date.")
    else:
        yield findings.fault("The hooks are out of date, or were edited.", init)
    session_env = {**env, "CODEX_HOME": str(settings.parent)}
    yield checks.approval(_config(settings), session_env)
    yield from checks.subscription(session_env)
    yield from _rivals(settings)


def stand_in(settings: Path, sandbox: Sandbox) -> StandIn | None:
    commands = hooks_edit.commands(Document.read(settings))
    return CodexStandIn(commands, sandbox) if commands else None


def _rivals(settings: Path) -> Iterator[Finding]:
    """Codex takes hooks from both files."""
    yield from rivals.find(settings, Document.read(settings).get(()) or {})
    with suppress(UserError, Malformed):  # `doctor` names a broken one, which is no reason to leave Codex unguarded
        yield from rivals.find(_config(settings), config_edit.parse(files.read(_config(settings)) or ""))


def _folder(settings: Path) -> Path:
    return settings.parent / "tideover"


def _folder_files(paths: Paths) -> dict[str, str]:
    return {hooks_edit.SCRIPT: hooks_edit.script_text(paths)}


def _hooks(settings: Path, paths: Paths) -> HooksEdit:
    return HooksEdit(_folder(settings) / hooks_edit.SCRIPT, paths)


def _config(settings: Path) -> Path:
    return settings.with_name("config.toml")


def _instructions(settings: Path) -> Path:
    return settings.with_name("AGENTS.md")


def _our_groups(settings: Path) -> list[tuple[str, int]]:
    document = Document.read(settings)
    return [(event, group) for event in KINDS for group in hooks_edit.our_groups(document, event)]


def _approvals(settings: Path) -> list[str]:
    spellings = {settings, settings.parent.resolve() / settings.name}
    return [config_edit.approval_key(file, *group) for group in _our_groups(settings) for file in spellings]
