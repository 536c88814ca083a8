"""May this request be sent?

It may if, in every window that counts it, the expected level stays under the pause line and a
pessimistic one stays near it.
"""

from math import sqrt
from typing import Literal, NamedTuple

from tideover.quota.budget import Budget, Request
from tideover.quota.meter import Meter, Spend
from tideover.quota.readings import WEEK, Reading

WALL = 100
OVERRUN = 2  # how far past the line bad luck may take the meter
PRICE_RISK = 2  # how many times dearer than learned the tokens not yet in a reading may turn out
SIZE_RISK = 10  # how many of the usual surprises in a request's size to leave room for
ROUNDING = 0.5  # readings are rounded down
SMALL_LAG = 4
FRESH_WINDOW = 5
SCOUT_SECONDS = 10
PRIORITY_HEAD_START = 300  # priority is worth this much waiting, so that nobody starves

LEASE_MARGIN = 5
LEASE_ROUNDS = 3  # requests that every agent could send before a pushed reading revokes the lease

PACE_LEAD = {-1: 5, 0: 10, 1: 20}  # points that each priority may run ahead of an even week
LONGEST_PACE = 900


class Verdict(NamedTuple):
    """`queue` is kept out only by others' seats; `pause` would not fit even alone."""

    kind: Literal["go", "queue", "pace", "pause"]
    reading: Reading | None = None
    until: float = 0
    doubtful: bool = False  # it rests on our own reckoning, which a new reading may overturn
    place: int = 0


def decide(budget: Budget, request: Request, since: float, now: float) -> Verdict:
    """`since` is when the request first asked."""
    if verdict := _alone(budget, request, since, now):
        return verdict
    if not request.projected:
        return Verdict("go")
    reset = max((meter.reading.last_reset(now) for meter in budget.meters.values()), default=0)
    rank = _rank(request, since, reset)
    ahead = [
        waiter.request.spend
        for waiter in budget.waiters.values()
        if _rank(waiter.request, waiter.since, reset) < rank and not _alone(budget, waiter.request, waiter.since, now)
    ]
    others = ahead + [seat.expected(now) for seat in budget.seats.values()]
    for meter in _meters(budget, request):
        if _awaits_scout(meter, bool(ahead), now) or _crowded_out(budget, meter, request, others, now):
            return Verdict("queue", meter.reading, place=len(ahead))
    return Verdict("go")


def has_room(budget: Budget, upcoming: list[Spend], line: float, now: float) -> bool:
    """Whether every agent can go unasked for a while, however they bunch up."""
    current = budget.current(now)
    read_at = max((meter.reading.at for meter in current), default=0)
    if not current or any(read_at < meter.reading.resets_at <= now for meter in budget.meters.values()):
        return False
    return all(
        budget.level(meter, now) + meter.lag() + LEASE_ROUNDS * meter.cost(upcoming) + LEASE_MARGIN <= line
        for meter in current
        if meter.cost(upcoming)
    )


def _meters(budget: Budget, request: Request) -> list[Meter]:
    return [meter for meter in budget.meters.values() if meter.reading.covers(request.model)]


def _rank(request: Request, since: float, reset: float) -> tuple[float, float, str]:
    """Waiting for a reset is no starving, so it only breaks ties."""
    return max(since, reset) - request.priority * PRIORITY_HEAD_START, since, request.agent


def _alone(budget: Budget, request: Request, since: float, now: float) -> Verdict | None:
    """What keeps a request back even if nobody else were asking. The window that resets last binds."""
    current = [meter for meter in _meters(budget, request) if not meter.reading.expired(now)]
    pauses = [verdict for meter in current if (verdict := _pause(budget, meter, request, now))]
    if pauses:
        return max(pauses, key=lambda verdict: (not verdict.doubtful, verdict.until))
    paces = (_pace(meter, request, since, now) for meter in current if request.paced and meter.reading.length == WEEK)
    return next(filter(None, paces), None)


def _pause(budget: Budget, meter: Meter, request: Request, now: float) -> Verdict | None:
    reading, line = meter.reading, request.line(meter.reading)
    pause = Verdict("pause", reading, reading.resets_at)
    if not request.projected:
        return pause if reading.used >= line else None
    unread, lag = budget.level(meter, now) - reading.used, meter.lag()
    # Waiting cannot help a request that is dearer than a whole window.
    is_fresh = reading.used + unread + lag < min(FRESH_WINDOW, line)
    if is_fresh or _fits(budget, meter, request, reading.used, unread, lag):
        return None
    # Behind a large lag, the learned price is in doubt too.
    price_in_doubt = lag > SMALL_LAG and reading.used < line
    return pause._replace(doubtful=price_in_doubt or _fits(budget, meter, request, reading.used))


def _crowded_out(budget: Budget, meter: Meter, request: Request, others: list[Spend], now: float) -> bool:
    crowd, level, used = meter.cost(others), budget.level(meter, now), meter.reading.used
    if meter.reading.expired(now):  # the level is then our own reckoning, and nothing could ever correct it
        level = used = min(level, WALL / 2)
    return crowd > 0 and not _fits(budget, meter, request, used, level - used + crowd, meter.lag(), len(others))


def _fits(
    budget: Budget, meter: Meter, request: Request, used: float, unread: float = 0, lag: float = 0, others: int = 0
) -> bool:
    """`unread` is the points spent since the reading, or about to be spent by so many `others`."""
    line, expected = request.line(meter.reading), unread + meter.cost([request.spend])
    if line >= WALL and not others:  # a person's last points, with no room kept for bad luck
        return used + lag + expected <= WALL
    surprise = meter.cost([Spend(request.model, budget.surprise, 0)]) * sqrt(1 + others)
    # A request that goes alone may take a small lag at face value, as it brings the reading that settles it.
    unsure = expected + (lag if others else max(0, lag - SMALL_LAG))
    at_worst = used + ROUNDING + lag + expected + (PRICE_RISK - 1) * max(0, unsure - 1) + SIZE_RISK * surprise
    return used + expected <= line and at_worst <= min(WALL, line + OVERRUN)


def _awaits_scout(meter: Meter, others_first: bool, now: float) -> bool:
    """After a reset, one request goes ahead to bring a reading from the new window."""
    if not meter.reading.expired(now):
        return False
    return 0 <= now - meter.scouted_at < SCOUT_SECONDS if meter.scouted_at else others_first


def _pace(meter: Meter, request: Request, since: float, now: float) -> Verdict | None:
    reading = meter.reading
    share = (meter.level(now) - PACE_LEAD[request.priority]) / request.long_line
    on_pace_at = reading.resets_at - reading.length * (1 - share)
    until = min(on_pace_at, since + LONGEST_PACE)
    return Verdict("pace", reading, until) if now < until else None
