"""Hosts that were never run for real are installed only when named, and never passed off as more than they are."""

import os

import pytest

from tideover import hosts


@pytest.mark.parametrize("host", hosts.UNTRIED)
def test_it_is_installed_only_when_named_and_said_to_be_untried(tideover, settings, host):
    installer = hosts.installer_of(host)
    profile = installer.settings_file(os.environ)
    profile.parent.mkdir(parents=True)

    assert f"`tideover init {host}` adds it" in tideover("init")
    assert not profile.exists()

    assert "not tried on the real client" in tideover("init", host)
    assert any("tideover.hook" in path.read_text("utf-8") for path in profile.parents[1].rglob("hooks.json"))


def test_cursor_is_never_called_guarded(tideover, monkeypatch):
    output = tideover("init", "cursor") + tideover("doctor", "cursor", "--no-toast")
    monkeypatch.setenv("CURSOR_AGENT", "1")

    assert "guarded" not in output
    assert "The guard works" not in output
    assert output.count("not tried on the real client") == output.count("never paused") == 2
    assert "A test compaction saved a handoff" in output
    assert tideover("check") == "no usage signal on this host\n"
