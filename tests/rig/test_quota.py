"""The end-to-end tests lean on when a window resets, and a fault there would look like a flaky guard."""

import pytest

from tests.rig import quota as rig_quota
from tests.rig.quota import HOUR, NOTICE, Quota


class Clock:
    now = 1_800_000_000

    def time(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(rig_quota, "time", clock)
    return clock


def test_the_clock_starts_at_the_first_request(clock):
    quota = Quota()
    quota.five_hour.set(used=95, resets_in=20)
    clock.now += HOUR

    quota.charge(1000)

    assert (quota.five_hour.used, quota.five_hour.resets_at) == (96, clock.now + 20)


def test_a_filled_window_resets_when_it_said(clock):
    quota = Quota()
    quota.five_hour.set(used=99, resets_in=20)
    assert quota.charge(1000)
    assert not quota.charge(1000)
    clock.now += 20

    assert quota.charge(1000)
    assert quota.five_hour.resets == [(clock.now, 100)]


@pytest.mark.parametrize(("used", "delay"), [(50, HOUR), (95, 19)])
def test_a_window_that_is_still_being_filled_postpones_its_reset(clock, used, delay):
    quota = Quota()
    quota.five_hour.set(used=used, resets_in=20)
    quota.charge(1000)
    clock.now += delay

    quota.charge(1000)

    assert quota.five_hour.used == used + 2
    assert quota.five_hour.resets_at >= clock.now + NOTICE
