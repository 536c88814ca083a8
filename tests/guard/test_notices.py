"""What the user is told on the way to the line. None of it reaches the model."""

import pytest

from tests.guard.virtual import T
from tideover.hosts.claude import client
from tideover.quota.readings import HOUR


def climb(clock, session, readings, seconds_each, **window):
    for used in readings:
        clock.jump(seconds_each)
        answer = session.work(used, **window)
    return answer


def test_the_first_level_is_told_once_a_window_and_the_second_once_a_turn(session):
    def told(*readings):
        session.prompt()
        return [used for used in readings if session.work(used).notice]

    assert told(78, 79, 80, 81) == [80]
    assert told(*range(82, 92)) == [90]
    assert "5-hour limit at 91%" in session.prompt().notice
    assert not session.work(92).notice


def test_a_warning_has_a_forecast_and_is_not_for_the_model(clock, session):
    answer = climb(clock, session, range(70, 81), 60)

    assert "reaches the pause line in about 18m" in answer.notice
    assert not answer.context


def test_a_new_window_is_warned_of_however_full_it_is_first_read(clock, session):
    assert session.work(81).notice
    clock.jump(6 * HOUR)
    session.prompt()

    assert "at 82%" in session.work(82, resets_at=T + 8 * HOUR).notice


def test_a_slow_burn_lasts_until_the_reset(clock, session):
    assert "lasts until the reset" in climb(clock, session, range(77, 81), 500).notice


def test_a_stale_row_does_not_bend_the_forecast(machine, clock, session):
    climb(clock, session, [75, 75, 75], 100)
    machine.session("idle").status_line({"five_hour": {"used_percentage": 40, "resets_at": T + HOUR}})

    assert not climb(clock, session, [75], 100).waited
    assert "pause line in" not in session.command("budget")


@pytest.mark.parametrize("space", [" ", "\n"])
def test_a_long_job_gets_one_estimate(clock, session, space):
    climb(clock, session, range(50, 61), 30)

    notice = session.prompt(f"/goal{space}make the tests pass").notice

    assert "38% of the 5-hour limit is left" in notice
    assert "smaller chunks" in notice
    assert not session.prompt("make the tests pass").notice


def test_an_old_reading_gives_one_warning_and_no_pause(clock, session):
    session.work(20)

    answers = [(clock.jump(100), session.respond(), session.step())[2] for _ in range(8)]

    assert sum("estimated from tokens" in answer.notice for answer in answers) == 1
    assert not any(answer.waited for answer in answers)


def test_a_blind_guard_says_so_once(machine, monkeypatch):
    monkeypatch.setattr(client, "probe", lambda env: None)
    machine.runs_probes = True
    session = machine.session()
    session.prompt()

    assert sum("nothing is guarded" in session.step().notice for _ in range(3)) == 1


def test_an_edit_of_the_settings_applies_at_once(machine, session):
    for level in (50, 40, 50):
        machine.configure(f"[thresholds.five_hour]\npause = {level}")
        session.push(10)
        assert f"{level - 10}% of the 5-hour limit is left" in session.command("budget")


def test_a_bad_setting_is_named_once_and_the_guard_stays_on(machine):
    machine.configure('[thresholds.five_hour]\npause = "high"')
    session = machine.session()

    assert "config.toml" in session.prompt().notice
    assert not session.prompt().notice
    assert session.work(98, resets_at=T + 200).waited
