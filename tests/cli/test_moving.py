import json
from pathlib import Path

import pytest

from tideover import config, hosts
from tideover.config.settings import Settings
from tideover.paths import locate


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def loaded():
    return config.load(locate().config, ".", {})


@pytest.fixture
def brink(settings):
    path = settings.parent / "brink" / "config.json"
    thresholds = {"five_hour": {"warn": [75, 85], "pause": 88}, "seven_day": {"pause": 95}}
    resume = {"_help": "a comment", "enabled": False, "skip_permissions": True, "buffer_seconds": 30}
    write(path, json.dumps({"thresholds": thresholds, "resume": resume}))
    return path


@pytest.mark.parametrize(
    ("rival", "command"),
    [
        ("Brink", 'node "C:\\npm\\brink\\src\\brink.js" claude pause'),
        ("Agent Quota Guard", "~/.budget-guard/bin/guard.mjs pre"),
        ("Handoff Watch", "bash ~/.claude/usage-watch.sh stop"),
    ],
)
def test_another_guards_hooks_are_pointed_out_and_left(tideover, settings, rival, command):
    settings.write_text(text := json.dumps({"hooks": {"Stop": [{"hooks": [{"command": command}]}]}}))
    output = tideover("init")
    assert f"{rival} is installed too" in output and "hooks.Stop" in output
    assert settings.read_text() == text


@pytest.mark.parametrize("name", ["config.toml", "hooks.json"])
def test_so_are_those_in_codex_and_its_user_keeps_their_settings(tideover, home, name):
    command = "~/.budget-guard/bin/budget_guard.sh codex stop"
    spellings = {
        "config.toml": f'[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "{command}"\n',
        "hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}),
    }
    write(file := home / ".codex" / name, spellings[name])
    write(home / ".budget-guard" / "config", "BUDGET_HARD=85\n")

    assert f"hooks.Stop in {file}" in tideover("init", "codex")

    findings = hosts.installer_of("codex").examine(file.with_name("hooks.json"), locate(), {"PATH": ""})
    assert any("Agent Quota Guard is installed too" in finding.text for finding in findings)
    assert command in file.read_text()
    assert loaded().settings.thresholds_five_hour_pause == 85


def test_only_what_the_user_changed_in_brink_is_taken(tideover, brink):
    output = tideover("init")
    assert loaded() == (Settings(thresholds_five_hour_pause=88), ())
    assert "skip_permissions" in output and "buffer_seconds" in output and "_help" not in output


def test_a_default_that_is_spelt_another_way_is_no_change(tideover, brink, home):
    thresholds = {"five_hour": {"warn": ["75", "85%"], "pause": "93"}, "seven_day": {"pause": "88%"}}
    write(brink, json.dumps({"thresholds": thresholds, "resume": {"enabled": "false", "max_chain": "5"}}))
    write(home / ".budget-guard" / "config", "BUDGET_HARD=92%\nBUDGET_SKIP_TTL=1800.0\n")
    assert tideover("init").count("aken from") == 1
    assert loaded() == (Settings(thresholds_seven_day_pause=88), ())


def test_settings_are_taken_once(tideover, brink):
    tideover("init")
    brink.write_text(brink.read_text().replace("88", "70"))
    assert "aken" not in tideover("init")
    assert loaded().settings.thresholds_five_hour_pause == 88


def test_the_users_own_file_is_not_touched(tideover, brink):
    write(Path(locate().config), "priority = 'low'\n")
    assert "thresholds.five_hour.pause = 88" in tideover("init")
    assert loaded().settings == Settings(priority="low")


def test_only_what_the_user_changed_in_agent_quota_guard_is_taken(tideover, settings, home):
    write(home / ".budget-guard" / "config", "BUDGET_WARN_ONCE=60\nBUDGET_HARD=92\nBUDGET_CLAUDE_UA=x\n")
    assert "BUDGET_CLAUDE_UA has no counterpart" in tideover("init")
    assert loaded() == (Settings(thresholds_five_hour_warn=(60, 90), thresholds_seven_day_warn=(60, 90)), ())


def test_a_broken_file_of_theirs_does_not_stop_the_install(tideover, brink):
    brink.write_text("{broken")
    output = tideover("init")
    assert "is guarded" in output and "config.json, line 1" in output
