import pytest

from tests.rig.claude.client import Claude
from tests.rig.codex.client import Codex
from tests.rig.guard import Guard


@pytest.fixture
def clients(sandbox):
    with Claude(sandbox) as claude, Codex(sandbox) as codex:
        yield {"claude": claude, "codex": codex}


@pytest.fixture
def guard(sandbox, clients):
    guard = Guard(sandbox)
    guard.run("init", "claude", "codex")
    clients["codex"].approve_hooks()
    return guard
