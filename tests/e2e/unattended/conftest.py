import pytest


@pytest.fixture(params=["claude", "codex"])
def host(request):
    return request.param


@pytest.fixture
def guard(guard):
    yield guard
    assert not guard.faults
