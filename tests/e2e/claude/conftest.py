import pytest

from tests.rig.claude.client import Claude
from tests.rig.guard import Guard


@pytest.fixture
def claude(sandbox):
    with Claude(sandbox) as claude:
        yield claude


@pytest.fixture
def guard(sandbox, claude):
    guard = Guard(sandbox)
    guard.run("init", "claude")
    return guard
