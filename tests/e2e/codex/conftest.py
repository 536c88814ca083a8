import pytest


@pytest.fixture
def guard(guard):
    yield guard
    assert not guard.faults
