import subprocess
import sys
import tomllib
from pathlib import Path

from tideover import cli, config
from tideover.paths import locate


def test_help_lists_every_command(tideover):
    listing = tideover("--help").partition("Commands:")[2]
    assert [line.split()[0] for line in listing.strip().splitlines()] == list(cli.COMMANDS)


def test_a_bug_is_logged_and_has_its_own_status(tideover, monkeypatch):
    monkeypatch.setattr(config, "trace", lambda *_: 1 / 0)
    assert locate().fault_log in tideover("config", status=cli.EXIT_FAULT)
    assert "tideover config: ZeroDivisionError" in Path(locate().fault_log).read_text()


def test_shell_completion(monkeypatch):
    for name, value in {
        "_TIDEOVER_COMPLETE": "bash_complete",
        "COMP_WORDS": "tideover init cl",
        "COMP_CWORD": "2",
    }.items():
        monkeypatch.setenv(name, value)
    assert subprocess.check_output([sys.executable, "-m", "tideover"], text=True).strip() == "plain,claude"


def test_config_shows_each_origin_as_toml_and_hides_urls(tideover, monkeypatch, tmp_path):
    (tmp_path / ".tideover.toml").write_text("priority = 'low'")
    monkeypatch.setenv("TIDEOVER_NOTIFY_URLS", "ntfy://secret@example.org")
    output = tideover("config")
    origins = {line.split()[0]: line.rpartition("# ")[2] for line in output.splitlines()}
    assert origins["priority"] == str(tmp_path / ".tideover.toml")
    assert (origins["notify.urls"], origins["skip.minutes"]) == ("$TIDEOVER_NOTIFY_URLS", "default")
    assert tomllib.loads(output)["notify"]["urls"] == ["ntfy://..."]
