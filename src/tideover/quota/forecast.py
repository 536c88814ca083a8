"""How fast a window is filling, and when that reaches the line."""

from collections.abc import Sequence
from typing import NamedTuple

from tideover.quota.readings import DAY, Reading

SHORTEST_SPAN = 120
LEAST_RISE = 2  # readings are whole percents, so a slope through one step is noise


class Forecast(NamedTuple):
    points_per_hour: float
    line_at: float | None  # None if the quota lasts until the reset


def horizon(reading: Reading) -> float:
    """How far back a window's burn rate looks. A week has nights in it, so it looks further."""
    return 1800 if reading.is_short else DAY


def forecast(reading: Reading, samples: Sequence[tuple[float, float]], line: float, now: float) -> Forecast | None:
    """Fit a line through `samples`, which are (time, used) in order. None if they say too little."""
    points = _since_last_fall([*(s for s in samples if now - horizon(reading) <= s[0] <= now), (now, reading.used)])
    if now - points[0][0] < SHORTEST_SPAN or reading.used - points[0][1] < LEAST_RISE:
        return None
    mean_time = sum(time for time, _ in points) / len(points)
    slope = sum((time - mean_time) * used for time, used in points) / sum((time - mean_time) ** 2 for time, _ in points)
    line_at = now + max(0, line - reading.used) / slope
    return Forecast(slope * 3600, line_at if line_at < reading.resets_at else None)


def _since_last_fall(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    falls = [index for index in range(1, len(points)) if points[index][1] < points[index - 1][1]]
    return points[max(falls, default=0) :]
