import pytest

from tests.rig.claude.client import Claude
from tests.rig.codex.client import Codex
from tests.rig.guard import Guard

CLIENTS = {"claude": Claude, "codex": Codex}


@pytest.fixture(params=CLIENTS)
def host(request):
    return request.param


@pytest.fixture
def client(sandbox, host):
    with CLIENTS[host](sandbox) as client:
        yield client


@pytest.fixture
def guard(sandbox, host, client):
    guard = Guard(sandbox)
    guard.run("init", host)
    if host == "codex":
        client.approve_hooks()
    yield guard
    assert not guard.faults
