"""What a provider said about one usage window, and which of two such claims to believe."""

from typing import NamedTuple

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY

SAME_RESET = 120  # reset times jitter by seconds between responses
LONGEST_WINDOW = 40 * DAY
MOST_USED = 1000  # a gateway's limit can pass 100; far beyond that, the field holds something else
OVERTAKEN_WITHIN = 300  # a slow response can bring a reading this much older than the one before it


class Reading(NamedTuple):
    name: str
    used: float
    resets_at: float
    length: float  # 0 if unknown
    at: float
    source: str
    model: str = ""  # set if the window counts only models whose id contains this
    fresh: bool = True  # false if the sender may be repeating what it heard long ago
    polled: bool = False  # asked of the provider, so it lags behind no response

    @property
    def is_short(self) -> bool:
        return 0 < self.length <= 6 * HOUR

    def covers(self, model: str) -> bool:
        return self.model in model.lower()

    def expired(self, now: float) -> bool:
        return now >= self.resets_at

    def last_reset(self, now: float) -> float:
        """0 if unknown."""
        if self.expired(now):
            return self.resets_at
        return min(now, self.resets_at - self.length) if self.length else 0

    def age(self, now: float) -> float:
        """A reading dated in the future means that the clock jumped, so its age is unknown."""
        return now - self.at if self.at <= now + 5 else float("inf")


def plausible(reading: Reading, now: float) -> bool:
    """Junk is dropped and never clamped: a timestamp clamped to 100 would be a false pause."""
    return 0 <= reading.used <= MOST_USED and now < reading.resets_at <= now + LONGEST_WINDOW


def same_window(one: Reading, other: Reading, now: float) -> bool:
    return abs(one.resets_at - other.resets_at) <= SAME_RESET and one.expired(now) == other.expired(now)


def supersedes(new: Reading, old: Reading, settled: float, now: float) -> bool:
    """Whether a plausible reading replaces the one that stands. No slow response can bring one under `settled`."""
    if old.expired(now):
        return True
    if not same_window(new, old, now):
        return new.fresh or new.resets_at > old.resets_at
    if new.used > old.used:
        return True
    if not new.fresh:
        return False
    # A fall is one response overtaking another, unless it is so deep or lasting that it is the provider's doing.
    return new.used == old.used or new.polled or new.used < settled / 2 or old.age(now) > OVERTAKEN_WITHIN
