import time
from datetime import datetime

import pytest

from tideover.hosts.limit_messages import wall
from tideover.hosts.wire import Wall


def moment(text):
    return datetime.fromisoformat(text).timestamp()


NOON = "2026-07-30 12:00Z"  # a Thursday


@pytest.mark.parametrize(
    ("message", "written", "reset"),
    [
        ("Claude AI usage limit reached|1749924000", NOON, "2025-06-14 18:00Z"),
        ("Claude usage limit reached. Your limit will reset at 1pm (Etc/GMT+5).", NOON, "2026-07-30 18:00Z"),
        ("You've hit your limit · resets 3:30am (Asia/Calcutta)", NOON, "2026-07-30 22:00Z"),
        ("You've hit your limit · resets 3:30am (Asia/Saigon)", NOON, "2026-07-30 20:30Z"),
        ("You're out of extra usage · resets 11:30am (Asia/Colombo)", NOON, "2026-07-31 06:00Z"),
        ("You've hit your session limit · resets 4pm (UTC)", NOON, "2026-07-30 16:00Z"),
        ("YOU'VE HIT YOUR 5-HOUR LIMIT\r\n·  RESETS 12:00PM (UTC)", "2026-07-30 12:00:20Z", NOON),
        ("You've hit your weekly limit · resets Aug 3, 7am (Europe/Zurich)", NOON, "2026-08-03 05:00Z"),
        ("You've hit your weekly limit · resets Sep 17 at 10pm (Europe/Lisbon)", NOON, "2026-09-17 21:00Z"),
        ("You've hit your weekly limit · resets Jan 2, 7am (UTC)", "2026-12-30 12:00Z", "2027-01-02 07:00Z"),
        ("You've hit your usage limit. Try again in 4 days 20 hours 9 minutes.", NOON, "2026-08-04 08:09Z"),
        ("You've hit your limit · resets 8pm (Asia/Tokyo)", "2026-07-30 18:40+09:00", "2026-07-30 20:00+09:00"),
        ("You've hit your limit · resets 1:30am (America/New_York)", "2026-11-01 03:00Z", "2026-11-01 06:30Z"),
        # With no zone, the time is the machine's.
        ("Session limit reached ∙ resets 2:30am", "2026-07-30 23:00", "2026-07-31 02:30"),
        ("You've hit your Opus limit · resets 3:45pm", "2026-07-30 14:00", "2026-07-30 15:45"),
        ("You've hit your weekly limit · resets Mon 12:00am", "2026-07-30 14:00", "2026-08-03 00:00"),
        ("You\u2019ve hit your usage limit. Try again at 12:16 PM.", "2026-07-30 09:00", "2026-07-30 12:16"),
        ("You've hit your usage limit. Try again at Feb 23rd, 2026 9:01 PM.", "2026-02-20 09:00", "2026-02-23 21:01"),
    ],
)
def test_cases_16_and_17_the_reset_follows_from_when_the_message_was_written(message, written, reset):
    assert wall(message, moment(written)) == Wall(moment(reset))


@pytest.mark.parametrize("reset", ["", "resets soon", "resets 4pm (Mars/Olympus)", "resets Feb 31, 4pm"])
def test_a_reset_that_cannot_be_read_is_unknown(reset):
    assert wall(f"You've hit your limit · {reset}", time.time()) == Wall(0)


def test_case_18_a_spend_cap_is_not_waited_for():
    assert wall("You've hit your monthly spend limit.", time.time()) == Wall(cap=True)


@pytest.mark.parametrize(
    "message",
    [
        "API Error: Server is temporarily limiting requests (not your usage limit)",
        "Rate limit reached for this model. Try again in 20s.",
        "API Error: Connection error.",
        "",
    ],
)
def test_case_18_a_passing_failure_is_no_wall(message):
    assert wall(message, time.time()) is None
