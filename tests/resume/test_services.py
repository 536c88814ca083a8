import os
import plistlib
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from tideover import cli
from tideover.paths import Paths, locate
from tideover.resume import journal, services
from tideover.resume.services import launchd, scheduler, systemd

AWKWARD = "Zoë & 李 <100%> $HOME"
PATHS = Paths(f"/home/{AWKWARD}/state", f"/home/{AWKWARD}/config.toml")

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs systemd's tools, or a shell in their place")


def tideover(*arguments, status=0):
    result = CliRunner().invoke(cli.tideover, arguments)
    assert result.exit_code == status, result.output
    return result.output


@linux_only
def test_systemd_accepts_the_unit_and_reads_its_paths_as_meant(tmp_path):
    python = tmp_path / AWKWARD / "python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    service = systemd.service(PATHS, str(python))
    unit = tmp_path / service.file.name
    unit.write_bytes(service.definition)

    def verify(**env):
        argv = ["systemd-analyze", "verify", "--user", unit]
        env |= {"XDG_RUNTIME_DIR": str(tmp_path), "HOME": str(tmp_path), "PATH": os.environ["PATH"]}
        return subprocess.run(argv, capture_output=True, text=True, env=env)

    assert (verify().returncode, verify().stderr) == (0, "")
    assert PATHS.config in verify(SYSTEMD_LOG_LEVEL="debug").stdout.replace("\\$", "$")
    python.unlink()
    assert verify().returncode != 0


def test_the_plist_parses():
    agent = plistlib.loads(launchd.service(PATHS, f"/Users/{AWKWARD}/python").definition)
    assert agent["ProgramArguments"] == services.argv(PATHS, f"/Users/{AWKWARD}/python")


def test_the_task_parses_and_needs_no_console_or_administrator():
    task = ElementTree.fromstring(scheduler.service(PATHS, r"C:\Users\Zoë & 李\python.exe").definition)
    assert task.findtext(".//{*}Command") == r'"C:\Users\Zoë & 李\pythonw.exe"'
    assert shlex.split(task.findtext(".//{*}Arguments")) == services.argv(PATHS, "")[1:]
    assert task.findtext(".//{*}RunLevel") == "LeastPrivilege"


@linux_only
def test_with_no_service_manager_it_prints_a_cron_line_and_doctor_notices(home):
    file = Path(locate().config)
    file.parent.mkdir(parents=True)
    file.write_bytes(original := b'\xef\xbb\xbf# mine\r\n[watchdog]\r\nmode = "off"  # for now\r\n')

    line = tideover("watchdog", "on", "--mode", "ask").splitlines()[-1]

    assert shlex.split(line)[5:-2] == services.argv(locate(), sys.executable)
    assert not list(home.glob(".config/systemd/user/*"))
    assert "watchdog.mode is ask, but the watchdog is not running" in tideover("doctor", "--no-toast", status=1)
    tideover("watchdog", "off")
    assert file.read_bytes() == original


def test_settings_that_are_not_toml_are_left_alone():
    file = Path(locate().config)
    file.parent.mkdir(parents=True)
    file.write_text("[watchdog")
    assert str(file) in tideover("watchdog", "on", status=1)
    assert file.read_text() == "[watchdog"


@linux_only
@pytest.mark.parametrize("removal", [("watchdog", "off"), ("uninstall", "--purge")])
def test_on_starts_what_the_unit_names_and_removal_ends_it(tmp_path, home, monkeypatch, removal):
    unit, calls = home / ".config/systemd/user" / systemd.NAME, tmp_path / "calls"
    manager = tmp_path / "systemctl"
    manager.write_text(
        f'#!/bin/sh\necho "$*" >>{calls}\n[ "$2" = enable ] || exit 0\n'
        f"exec >/dev/null 2>&1\neval \"$(sed -n 's/^ExecStart=://p' {unit})\" &\n"
    )
    manager.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert shutil.which("systemctl") == str(manager)

    try:
        assert "The watchdog is on, in auto mode" in tideover("watchdog", "on")
        pid = journal.living_watchdog(locate())
        tideover("watchdog", "run")  # a second one leaves at once
        assert f"running, as pid {pid}" in tideover("watchdog", "status")
    finally:
        tideover(*removal)

    assert not unit.exists() and not journal.living_watchdog(locate())
    assert f"--user disable --now {systemd.NAME}" in calls.read_text()
