"""How windows, times and amounts are written, wherever a person or a model reads them."""

import time

from tideover.quota.readings import DAY, HOUR, WEEK, Reading


def duration(seconds: float) -> str:
    seconds = max(0, round(seconds))
    if seconds < 60:
        return f"{seconds}s"
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours >= 24:
        return f"{hours // 24}d {hours % 24}h"
    return f"{hours}h {minutes:02}m" if hours else f"{minutes}m"


def clock(moment: float, now: float) -> str:
    distance = abs(moment - now)
    pattern = "%H:%M" if distance < DAY / 2 else "%a %H:%M" if distance < WEEK - DAY else "%d %b %H:%M"
    return time.strftime(pattern, time.localtime(moment))


def when(moment: float, now: float) -> str:
    return f"{clock(moment, now)} (in {duration(moment - now)})"


def window(reading: Reading) -> str:
    if not reading.length:
        period = reading.name.removesuffix("_limit").replace("_", " ")
    elif reading.is_short:
        period = f"{reading.length / HOUR:.0f}-hour"
    else:
        period = "daily" if reading.length < 2 * DAY else "weekly" if reading.length < 2 * WEEK else "monthly"
    return f"{reading.model.title()} {period}".strip()


def limit(reading: Reading) -> str:
    return f"{window(reading)} limit"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def short_id(session: str) -> str:
    """A version 7 UUID starts with the time, so sessions of the same minute share their first eight characters."""
    return session[:13] if session[13:15] == "-7" else session[:8]
