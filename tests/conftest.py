"""Keeps every test away from the real home, the real agents' settings and the desktop."""

import os
from pathlib import Path

import pytest

from tests.platforms import wine
from tests.platforms.system import WINE

AMBIENT_PREFIXES = ("XDG_", "CLAUDE", "ANTHROPIC_", "CODEX", "TIDEOVER", "BUDGET_", "DBUS_")
AMBIENT_PREFIXES += ("GEMINI_", "COPILOT_", "ANTIGRAVITY_", "CURSOR_")
AMBIENT_NAMES = ("CI", "AI_AGENT", "DISPLAY", "WAYLAND_DISPLAY")
SYSTEM_COMMANDS = ("notify-send", "osascript", "systemctl", "launchctl", "schtasks")


@pytest.fixture(scope="session")
def dead_ends(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder of commands that fail, in place of those that reach the desktop or register a service."""
    folder = tmp_path_factory.mktemp("dead-ends")
    for name in SYSTEM_COMMANDS:
        (folder / name).write_text("#!/bin/sh\necho not in a test >&2\nexit 1\n")
        (folder / name).chmod(0o755)
        (folder / f"{name}.cmd").write_text("@echo not in a test >&2\n@exit 1\n")
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch, dead_ends: Path) -> Path:
    scratch = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(AMBIENT_PREFIXES) or name in AMBIENT_NAMES:
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(dead_ends), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(scratch))
    monkeypatch.setenv("USERPROFILE", str(scratch))
    # On Windows platformdirs asks the system and not the environment, unless it is given these.
    monkeypatch.setenv("WIN_PD_OVERRIDE_APPDATA", str(scratch / "AppData" / "Roaming"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(scratch / "AppData" / "Local"))
    if WINE:
        wine.fill_gaps(monkeypatch, dead_ends)
    return scratch
