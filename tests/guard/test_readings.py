"""Which readings are believed. Junk must neither cause a pause nor open a gate that should be shut."""

import pytest

from tests.guard.virtual import T
from tideover.hosts.claude import usage
from tideover.quota.readings import DAY, HOUR


def five_hour(used, resets_at=T + HOUR):
    return {"five_hour": {"used_percentage": used, "resets_at": resets_at}}


@pytest.mark.parametrize("junk", [T, -3, float("nan"), None, "97", [97]])
def test_a_junk_window_is_dropped_and_the_others_are_kept(machine, session, junk):
    session.status_line(five_hour(junk) | {"seven_day": {"used_percentage": 12, "resets_at": T + DAY}})

    assert machine.used() == {"seven_day": 12}
    assert not session.step().waited


@pytest.mark.parametrize("resets_at", [T - 1, T - 2 * HOUR, None, "soon", T * 1000])
def test_a_reading_with_no_reset_ahead_never_pauses(session, resets_at):
    session.status_line(five_hour(99, resets_at))

    assert not session.step().waited


@pytest.mark.parametrize("limits", [None, {}, five_hour(40), five_hour(3, T - 4 * HOUR), five_hour(100, T - 20 * DAY)])
def test_an_idle_session_changes_nothing(machine, session, limits):
    session.status_line(five_hour(96))

    machine.session("idle").status_line(limits)

    assert machine.used() == {"five_hour": 96}


def test_a_fall_is_believed_only_from_a_session_that_has_just_had_a_response(machine, session):
    session.status_line(five_hour(40))
    machine.session("idle").status_line(five_hour(10))
    assert machine.used() == {"five_hour": 40}

    session.status_line(five_hour(2), activity=2)
    assert machine.used() == {"five_hour": 2}


@pytest.mark.parametrize("readings", [(94, 96, 95), (3, 96, 7)], ids=["by a point", "in a burst"])
def test_an_overtaken_response_does_not_lower_the_meter(machine, session, readings):
    for used in readings:
        session.push(used)

    assert machine.used() == {"five_hour": 96}


def test_an_unknown_window_over_100_is_exhausted(session):
    session.status_line({"spend_limit": {"used_percentage": 112, "resets_at": T + 600}})

    answer = session.step()

    assert answer.waited == pytest.approx(600, abs=2)
    assert "spend limit" in answer.context


def test_a_reset_time_that_jitters_is_one_window(session):
    notices = [session.work(81, resets_at=T + HOUR + jitter).notice for jitter in (-0.129, 0.113, 35)]

    assert [bool(notice) for notice in notices] == [True, False, False]


def test_the_window_that_binds_is_the_one_named(session):
    session.push(20)
    session.push(99, T + 1200, "seven_day")

    assert "weekly limit has reset" in session.step().context


def test_a_models_own_limit_is_found_under_limits():
    scoped = {"kind": "weekly_scoped", "percent": 100, "scope": {"model": {"id": None, "display_name": "Fable"}}}
    limits = [{"kind": "weekly_all", "percent": 60, "is_active": False}, scoped]

    week, fable = usage.from_probe({"seven_day": {"utilization": 60}, "seven_day_opus": None, "limits": limits}, T)

    assert (week.used, fable.used) == (60, 100)
    assert [fable.covers(model) for model in ("claude-fable-5-1", "claude-opus-5")] == [True, False]


def test_a_response_in_many_rows_counts_once_at_its_largest(machine, session):
    for output in (3, 3, 150):
        session.respond(message_id="m1", output_tokens=output)
    session.respond(model="<synthetic>", output_tokens=9000)

    [response] = usage.progress(str(session.transcript), 0).responses

    assert response.tokens.output == 150
