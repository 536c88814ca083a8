"""Stands in for the two programs that Wine lacks. `test_powershell` covers the shell's half of a hook."""

import re

from tideover.setup.sandbox import Sandbox

run = Sandbox.run


def without_powershell(sandbox, argv, stdin, env):
    """Runs the program that the command names."""
    if call := re.search(r"(?:^|-Command \^)& ((?:'[^']*' )+)2>", argv[-1]):
        argv = re.findall(r"'([^']*)'", call[1])
    return run(sandbox, argv, stdin, env)


def fill_gaps(monkeypatch, folder_on_path):
    monkeypatch.setattr(Sandbox, "run", without_powershell)
    (folder_on_path / "git.cmd").write_text("@exit 1\n")  # `init` takes it for the sign of Git Bash
