import shlex

import pytest

from tideover.hosts.claude import client, options
from tideover.hosts.client import Revival
from tideover.hosts.invocation import UNREPEATABLE


def revive(command_line, mode="default", may_bypass=False):
    carried = options.carried(shlex.split(command_line))
    return " ".join(client.revive_arguments(Revival("id", __file__, "Go.", mode, carried, may_bypass, 200)))


def test_limits_are_repeated_and_nothing_else_is():
    line = "claude -p 'a secret' --disallowedTools Edit 'Bash(rm *)' --tools '' --restricted --max-turns=7 -- --model x"
    assert revive(line) == (
        "--resume id --permission-mode default --disallowedTools=Edit --disallowedTools=Bash(rm *) --tools="
        " --restricted --max-turns 7 -p -- Go."
    )


@pytest.mark.parametrize(
    ("had", "may_bypass", "gets"),
    [
        ("plan", True, "plan"),
        ("", True, "default"),
        ("bypassPermissions", False, "default"),
        ("bypassPermissions", True, "bypassPermissions"),
    ],
)
def test_the_mode_is_never_more_than_it_was(had, may_bypass, gets):
    assert f"--permission-mode {gets} " in revive("claude", had, may_bypass)


def test_settings_given_as_json_are_not_stored_and_so_prevent_a_revive():
    line = """claude --settings '{"env": {"KEY": "made-up"}}'"""
    assert options.carried(shlex.split(line)) == (UNREPEATABLE,)
