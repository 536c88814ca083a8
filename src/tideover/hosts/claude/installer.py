"""Installs into Claude Code: one plugin folder that is ours, and settings.json only for the status line."""

import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from tideover import programs
from tideover.errors import UserError
from tideover.hosts import rival_settings, rivals, statusline_edit
from tideover.hosts.claude import account, checks, client, plugin
from tideover.hosts.claude.stand_in import ClaudeStandIn, module_argv
from tideover.hosts.installer import Options, is_on_path, mcp_command, version_of
from tideover.hosts.statusline_edit import StatusLineEdit
from tideover.paths import Paths
from tideover.setup import findings, protocol, quoting
from tideover.setup.document import Document
from tideover.setup.findings import Finding
from tideover.setup.plan import Plan
from tideover.setup.sandbox import Sandbox, StandIn

FIRST_VERSION_WITH_MODULES = (2, 1, 287)
MCP_FILE = ".mcp.json"
REFRESH = ("refreshInterval", 2)  # or the status line does not run while subagents work, or during a hold


def is_present(env: Mapping[str, str]) -> bool:
    return settings_file(env).parent.is_dir() or is_on_path(client.PROGRAM, env)


def settings_file(env: Mapping[str, str]) -> Path:
    return Path(account.config_dir(env), "settings.json").absolute()


def plan_install(settings: Path, paths: Paths, options: Options, env: Mapping[str, str]) -> Plan:
    # Read even if it is not to be edited: the client would drop a broken file, deny rules and all.
    document, status_line = Document.read(settings), _status_line(settings)
    wrap = options.statusline
    if wrap is None:
        wrap = status_line.is_in(document.text) or not _has_modules(env)
    if wrap and sys.platform == "win32" and not programs.find("git", env.get("PATH")):
        raise UserError("The status line needs Git Bash. Install Git for Windows, or pass --no-statusline.")

    plan = Plan()
    plan.put_folder(_folder(settings), _folder_files(paths))
    if options.mcp or (_folder(settings) / MCP_FILE).exists():
        servers = {"mcpServers": {"tideover": mcp_command(paths, "claude", "claudecode/toolUseId")}}
        plan.put(_folder(settings) / MCP_FILE, json.dumps(servers, indent=2) + "\n")
    if wrap:
        plan.amend(settings, status_line)
    else:
        plan.revert(settings, status_line)
    if options.protocol:
        plan.amend(_instructions(settings), protocol)
    rival_settings.adopt(plan, env, Path(paths.config))
    plan.mention(*checks.hook_switches(settings, document), *rivals.find(settings, document.get(()) or {}))
    return plan


def plan_uninstall(settings: Path, paths: Paths) -> Plan:
    plan = Plan()
    plan.revert(settings, _status_line(settings))
    plan.revert(_instructions(settings), protocol)
    plan.remove_folder(_folder(settings), _folder_files(paths))
    return plan


def examine(settings: Path, paths: Paths, env: Mapping[str, str]) -> Iterator[Finding]:
    yield from checks.installation(_folder(settings), _folder_files(paths), _init_command(settings, env))
    document = Document.read(settings)
    if not _status_line(settings).is_in(document.text) and not _has_modules(env):
        yield findings.fault(
            "This Claude Code is too old to report its usage to a plugin, and the status line is not wrapped.",
            "Run `claude update`, or `tideover init --statusline`.",
        )
    yield from checks.hook_switches(settings, document)
    yield from checks.overriding_switches(settings, Path.cwd())
    yield from checks.subscription(document, _selecting(settings, env))
    yield from rivals.find(settings, document.get(()) or {})


def stand_in(settings: Path, sandbox: Sandbox) -> StandIn | None:
    return ClaudeStandIn(_folder(settings), sandbox) if module_argv(_folder(settings)) else None


def _folder(settings: Path) -> Path:
    return settings.parent / "skills" / "tideover"


def _folder_files(paths: Paths) -> dict[str, str]:
    return {**plugin.files(paths), statusline_edit.SCRIPT: statusline_edit.script_text(paths, "claude")}


def _status_line(settings: Path) -> StatusLineEdit:
    return StatusLineEdit(_folder(settings) / statusline_edit.SCRIPT, REFRESH)


def _instructions(settings: Path) -> Path:
    return settings.parent / "CLAUDE.md"


def _init_command(settings: Path, env: Mapping[str, str]) -> str:
    return quoting.sh(["tideover", "init", *([] if settings == settings_file(env) else ["--settings", str(settings)])])


def _selecting(settings: Path, env: Mapping[str, str]) -> Mapping[str, str]:
    """The environment of a session in this profile. The default profile is the one with no variable."""
    plain = {name: value for name, value in env.items() if name != "CLAUDE_CONFIG_DIR"}
    for candidate in (env, plain):
        if settings_file(candidate).parent == settings.parent:
            return candidate
    return {**plain, "CLAUDE_CONFIG_DIR": str(settings.parent)}


def _has_modules(env: Mapping[str, str]) -> bool:
    """A client that cannot be asked, such as the desktop app's, keeps itself current."""
    version = version_of(client.PROGRAM, env)
    return not version or version >= FIRST_VERSION_WITH_MODULES
