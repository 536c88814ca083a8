import json
import shutil
import sys
import time
from pathlib import Path

import pytest

from tideover.paths import locate


@pytest.fixture
def installed(tideover, settings):
    tideover("init")
    return settings.parent / "skills" / "tideover"


def test_a_sound_install_really_pauses_and_leaves_no_trace(tideover, installed, monkeypatch):
    monkeypatch.setenv("CI", "true")
    assert "A test pause held" in tideover("doctor", "--no-toast")
    assert not Path(locate().store).exists()


def test_case_37_no_login(tideover, installed, home):
    (home / ".claude.json").unlink()
    assert "There is no login" in tideover("doctor", status=1)


def test_each_fault_is_named(tideover, settings, old_client):
    settings.write_text(json.dumps({"disableAllHooks": True, "env": {"ANTHROPIC_API_KEY": "made-up"}}))
    paths = locate()
    paths.create()
    Path(paths.off_switch).touch()
    Path(paths.fault_log).write_text(f"## 5 long ago: OSError\n## {time.time():.0f} step: KeyError\n")
    Path(".tideover.toml").write_text("thresholds.five_hour.pause = null")
    output = tideover("doctor", status=1)
    faults = ("not installed", "Hooks are disabled", "an API key", "too old", "switched off", ".tideover.toml: line 1")
    assert [fault for fault in faults if fault not in output] == []
    assert "1 fault in the last day" in output and "step: KeyError" in output


def test_an_interpreter_that_is_gone(tideover, settings, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(tmp_path / "gone"))
        tideover("init")
    output = tideover("doctor", status=1)
    assert "interpreter is gone" in output and "test pause failed" in output


@pytest.mark.skipif(sys.platform == "win32", reason="edits a shell command")
def test_a_hook_that_does_not_hold_fails_the_test_pause(tideover, installed):
    path = installed / "hooks" / "hooks.json"
    hooks = json.loads(path.read_text())
    hooks["hooks"]["PostToolBatch"][0]["hooks"][0]["command"] = "true"
    path.write_text(json.dumps(hooks))
    output = tideover("doctor", status=1)
    assert "out of date" in output and "let a request go at 99%" in output


def test_a_deleted_profile_is_not_taken_for_a_sound_one(tideover, installed, settings):
    shutil.rmtree(settings.parent)
    assert "not installed" in tideover("doctor", status=1)


def test_unparseable_settings(tideover, settings):
    settings.write_text("{\n,}")
    assert "settings.json, line 2" in tideover("doctor", status=1)


def test_with_no_agent_init_plays_the_demo_and_leaves_nothing(tideover, home):
    output = tideover("init")
    assert output.index("No agent") < output.index("Held") < output.index("same turn continues") < output.index("All 7")
    assert list(home.iterdir()) == []


def test_a_mistyped_relay_is_named(tideover, settings, monkeypatch):
    tideover("init")
    monkeypatch.setenv("TIDEOVER_RELAY_TO", "codx")
    assert "relay.to is 'codx'" in tideover("doctor", "--no-toast", status=1)
    monkeypatch.setenv("TIDEOVER_RELAY_TO", "Codex")
    assert "relay.to" not in tideover("doctor", "--no-toast")
