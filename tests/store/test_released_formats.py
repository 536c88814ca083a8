"""What a released tideover stored opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tideover.paths import Paths
from tideover.quota.budget import Request
from tideover.quota.cost import Rate
from tideover.store import history
from tideover.store.database import transaction

T = 1_800_000_000
ACCOUNT = "claude:/home/dev/.claude"


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*.sql")), ids=lambda dump: dump.stem)
def store(request, tmp_path):
    paths = Paths(str(tmp_path), str(tmp_path / "config.toml"))
    with closing(sqlite3.connect(paths.store)) as connection:
        connection.executescript(request.param.read_text())
    with transaction(paths) as store:
        yield store


def test_a_hold_and_what_was_learned(store):
    budget = store.budget(ACCOUNT)

    meter, [waiter] = budget.meters["five_hour"], budget.paused("held")
    assert (meter.reading.used, meter.reading.resets_at, meter.reading.source) == (98, T + 3600, "plugin")
    assert meter.rates == {"claude-opus-5": Rate(points=8, units=8000, requests=8)}
    assert [booking.spend.units for booking in meter.pending] == [1000]
    assert (waiter.window, waiter.resumes_at) == ("five_hour", T + 3600)
    assert waiter.request == Request(agent="held/", model="claude-opus-5", units=1000, short_line=98, long_line=98)


def test_sessions_and_their_agents(store):
    held, *others = store.sessions()

    assert (held.id, held.project, held.unfinished, held.revival) == ("held", "/home/dev/shop", True, "armed")
    assert len(others) == 2
    assert store.agent("held", "").conversation.context == 1000
    assert store.skipped_until("/home/dev/blog") == pytest.approx(T + 1800, abs=1)


def test_history(store):
    assert [used for _, used in history.samples(store, ACCOUNT, "five_hour", 0)] == [*range(88, 97), 98]
    assert history.spend_by_project(store, ACCOUNT, 0) == {"/home/dev/shop": 8000, "/home/dev/blog": 2000}
    assert sorted(happening.kind for happening in history.happenings(store, 0)) == ["pause", "warning", "warning"]
