import shlex

import pytest

from tideover.hosts.codex import options
from tideover.hosts.invocation import UNREPEATABLE


@pytest.mark.parametrize(
    ("line", "carried"),
    [
        ("exec -p tight --disable shell_tool --json 'Use -m well.'", "-p=tight --disable=shell_tool"),
        ("--model=small -c web_search=disabled exec -- --ignore-rules", "--model=small -c=web_search=disabled"),
        ("exec -c sandbox_mode=danger-full-access --dangerously-bypass-approvals-and-sandbox", ""),
        ("exec -c mcp_servers.mail.env.KEY=made-up", UNREPEATABLE),
    ],
)
def test_a_revive_repeats_what_limited_the_run_and_stores_no_key(line, carried):
    assert " ".join(options.carried(["codex", *shlex.split(line)])) == carried
