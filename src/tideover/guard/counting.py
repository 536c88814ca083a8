"""Where a host reports no usage: our own count of the day's requests, against an allowance that the user states."""

from tideover.guard.visit import Visit
from tideover.quota.meter import Meter
from tideover.quota.readings import DAY, MOST_USED, Reading
from tideover.store import history, tally

WINDOW = "daily"


def share(visit: Visit) -> float:
    """The points that one request takes. 0 where requests are not what is counted."""
    return 100 / visit.allowance if visit.allowance else 0


def count(visit: Visit) -> None:
    """Book a request that is going. It counts even with no allowance, as one may be stated later in the day."""
    if visit.account.day_end:
        today = tally.today(visit.store, visit.account.id, visit.now) or tally.Day(visit.account.day_end(visit.now), 0)
        tally.save(visit.store, visit.account.id, today._replace(requests=today.requests + 1))
        read(visit)


def read(visit: Visit) -> None:
    """Set the meter from the count. Nothing is estimated, so there is nothing to merge or to learn."""
    if not visit.account.day_end:
        return
    today, meters = tally.today(visit.store, visit.account.id, visit.now), visit.budget.meters
    if not visit.allowance:
        meters.clear()
    elif today:
        used = min(MOST_USED, 100 * today.requests / visit.allowance)
        reading = Reading(WINDOW, used, today.ends, DAY, visit.now, "requests counted here")
        last, meters[WINDOW] = meters.get(WINDOW), Meter(reading, visit.account.prior)
        if last and last.reading.resets_at == today.ends and last.reading.used <= used:
            meters[WINDOW].warned = last.warned
        if last and last.reading.expired(visit.now):
            history.add_reset(visit.store, visit.account.id, last.reading)
        if not last or int(last.reading.used) != int(used):  # as often as a provider's reading moves
            history.add_sample(visit.store, visit.account.id, reading)
