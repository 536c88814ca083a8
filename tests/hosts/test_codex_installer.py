import json
import os
import subprocess
import tomllib

import pytest

from tests.platforms.system import posix_only
from tideover.errors import UserError
from tideover.hosts.codex import checks, installer
from tideover.hosts.installer import Options
from tideover.paths import Paths

THEIRS = {"hooks": [{"type": "command", "command": "~/bin/tideover-like-hook.sh Stop"}]}
HOOKS = [None, "", "{}", json.dumps({"hooks": {"Stop": [THEIRS]}}), "\ufeff" + json.dumps({"hooks": {}}, indent="\t")]
CONFIGS = [None, 'model = "gpt"', '# mine\r\n[mcp_servers.docs]\r\ncommand = "docs"\r\n\r\n']


@pytest.fixture
def paths(tmp_path):
    return Paths(str(tmp_path / "state"), str(tmp_path / "config.toml"))


@pytest.fixture
def settings(tmp_path):
    settings = installer.settings_file({"CODEX_HOME": str(tmp_path / "codex's home")})
    settings.parent.mkdir()
    return settings


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("hooks", HOOKS)
@pytest.mark.parametrize("config", CONFIGS)
def test_a_second_install_changes_nothing_and_uninstall_gives_back_the_bytes(settings, paths, hooks, config):
    for path, text in ((settings, hooks), (settings.with_name("config.toml"), config)):
        if text is not None:
            path.write_bytes(text.encode())
    original = contents(settings.parent)

    installer.plan_install(settings, paths, Options(mcp=True, protocol=True), {}).apply()
    assert "tideover" in tomllib.loads(settings.with_name("config.toml").read_text())["mcp_servers"]
    assert installer.plan_install(settings, paths, Options(), {}).is_empty
    installer.plan_uninstall(settings, paths).apply()

    assert contents(settings.parent) == original


def test_our_entries_go_last(settings, paths):
    settings.write_text(json.dumps({"hooks": {"Stop": [THEIRS]}}))

    installer.plan_install(settings, paths, Options(), {}).apply()

    assert json.loads(settings.read_text())["hooks"]["Stop"][:-1] == [THEIRS]


@posix_only
def test_an_entry_whose_script_is_gone_blocks_nothing(settings, paths):
    installer.plan_install(settings, paths, Options(), {}).apply()
    (settings.parent / "tideover/hook.sh").unlink()

    [group] = json.loads(settings.read_text())["hooks"]["UserPromptSubmit"]

    assert subprocess.run(["bash", "-c", group["hooks"][0]["command"]], input=b"{}").returncode == 0


def test_a_broken_config_is_named_and_left_alone(settings, paths):
    settings.with_name("config.toml").write_text("model = ")

    with pytest.raises(UserError, match=r"config\.toml, not TOML"):
        installer.plan_install(settings, paths, Options(mcp=True), {})


@posix_only
def test_a_client_that_cannot_be_held_is_refused_with_the_version_needed(tmp_path, settings, paths):
    old = tmp_path / "codex"
    old.write_text("#!/bin/sh\necho codex-cli 0.163.0\n")
    old.chmod(0o700)

    with pytest.raises(UserError, match=r"0\.163\.0 .* 0\.164\.0 or later"):
        installer.plan_install(settings, paths, Options(), {"PATH": f"{tmp_path}{os.pathsep}/bin"})


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"trustStatus": "modified"}, "not approved"),
        ({"enabled": False}, "switched off"),
        ({"eventName": "stop"}, "0.164.0 or later"),
    ],
)
def test_doctor_names_why_a_hook_would_not_run(settings, paths, monkeypatch, changes, complaint):
    installer.plan_install(settings, paths, Options(), {}).apply()
    [group] = json.loads(settings.read_text())["hooks"]["PreModelRequest"]
    hook = group["hooks"][0] | {"eventName": "preModelRequest", "trustStatus": "trusted", "enabled": True} | changes
    monkeypatch.setattr(checks.app_server, "ask", lambda *_: {"result": {"data": [{"hooks": [hook]}]}})

    finding = checks.approval(settings.with_name("config.toml"), {})

    assert finding.level == "fault"
    assert complaint in finding.text
