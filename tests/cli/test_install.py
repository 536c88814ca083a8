import itertools
import json
import shutil
import subprocess
import sys

import pytest

from tideover.paths import locate

STYLED = (
    '{\n\t"cleanupPeriodDays": 30.0,\n\t"permissions": {"deny": ["Read(./.env)", "caf\\u00e9"]},\n'
    '\t"statusLine": {"type": "command", "command": "echo \\u0027caf\\u00E9\\u0027 \\/"},\n'
    '\t"hooks": {\n\t\t"Notification": []\n\t}\n}\n'
)
INIT_ALL = ("init", "--statusline", "--protocol")
KILLED_AT_A_WRITE = """
import itertools, os, sys
from tideover.cli import main
last, writes = int(sys.argv.pop(1)), itertools.count()
sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and next(writes) == last and os._exit(9))
main()
"""
needs_sh = pytest.mark.skipif(not shutil.which("sh"), reason="needs sh")


def tree(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def read(settings):
    return json.loads(settings.read_bytes())


def status_line(settings, payload="{}"):
    command = read(settings)["statusLine"]["command"]
    return subprocess.run(["sh", "-c", command], input=payload, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("flags", [(), ("--statusline",)])
def test_case_26_unparseable_settings_are_refused_untouched(tideover, settings, home, flags):
    settings.write_text('{\n"permissions":{"deny":["Read(./.env)"]},\n}')
    before = tree(home)
    assert f"{settings}, line 2" in tideover("init", *flags, status=1)
    assert tree(home) == before


@needs_sh
def test_case_27_the_users_status_line_is_wrapped(tideover, settings, tmp_path):
    script = tmp_path / "a b" / "x.sh"
    script.parent.mkdir()
    script.write_text("cat; echo \"$1\"; echo 'second line'")
    theirs = {"type": "command", "command": f"sh '{script}' --tee | tr a-z A-Z", "padding": 0, "refreshInterval": 1}
    settings.write_text(json.dumps({"statusLine": theirs}))
    tideover("init", "--statusline")
    tideover("init", "--statusline")
    wrapped = read(settings)["statusLine"]
    assert wrapped["command"].count("statusline.sh") == 1
    assert wrapped | {"command": theirs["command"]} == theirs
    assert status_line(settings, '{"a": "$b"}\n') == '{"A": "$B"}\n--TEE\nSECOND LINE\n'


@needs_sh
def test_case_27_the_reading_is_saved_first(tideover, settings, tmp_path, monkeypatch):
    interpreter = tmp_path / "python"
    interpreter.write_text("#!/bin/sh\ncat >saved; echo ours")
    interpreter.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(interpreter))
    settings.write_text('{"statusLine": {"type": "command", "command": "cat saved"}}')
    tideover("init", "--statusline")
    assert status_line(settings, "the payload") == "the payload\nours\n"


@needs_sh
def test_the_users_status_line_outlives_the_package(tideover, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    settings.write_text('{"statusLine": {"type": "command", "command": "echo mine"}}')
    tideover("init", "--statusline")
    assert status_line(settings) == "mine\n"


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(STYLED, id="case 29 tabs and escapes"),
        pytest.param(STYLED.replace("\n", "\r\n"), id="case 29 CRLF"),
        pytest.param("\ufeff" + STYLED, id="case 30 byte-order mark"),
        pytest.param('{\n  // mine\n  "model": "opus" // too\n}', id="case 31 comments"),
        pytest.param("", id="case 31 empty file"),
        "{ }",
        '{"statusLine": null}',
        '{"statusLine": {}}',
        '{"statusLine": {"type": "command", "command": ""}}',
        '{"statusLine": {"command": "x", "refreshInterval": 2}}',
    ],
)
def test_uninstall_gives_back_the_bytes_even_without_the_state_folder(tideover, settings, text):
    settings.write_bytes(text.encode())
    settings.with_name("CLAUDE.md").write_bytes(b"Be brief.  \r\n\t")
    before = tree(settings.parent)
    tideover(*INIT_ALL)
    tideover(*INIT_ALL)
    assert b"statusline.sh" in settings.read_bytes()
    assert settings.read_bytes().startswith(b"\xef\xbb\xbf") == text.startswith("\ufeff")
    shutil.rmtree(locate().state)
    tideover("uninstall")
    assert tree(settings.parent) == before


def test_uninstall_keeps_the_users_later_edits(tideover, settings):
    def edited(text):
        return text.replace("30.0", "7").replace("[]\n\t}", '[]\n\t},\n\t"model": "opus"')

    settings.write_text(STYLED)
    tideover("init", "--statusline")
    settings.write_text(edited(settings.read_text()))
    tideover("uninstall")
    assert settings.read_text() == edited(STYLED)


def test_the_backup_is_kept_if_the_client_dropped_the_status_line(tideover, settings):
    settings.write_text(STYLED)
    tideover("init", "--statusline")
    settings.write_text("{}")
    assert "backup is kept" in tideover("uninstall")
    assert settings.with_name("settings.json.before-tideover.1").read_text() == STYLED


def test_uninstall_does_not_break_a_command_that_wraps_ours(tideover, settings):
    tideover("init", "--statusline")
    settings.write_text(settings.read_text().replace('"sh ', '"other-tool sh '))
    before = tree(settings.parent)
    tideover("init", "--statusline")
    assert "would break" in tideover("uninstall", status=1)
    assert tree(settings.parent) == before


def test_case_32_each_profile_is_guarded_and_all_are_unguarded(tideover, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    tideover("init", "claude")
    tideover("init", "--settings", home / "play" / "settings.json")
    assert sorted(path.parts[-5] for path in home.rglob("hooks.json")) == ["play", "work"]
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    tideover("uninstall")
    assert not any(tree(home).values())


def test_case_33_a_second_install_changes_nothing(tideover, settings, home):
    tideover(*INIT_ALL)
    installed = tree(home)
    assert "up to date" in tideover(*INIT_ALL)
    assert "up to date" in tideover("init")
    assert tree(home) == installed
    tideover("uninstall")
    assert tree(settings.parent) == {}


def test_case_34_things_with_similar_names_are_the_users(tideover, settings):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "node my-brink.js tideover"}]}]}
    settings.write_text(json.dumps({"hooks": hooks, "statusLine": {"command": "sh ~/my-tideover/statusline.sh x"}}))
    before = tree(settings.parent)
    assert "Brink" not in tideover("init", "--statusline")
    assert "'sh ~/my-tideover/statusline.sh x'" in read(settings)["statusLine"]["command"]
    tideover("uninstall")
    assert tree(settings.parent) == before


def test_a_skill_of_the_users_with_our_name_is_left_alone(tideover, settings):
    skill = settings.parent / "skills" / "tideover" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("mine")
    assert "did not write" in tideover("init", status=1)
    tideover("uninstall")
    assert skill.read_text() == "mine"


def test_a_file_that_we_never_edited_does_not_block_uninstall(tideover, settings):
    settings.with_name("CLAUDE.md").write_bytes("café".encode("cp1252"))
    tideover("init")
    settings.write_text("{broken")
    tideover("uninstall")
    assert set(tree(settings.parent)) == {"CLAUDE.md", "settings.json"}


def test_case_35_purge_leaves_no_litter(tideover, settings, home):
    settings.write_text(STYLED)
    before = {name: content for name, content in tree(home).items() if content}
    tideover(*INIT_ALL)
    tideover("doctor", "--no-toast")
    tideover("uninstall", "--purge")
    assert {name: content for name, content in tree(home).items() if content} == before
    assert not list(home.rglob("*tideover*"))


def test_purge_spares_other_files_in_the_state_folder(tideover, home, monkeypatch):
    monkeypatch.setenv("TIDEOVER_STATE_DIR", str(home))
    for name in ("thesis.txt", "state.db", "state.db-wal"):
        (home / name).write_text("x")
    tideover("uninstall", "--purge")
    assert list(tree(home)) == ["thesis.txt"]


def test_case_36_a_dry_run_shows_the_edit_and_changes_nothing(tideover, settings, home):
    settings.write_text(STYLED)
    before = tree(home)
    assert '"refreshInterval": 2' in tideover(*INIT_ALL, "--dry-run")
    assert tree(home) == before


@pytest.mark.parametrize("killed", [INIT_ALL, ("uninstall",)], ids=["init", "uninstall"])
def test_case_36_a_command_killed_at_any_write_can_be_finished_and_undone(tideover, settings, killed):
    settings.write_text(STYLED)
    for writes in itertools.count():
        tideover(*(["uninstall"] if killed == INIT_ALL else INIT_ALL))
        status = subprocess.call([sys.executable, "-c", KILLED_AT_A_WRITE, str(writes), *killed])
        after_kill = settings.read_text()
        tideover(*INIT_ALL)
        assert after_kill in (STYLED, settings.read_text())
        tideover("uninstall")
        assert settings.read_text() == STYLED
        if status != 9:
            break
    assert (status, writes > 3) == (0, True)


def test_an_agent_cannot_uninstall_its_guard(tideover, settings, monkeypatch):
    tideover("init")
    before = tree(settings.parent)
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "terminal of your own" in tideover("uninstall", status=1)
    assert tree(settings.parent) == before


def test_the_status_line_is_left_alone_by_default(tideover, settings):
    tideover("init")
    assert not settings.exists()


def test_a_client_without_modules_gets_the_status_line_unless_refused(tideover, settings, old_client):
    tideover("init")
    assert read(settings)["statusLine"]["refreshInterval"] == 2
    tideover("init", "--no-statusline")
    assert not settings.exists()


def test_an_environment_in_a_cache_is_refused(tideover, settings, tmp_path, monkeypatch):
    (tmp_path / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "archive-v0" / "abc"))
    assert "uv tool install" in tideover("init", status=1)
    assert tree(settings.parent) == {}
