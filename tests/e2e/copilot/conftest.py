import pytest

from tests.rig.copilot.client import Copilot
from tests.rig.guard import Guard


@pytest.fixture
def copilot(sandbox):
    with Copilot(sandbox) as copilot:
        yield copilot


@pytest.fixture
def guard(sandbox, copilot):
    guard = Guard(sandbox)
    guard.run("init", "copilot")
    return guard
