"""Keeps every test away from the real home, the real agents' settings and the desktop."""

import os
from pathlib import Path

import pytest

AMBIENT_PREFIXES = ("XDG_", "CLAUDE", "ANTHROPIC_", "CODEX", "TIDEOVER", "BUDGET_", "DBUS_")
AMBIENT_NAMES = ("CI", "AI_AGENT", "DISPLAY", "WAYLAND_DISPLAY")


@pytest.fixture(autouse=True)
def home(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Path:
    scratch = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(AMBIENT_PREFIXES) or name in AMBIENT_NAMES:
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(scratch))
    monkeypatch.setenv("USERPROFILE", str(scratch))
    # On Windows platformdirs asks the system and not the environment, unless it is given these.
    monkeypatch.setenv("WIN_PD_OVERRIDE_APPDATA", str(scratch / "AppData" / "Roaming"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(scratch / "AppData" / "Local"))
    return scratch
