import pytest

from tests.rig.gemini.client import Gemini
from tests.rig.guard import Guard


@pytest.fixture
def gemini(sandbox):
    with Gemini(sandbox) as gemini:
        yield gemini


@pytest.fixture
def guard(sandbox, gemini):
    guard = Guard(sandbox)
    guard.run("init", "gemini")
    return guard
