"""The commands that are installed on Windows, in a real PowerShell. Elsewhere that is pwsh, and cmd is left out."""

import json
import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.platforms.system import WINDOWS, WINE
from tideover import hosts
from tideover.hosts import imitation, shims
from tideover.hosts.codex import hooks_edit
from tideover.hosts.installer import Options
from tideover.notify import desktop
from tideover.paths import Paths
from tideover.setup import quoting, selftest
from tideover.setup.sandbox import Sandbox

SHELL = None if WINE else shutil.which("powershell" if WINDOWS else "pwsh")
AWKWARD = "Sam O'Doe\u2019s $HOME `Zoë` (张) & co"

pytestmark = pytest.mark.skipif(not SHELL, reason="needs PowerShell")


@pytest.fixture(autouse=True)
def as_on_windows(tmp_path, monkeypatch):
    if WINDOWS:
        return
    for module in (shims, hooks_edit, imitation):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32"))
    (folder := tmp_path / "bin").mkdir()
    quiet = "POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"
    (folder / "powershell").write_text(f"#!/bin/sh\nPATH={os.defpath} {quiet} exec '{SHELL}' \"$@\"")
    (folder / "powershell").chmod(0o755)
    (environment := tmp_path / AWKWARD).symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(environment / "bin" / "python"))
    monkeypatch.setenv("PATH", str(folder))


def run(command, stdin=""):
    done = subprocess.run([*quoting.POWERSHELL, command], input=stdin.encode(), capture_output=True)
    return done.returncode, done.stdout.decode().strip(), done.stderr.decode(errors="replace")


@pytest.mark.parametrize("host", ["codex", "gemini", "copilot", "cursor"])
def test_doctors_pause_works_through_it(host, tmp_path):
    (root := tmp_path.resolve() / f"{AWKWARD} state").mkdir()
    place, installer = Sandbox(root), hosts.installer_of(host)
    settings = installer.settings_file(os.environ)
    installer.plan_install(settings, place.paths, Options(), os.environ).apply()

    finding = selftest.run(installer.stand_in(settings, place), place, pauses=host not in hosts.NO_USAGE)

    assert finding.level == "ok", finding.text


@pytest.mark.parametrize(("shim", "answer"), [("quiet.ps1", ""), ("answering.ps1", "{}")])
@pytest.mark.parametrize("damage", ["gone", "fails"])
def test_with_tideover_broken_it_says_nothing_that_could_block(shim, answer, damage, tmp_path, monkeypatch):
    broken = [str(tmp_path / "gone.exe")] if damage == "gone" else [sys.executable, "--no-such-option"]
    monkeypatch.setattr(Paths, "hook_argv", lambda *_: broken)

    assert run(shims.command(Paths("", ""), "", "", windows=shim)) == (0, answer, "")


@pytest.mark.parametrize("shim", ["quiet.ps1", "answering.ps1"])
def test_a_client_may_pipe_into_the_command(shim, monkeypatch):
    monkeypatch.setattr(Paths, "hook_argv", lambda *_: [sys.executable, "-c", "print(input())"])

    assert run(f"'payload' | {shims.command(Paths('', ''), '', '', windows=shim)}") == (0, "payload", "")


def test_it_joins_the_words_that_cmd_gives_it_and_passes_on_the_bytes_of_stdin():
    code = "import json, sys; print(json.dumps([sys.argv[1], sys.stdin.buffer.read().decode()]))"
    line = quoting.cmd([sys.executable, "-c", code, AWKWARD])
    argv = ["cmd", "/C", line] if WINDOWS else re.sub(r"\^(.)", r"\1", line).split(" ")

    assert json.loads(subprocess.check_output(argv, input=AWKWARD.encode())) == [AWKWARD, AWKWARD]


def test_the_toast_script_parses_and_holds_none_of_the_text(monkeypatch):
    argv, env = desktop.command("win32", "$(title)", "'; exit 9")
    monkeypatch.setenv("SCRIPT", argv[-1])
    parse = "$e = $null; $null = [Management.Automation.Language.Parser]::ParseInput($env:SCRIPT, [ref]$null, [ref]$e)"

    assert run(f"{parse}; $e.Count") == (0, "0", "")
    assert "exit 9" not in argv[-1] and list(env.values()) == ["$(title)", "'; exit 9"]
