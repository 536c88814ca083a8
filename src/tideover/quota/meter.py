"""One window of one account: its last reading, what was spent since, and what spending costs there."""

from collections.abc import Iterable
from math import exp
from typing import NamedTuple

from tideover.quota.cost import Rate
from tideover.quota.readings import Reading, same_window

WINDOWS_PER_WEEK = 7  # the fewest full short windows that any plan's week is known to hold
LONGEST_LESSON = 900  # between readings further apart than this, other machines may have spent anything
LAG_FADES_IN = 120


class Spend(NamedTuple):
    model: str
    units: float
    requests: float = 1


Tally = dict[str, Spend]


class Meter:
    def __init__(self, reading: Reading, prior: float) -> None:
        self.reading = reading
        self.prior = prior  # points per unit of a short window, before anything is learned
        self.rates: dict[str, Rate] = {}
        self.unread: Tally = {}
        self.watched_since = reading.at
        # A response's reading can lag behind its cost. These two fade together, and their gap is that lag.
        self.recent: Tally = {}
        self.recent_rise = 0.0
        self.scouted_at = 0.0  # when the first request after the reset went
        self.warned = 0.0  # the highest warning level given in this window

    def cost(self, spends: Iterable[Spend]) -> float:
        prior = self.prior if self.reading.is_short else self.prior / WINDOWS_PER_WEEK
        return sum(
            self._rate(spend.model).cost(spend.units, spend.requests, prior)
            for spend in spends
            if self.reading.covers(spend.model)
        )

    def level(self, now: float) -> float:
        """The best guess at the meter now, leaving out requests in flight."""
        return (0 if self.reading.expired(now) else self.reading.used) + self.cost(self.unread.values())

    def lag(self, now: float) -> float:
        """Points that recent requests should have added to the reading, and did not."""
        if self.reading.expired(now) or not any(rate.learned for rate in self.rates.values()):
            return 0
        return max(0, self.cost(self.recent.values()) - self.recent_rise) * self._fading(now)

    def spent(self, spend: Spend, at: float) -> None:
        if not self.reading.covers(spend.model):
            return
        if at > self.reading.at:
            _add(self.unread, spend)
        elif at > self.watched_since:  # transcripts trail readings, so the last reading already holds this
            self._account_for(spend)

    def scout(self, now: float) -> None:
        """Start the new window's reckoning with the first request after a reset."""
        if self.reading.expired(now) and not self.scouted_at:
            self.scouted_at, self.unread = now, {}

    def advance(self, reading: Reading, active: list[Spend], now: float) -> None:
        """Take a reading that supersedes ours. `active` is what is in flight or was just answered."""
        last = self.reading
        continues = same_window(reading, last, now) and reading.used >= last.used
        if continues and not reading.fresh:
            self.reading = reading._replace(at=last.at)
            return
        if continues and 0 <= reading.at - last.at <= LONGEST_LESSON:
            self._learn(reading.used - last.used, active, reading.at)
        else:
            self.watched_since = reading.at
        if reading.polled or self.watched_since == reading.at:
            self.recent, self.recent_rise = {}, 0
        if not continues and reading.used < self.warned:
            self.warned = 0
        self.reading, self.unread, self.scouted_at = reading, {}, 0

    def _learn(self, rise: float, active: list[Spend], now: float) -> None:
        fading = self._fading(now)
        self.recent = {m: Spend(m, s.units * fading, s.requests * fading) for m, s in self.recent.items()}
        self.recent_rise = self.recent_rise * fading + rise
        causes = list(self.unread.values()) or active
        shares = [(spend.model, self.cost([spend])) for spend in causes]
        expected = sum(share for _, share in shares)
        # A rise far past anything that our requests could cost is someone else's spending.
        rise = min(rise, 2 + 4 * max(expected, self.cost(active)))
        for spend in self.unread.values():
            self._account_for(spend)
        for model, share in shares:
            if share:
                self.rates[model] = self.rates.get(model, Rate()).plus(points=rise * share / expected)

    def _account_for(self, spend: Spend) -> None:
        self.rates[spend.model] = self.rates.get(spend.model, Rate()).plus(0, spend.units, spend.requests)
        _add(self.recent, spend)

    def _rate(self, model: str) -> Rate:
        """A model's own rate, or while that is unknown, the dearest that the account has shown."""
        own = self.rates.get(model, Rate())
        if own.learned:
            return own
        learned = (rate for rate in self.rates.values() if rate.learned)
        return max(learned, key=lambda rate: rate.points / rate.units, default=own)

    def _fading(self, now: float) -> float:
        return exp(-max(0, now - self.reading.at) / LAG_FADES_IN)


def _add(tally: Tally, spend: Spend) -> None:
    before = tally.get(spend.model, Spend(spend.model, 0, 0))
    tally[spend.model] = Spend(spend.model, before.units + spend.units, before.requests + spend.requests)
