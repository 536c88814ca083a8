import pytest

from tests.rig.guard import Guard


@pytest.fixture
def clients(claude, codex):
    return {"claude": claude, "codex": codex}


@pytest.fixture
def guard(sandbox, clients):
    guard = Guard(sandbox)
    guard.run("init", "claude", "codex")
    clients["codex"].approve_hooks()
    return guard
