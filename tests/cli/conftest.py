import json
import os
import sys

import pytest
from click.testing import CliRunner

from tideover import cli


@pytest.fixture(autouse=True)
def no_agents(tmp_path, monkeypatch):
    """A working directory outside any project, and a PATH with no real client on it."""
    monkeypatch.chdir(tmp_path)
    folders = os.environ["PATH"].split(os.pathsep)
    monkeypatch.setenv("PATH", os.pathsep.join(f for f in folders if not os.path.exists(os.path.join(f, "claude"))))


@pytest.fixture
def tideover():
    """Runs a command, checks its exit status, and returns all that it printed."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(cli.tideover, list(map(str, arguments)), prog_name="tideover")
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture
def settings(home):
    """Where Claude Code's settings go, in a profile that is signed in."""
    (home / ".claude").mkdir()
    (home / ".claude.json").write_text(json.dumps({"oauthAccount": {"accountUuid": "made-up"}}))
    return home / ".claude" / "settings.json"


@pytest.fixture
def old_client(tmp_path, monkeypatch):
    """A `claude` that is too old for plugin modules."""
    if sys.platform == "win32":
        pytest.skip("the client is a shell script")
    program = tmp_path / "bin" / "claude"
    program.parent.mkdir()
    program.write_text("#!/bin/sh\necho '2.1.239 (Claude Code)'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
