"""What can keep the guard from working in a Claude Code profile."""

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from tideover.hosts.claude import account
from tideover.hosts.claude.stand_in import module_argv
from tideover.setup import files
from tideover.setup.document import Document
from tideover.setup.findings import Finding, fault, ok

PLUGIN_ID = "tideover@skills-dir"
MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}


def installation(folder: Path, expected: Mapping[str, str], init: str) -> Iterator[Finding]:
    found = {name: files.read(folder / name) for name in expected}
    argv = module_argv(folder)
    if not any(found.values()):
        yield fault("The plugin is not installed.", f"Run `{init}`.")
    elif argv and not os.path.exists(argv[0]):
        yield fault(f"The hooks' interpreter is gone: {argv[0]}", f"Run `{init}`.")
    elif stale := [name for name in expected if found[name] != expected[name]]:
        yield fault(f"The plugin is out of date, or was edited ({', '.join(stale)}).", f"Run `{init}`.")
    else:
        yield ok("The plugin is installed and up to date.")


def hook_switches(path: Path, settings: Document) -> Iterator[Finding]:
    if settings.get(("disableAllHooks",)) is True:
        yield fault("Hooks are disabled, so nothing is guarded.", f'Remove "disableAllHooks" from {path}.')
    if settings.get(("enabledPlugins", PLUGIN_ID)) is False:
        yield fault("The plugin is disabled, so nothing is guarded.", f"Run `claude plugin enable {PLUGIN_ID}`.")


def overriding_switches(profile: Path, project: Path) -> Iterator[Finding]:
    """In the files that outrank the profile's: this project's, and the administrator's."""
    for path in (project / ".claude" / "settings.json", project / ".claude" / "settings.local.json"):
        if path != profile:
            yield from hook_switches(path, Document.read(path))
    managed = Path(MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"), "managed-settings.json")
    policy = Document.read(managed)
    for switch in ("disableAllHooks", "allowManagedHooksOnly"):
        if policy.get((switch,)) is True:
            yield fault(f'Hooks are disabled by "{switch}" in {managed}.', "Ask your administrator to allow them.")


def subscription(settings: Document, env: Mapping[str, str]) -> Iterator[Finding]:
    if isinstance(own_env := settings.get(("env",)), dict):
        env = {**env, **{name: str(value) for name, value in own_env.items()}}
    if billing := account.bills_elsewhere(env):
        yield fault(
            f"Sessions here pay with {billing}, which has no usage data, so they are never paused.",
            "To guard a subscription, remove that from your environment or settings, and run `claude /login`.",
        )
    elif account.login(env) or env.get("CLAUDE_CODE_OAUTH_TOKEN"):
        yield ok("Signed in.")
    else:
        yield fault("There is no login, so there is no usage to read.", "Run `claude /login`.")
