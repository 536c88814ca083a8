"""The wall as clients put it in prose, for refusals that come with no fields. Give it only text flagged as an error."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from tideover.hosts.wire import Wall
from tideover.quota.readings import DAY, HOUR

LONGEST_MESSAGE = 2000
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
UNITS = {"d": DAY, "h": HOUR, "m": 60, "s": 1}

THROTTLE = r"not your usage limit|temporarily limiting|\brate limit"
CAP = r"\bspend(?:ing)? (?:limit|cap)|\bcredit balance|\bout of credits"
LIMIT = r"\blimit reached|\b(?:hit|reached) your\b.{0,40}\blimit|\bout of (?:extra )?usage"
RESET = r"\b(?:resets?|try again)\b(.*)"
DATE = rf"\b(?P<month>{'|'.join(MONTHS)})[a-z]* (?P<day>\d\d?)(?:st|nd|rd|th)?(?:, (?P<year>\d{{4}}))?"
CLOCK = r"\b(?P<hour>\d\d?)(?=:\d\d| ?[ap]m\b)(?::(?P<minute>\d\d))? ?(?P<half>[ap]m)?"


def wall(message: str, at: float) -> Wall | None:
    """`at` is when the message was written, however much later it is read."""
    text = " ".join(message[:LONGEST_MESSAGE].split())
    if _find(THROTTLE, text):
        return None
    if _find(CAP, text):
        resets_at = _reset(text, at)
        return Wall(resets_at, cap=not resets_at)
    return Wall(_reset(text, at)) if _find(LIMIT, text) else None


def _reset(text: str, at: float) -> float:
    if stamp := _find(r"\|(\d{10})\b", text):
        return float(stamp[1])
    phrase = found[1].lower() if (found := _find(RESET, text)) else ""
    if phrase.startswith(" in "):
        spans = re.findall(r"(\d+) ?([dhms])", phrase)
        return at + sum(int(number) * UNITS[unit] for number, unit in spans) if spans else 0
    try:
        # The minute shown is rounded down, so it can lie just before the message.
        return min((moment for moment in _moments(phrase, _zone(text), at) if moment > at - 60), default=0)
    except (ValueError, ZoneInfoNotFoundError, OSError):  # the last is for a folder of zones
        return 0


def _moments(phrase: str, zone: tzinfo | None, at: float) -> Iterator[float]:
    if not (clock := _find(CLOCK, phrase)):
        return
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "pm")
    for day in _days(phrase, datetime.fromtimestamp(at, zone).date()):
        moment = datetime.combine(day, time(hour, int(clock["minute"] or 0)), zone)
        # When the clocks go back an hour comes twice, and the later is the safe one.
        yield max(moment.timestamp(), moment.replace(fold=1).timestamp())


def _days(phrase: str, today: date) -> list[date]:
    if named := _find(DATE, phrase):
        month, day = MONTHS.index(named["month"]) + 1, int(named["day"])
        return [date(int(named["year"] or today.year + (month < today.month)), month, day)]
    week = [today + timedelta(days) for days in range(8)]
    weekday = _find(rf"\b({'|'.join(WEEKDAYS)})", phrase)
    return [day for day in week if not weekday or WEEKDAYS[day.weekday()] == weekday[1]]


def _zone(text: str) -> tzinfo | None:
    """None is the machine's own."""
    named = _find(r"\((UTC|[a-z]+/[\w/+-]+)\)", text)
    return ZoneInfo(named[1]) if named else None


def _find(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.IGNORECASE)
