"""Everything that the agents of one account share: meters, seats and the queue for them."""

from collections.abc import Callable
from math import sqrt
from typing import NamedTuple

from tideover.quota.cost import OUTPUT, OUTPUT_PER_SECOND
from tideover.quota.meter import Booking, Meter, Spend
from tideover.quota.readings import Reading, plausible, supersedes

SEAT_TIMEOUT = 180
USUAL_ANSWER = 5
JUST_ANSWERED = 60
TRANSCRIPT_DELAY = 10
LARGEST_SURPRISE = 30_000
SURPRISE_MEMORY = 50
WAITER_TIMEOUT = 120  # waiters check in more often than this, so a reused pid cannot keep a place


class Request(NamedTuple):
    agent: str  # unique on this machine
    model: str
    units: float
    short_line: float
    long_line: float
    priority: int = 0  # -1, 0 or 1
    paced: bool = False
    projected: bool = True

    @property
    def spend(self) -> Spend:
        return Spend(self.model, self.units)

    def line(self, reading: Reading) -> float:
        return self.short_line if reading.is_short else self.long_line


class Seat(NamedTuple):
    spend: Spend
    at: float
    expires: float
    pid: int

    def expected(self, now: float) -> Spend:
        """A request that is slow to come back is writing a long answer."""
        overtime = max(0, now - self.at - USUAL_ANSWER)
        return self.spend._replace(units=self.spend.units + overtime * OUTPUT_PER_SECOND * OUTPUT)


class Answer(NamedTuple):
    spend: Spend
    at: float
    sent: float
    presumed: bool = False  # the agent has moved on, but its transcript has not yet said what was spent


class Waiter(NamedTuple):
    request: Request
    since: float
    seen: float
    pid: int
    session: str = ""
    window: str = ""  # set while it is paused, and not merely queued
    resumes_at: float = 0  # set while it is paused or paced


class Lease(NamedTuple):
    expires: float
    line: float
    pid: int


class Budget:
    def __init__(self) -> None:
        self.meters: dict[str, Meter] = {}
        self.seats: dict[str, Seat] = {}
        self.answers: dict[str, Answer] = {}  # each agent's latest
        self.waiters: dict[str, Waiter] = {}
        self.leases: dict[str, Lease] = {}
        self.probed_at = 0.0
        self.probe_failures = 0
        self.paid_extra = False
        self.opening = 0.0  # the units that a new session's first request usually takes
        self.surprise = 0.0  # the root mean square of the units by which a request overruns its estimate

    def observe(self, reading: Reading, prior: float, now: float) -> bool:
        """Merge a reading, and say whether it was believed."""
        if not plausible(reading, now):
            return False
        meter = self.meters.get(reading.name)
        if meter is None:
            self.meters[reading.name] = Meter(reading, prior)
            return True
        if not supersedes(reading, meter.reading, meter.settled, now):
            return False
        meter.prior = prior
        meter.advance(reading, now)
        meter.confirm(self._unbooked())
        return True

    def current(self, now: float) -> list[Meter]:
        return [meter for meter in self.meters.values() if not meter.reading.expired(now)]

    def paused(self, session: str) -> list[Waiter]:
        return [waiter for waiter in self.waiters.values() if waiter.session == session and waiter.window]

    def paced(self, session: str) -> list[Waiter]:
        return [w for w in self.waiters.values() if w.session == session and w.resumes_at and not w.window]

    def level(self, meter: Meter, now: float) -> float:
        read_at = max(meter.reading.at, meter.reading.resets_at if meter.reading.expired(now) else 0)
        presumed = (answer.spend for answer in self.answers.values() if answer.presumed and answer.at > read_at)
        return meter.level(now) + meter.cost(presumed)

    def opened(self, units: float) -> None:
        self.opening = (3 * self.opening + units) / 4 if self.opening else units

    def compare(self, expected: float, units: float) -> None:
        """Learn how far requests overrun their estimates. A rare miss of the cache would drown out the rest."""
        overrun = min(max(0, units - expected), LARGEST_SURPRISE)
        self.surprise = sqrt(self.surprise**2 + (overrun**2 - self.surprise**2) / SURPRISE_MEMORY)

    def seat(self, request: Request, pid: int, now: float, timeout: float = SEAT_TIMEOUT) -> None:
        self.seats[request.agent] = Seat(request.spend, now, now + timeout, pid)
        for meter in self.meters.values():
            meter.scout(now)

    def answered(self, agent: str, spend: Spend, at: float) -> None:
        """Book what a request really cost, in place of its seat or of our presumption."""
        last = self.answers.get(agent)
        if agent in self.seats and self.seats[agent].at <= at and spend.requests:
            sent = self.seats.pop(agent).at
        elif last:  # a request with no seat was sent some time after the last answer
            sent = last.sent if last.presumed or not spend.requests else last.at
        else:
            sent = at - JUST_ANSWERED
        self.answers[agent] = Answer(spend, at, sent)
        self._book(self.answers[agent])

    def presume_answered(self, agent: str, now: float) -> None:
        if seat := self.seats.pop(agent, None):
            self._settle(agent)
            self.answers[agent] = Answer(seat.spend, now, seat.at, presumed=True)

    def expire(self, alive: Callable[[int], bool], now: float) -> None:
        """Drop what belongs to dead processes, or is too old, or is dated after a clock that jumped back."""
        self.seats = {k: s for k, s in self.seats.items() if s.at - 5 <= now < s.expires and alive(s.pid)}
        for agent, answer in list(self.answers.items()):
            if abs(now - answer.at) > (TRANSCRIPT_DELAY if answer.presumed else JUST_ANSWERED):
                self._settle(agent)
        self.waiters = {k: w for k, w in self.waiters.items() if abs(now - w.seen) < WAITER_TIMEOUT and alive(w.pid)}
        self.leases = {session: lease for session, lease in self.leases.items() if now < lease.expires}

    def _settle(self, agent: str) -> None:
        """A presumption that no transcript corrected stands."""
        answer = self.answers.pop(agent, None)
        if answer and answer.presumed:
            self._book(answer)

    def _book(self, answer: Answer) -> None:
        booking, unbooked = Booking(answer.spend, answer.at, min(answer.sent, answer.at - 1e-3)), self._unbooked()
        for meter in self.meters.values():
            meter.spent(booking)
            meter.confirm(unbooked)

    def _unbooked(self) -> list[Spend]:
        presumed = (answer.spend for answer in self.answers.values() if answer.presumed)
        return [*(seat.spend for seat in self.seats.values()), *presumed]
