"""One window of one account: its last reading, what that may be missing, and what spending costs there.

A response brings the reading from when its request was sent. So a spend is only known to be in a reading
once a request sent after it has been answered, or once the provider has been asked.
"""

from collections.abc import Iterable
from typing import NamedTuple

from tideover.quota.cost import Rate
from tideover.quota.readings import OVERTAKEN_WITHIN, Reading, same_window

WINDOWS_PER_WEEK = 7  # the fewest full short windows that any plan's week is known to hold
LONGEST_LESSON = 900  # between readings further apart than this, other machines may have spent anything
MOST_PENDING = 40
DEAREST_SURPRISE = 2  # a rise of more than this many times what we expected is someone else's spending


class Spend(NamedTuple):
    model: str
    units: float
    requests: float = 1


class Booking(NamedTuple):
    spend: Spend
    at: float
    sent: float


class Meter:
    def __init__(self, reading: Reading, prior: float) -> None:
        self.reading = reading
        self.prior = prior  # points per unit of a short window, before anything is learned
        self.rates: dict[str, Rate] = {}
        self.pending: list[Booking] = []  # not yet known to be in the reading
        self.unexplained = 0.0  # the reading's rise since spends were last known to be in it
        self.ahead = 0.0  # the part of it that is put down to spends not yet confirmed
        self.last_rise = 0.0
        self.baseline = reading.at  # what a reading this old contains teaches nothing, for want of one before it
        self.settled = reading.used  # the meter before any request still in flight was sent
        self.settling = (reading.used, reading.at)
        self.scouted_at = 0.0  # when the first request after the reset went
        self.warned = 0.0  # the highest warning level given in this window

    @property
    def learned(self) -> bool:
        return any(rate.learned for rate in self.rates.values())

    def cost(self, spends: Iterable[Spend]) -> float:
        prior = self.prior if self.reading.is_short else self.prior / WINDOWS_PER_WEEK
        return sum(
            self._rate(spend.model).cost(spend.units, spend.requests, prior, self.reading.used)
            for spend in spends
            if self.reading.covers(spend.model)
        )

    def unread(self) -> list[Spend]:
        return [booking.spend for booking in self.pending if booking.at > self.reading.at]

    def level(self, now: float) -> float:
        """The reading and what was spent since, leaving out requests in flight."""
        return (0 if self.reading.expired(now) else self.reading.used) + self.cost(self.unread())

    def lag(self) -> float:
        """Points spent just before the reading, which it may not show yet."""
        before = self.cost(booking.spend for booking in self.pending if booking.at <= self.reading.at)
        return max(0, before - self.unexplained)

    def spent(self, booking: Booking) -> None:
        if not self.reading.covers(booking.spend.model):
            return
        if len(self.pending) >= MOST_PENDING:
            booking = self._merged(booking)
        self.pending.append(booking)

    def scout(self, now: float) -> None:
        """Start the new window's reckoning with the first request after a reset."""
        if self.reading.expired(now) and not self.scouted_at:
            self.scouted_at, self.pending = now, []

    def advance(self, reading: Reading, now: float) -> None:
        """Take a reading that supersedes ours."""
        last = self.reading
        continues = same_window(reading, last, now) and reading.used >= last.used
        if continues and not reading.fresh:
            self.reading = reading._replace(at=last.at)
            return
        if continues and 0 <= reading.at - last.at <= LONGEST_LESSON:
            self.last_rise = reading.used - last.used
            self.unexplained += self.last_rise
        else:
            self.baseline, self.unexplained, self.last_rise, self.ahead = reading.at, 0, 0, 0
            self.pending = [booking for booking in self.pending if last.at < booking.at <= now]
        if not continues:
            self.settled, self.settling = 0, (reading.used, now)
        elif abs(now - self.settling[1]) > OVERTAKEN_WITHIN:
            self.settled, self.settling = self.settling[0], (reading.used, now)
        if last.expired(now) or (not continues and reading.used < self.warned):
            self.warned = 0
        self.reading, self.scouted_at = reading, 0

    def confirm(self, in_flight: list[Spend]) -> None:
        """Drop the spends that the reading is now known to hold, and learn from them."""
        reading = self.reading
        heard = (booking.sent for booking in self.pending if booking.at <= reading.at)
        as_of = reading.at if reading.polled else max(heard, default=0)
        confirmed = [booking.spend for booking in self.pending if booking.at <= as_of]
        self.pending = [booking for booking in self.pending if booking.at > as_of]
        if not (confirmed or reading.polled):
            return
        # A rise that came before its spends were confirmed shows that readings do not lag, so the last is for the rest.
        if (self.ahead or self.unexplained > self.last_rise) and not reading.polled:
            self.ahead = self._ahead_of(confirmed, in_flight)
            carried = max(self.ahead, self.last_rise)
        else:
            self.ahead = carried = 0
        if confirmed and reading.at > self.baseline:
            self._learn(confirmed, self.unexplained - carried)
        self.unexplained = carried

    def _ahead_of(self, confirmed: list[Spend], in_flight: list[Spend]) -> float:
        """A rise far too large for the confirmed spends is put down to later ones, as far as they can explain it."""
        expected = self.cost(confirmed)
        excess = max(0, self.unexplained - expected)
        if self.unexplained - self.ahead <= 1 + DEAREST_SURPRISE * expected:
            excess = min(excess, self.ahead)
        return min(excess, self.cost([*(booking.spend for booking in self.pending), *in_flight]))

    def _learn(self, spends: list[Spend], rise: float) -> None:
        expected = self.cost(spends)
        rise = min(rise, 1 + DEAREST_SURPRISE * expected)
        by_model = {spend.model: [other for other in spends if other.model == spend.model] for spend in spends}
        shares = {model: self.cost(own) / expected if expected else 0 for model, own in by_model.items()}
        for model, own in by_model.items():
            units, requests = sum(spend.units for spend in own), sum(spend.requests for spend in own)
            self.rates[model] = self.rates.get(model, Rate()).plus(rise * shares[model], units, requests)

    def _merged(self, booking: Booking) -> Booking:
        """Fold the model's latest pending spend into a new one, so that a long wait for a reading takes no room."""
        model, units, requests = booking.spend
        for earlier in reversed(self.pending):
            if earlier.spend.model == model:
                self.pending.remove(earlier)
                spend = Spend(model, units + earlier.spend.units, requests + earlier.spend.requests)
                return Booking(spend, max(booking.at, earlier.at), max(booking.sent, earlier.sent))
        return booking

    def _rate(self, model: str) -> Rate:
        """A model's own rate, or while that is unknown, the dearest that the account has shown."""
        own = self.rates.get(model, Rate())
        if own.learned:
            return own
        learned = (rate for rate in self.rates.values() if rate.learned)
        return max(learned, key=lambda rate: rate.points / rate.units, default=own)
