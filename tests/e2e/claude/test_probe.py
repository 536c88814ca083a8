"""Asking the real client for the usage, when its endpoint or its login is in trouble."""

import json
import time

import pytest

from tests.rig.quota import HOUR
from tests.rig.server import Response
from tideover.hosts.claude import client


def edit(path, member, **changes):
    content = json.loads(path.read_text())
    content[member] |= changes
    path.write_text(json.dumps(content))


@pytest.mark.parametrize("status", [429, 500, 401])
def test_an_old_answer_is_not_taken_for_a_new_one(sandbox, claude, status):
    claude.quota.five_hour.set(used=40, resets_in=HOUR)
    first, repeated = client.probe(sandbox.env), client.probe(sandbox.env)
    assert [(usage.readings[0].used, usage.readings[0].fresh) for usage in (first, repeated)] == [
        (40, True),
        (40, False),
    ]

    edit(sandbox.home / ".claude.json", "cachedUsageUtilization", fetchedAtMs=int(time.time() - 600) * 1000)
    refusal = Response(status, {"error": {"type": "rate_limit_error"}}, {"retry-after": "0"})
    claude.service.canned["/api/oauth/usage"] = refusal

    assert client.probe(sandbox.env) is None


def test_an_expired_login_is_neither_changed_nor_copied(sandbox, claude, guard):
    credentials = claude.config / ".credentials.json"
    edit(credentials, "claudeAiOauth", expiresAt=int(time.time() - HOUR) * 1000)
    before = credentials.read_bytes()

    sandbox.start(*guard.command, "check").wait()

    assert credentials.read_bytes() == before
    stored = b"".join(path.read_bytes() for path in guard.state.rglob("*") if path.is_file())
    assert b"probe_failures" in stored
    assert b"made-up-access-token" not in stored
    assert b"made-up-refresh-token" not in stored
