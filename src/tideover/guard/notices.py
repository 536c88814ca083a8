"""What the user is told while work goes on. None of it reaches the model."""

from tideover import wording
from tideover.guard import outlook
from tideover.guard.visit import Visit
from tideover.quota.meter import Meter

STALE_AFTER_REQUESTS = 3


def collect(visit: Visit) -> list[str]:
    """The notices that are due, which from now on count as given."""
    due = [_once(visit, problem, problem) for problem in visit.call.problems]
    if visit.metered:
        due += [_warning(visit), _blindness(visit), _staleness(visit)]
    return [notice for notice in due if notice]


def due_warning(visit: Visit) -> tuple[Meter, float] | None:
    """The first level is told once a window, and the later ones once a turn."""
    for meter in visit.budget.current(visit.now):
        passed = [level for level in outlook.warn_levels(visit.settings, meter.reading) if meter.reading.used >= level]
        repeats = len(passed) > 1 and not visit.session.warned_this_turn
        if passed and meter.reading.covers(visit.main.model) and (max(passed) > meter.warned or repeats):
            return meter, max(passed)
    return None


def announce_warning(visit: Visit) -> None:
    """It does not wait for the main agent's next step, as the notice in the client must."""
    if (due := due_warning(visit)) and due[1] > due[0].warned:
        meter, level = due
        text = outlook.describe(visit.store, visit.account.id, meter.reading, visit.settings, visit.now)
        visit.announce("warning", meter.reading, text, scope=f"{visit.account.id} {level}")


def status_line(visit: Visit) -> str:
    if not visit.metered:
        return ""
    parts = []
    for reading in (meter.reading for meter in visit.budget.current(visit.now)):
        part = f"{wording.window(reading)} {reading.used:.0f}%"
        if reading.used >= min(outlook.warn_levels(visit.settings, reading), default=0):
            part += f" (resets in {wording.duration(reading.resets_at - visit.now)})"
        parts.append(part)
    if paused := visit.budget.paused(visit.session.id):
        waiter = max(paused, key=lambda waiter: waiter.resumes_at)
        limit = wording.limit(visit.budget.meters[waiter.window].reading)
        parts.append(f"paused for the {limit} until {wording.when(waiter.resumes_at, visit.now)}")
        parts.append(f"`tideover release {wording.short_id(visit.session.id)}` goes on now")
    return " · ".join(parts)


def release_hint(visit: Visit) -> str:
    release = visit.wire.RELEASE_HINT.format(session=wording.short_id(visit.session.id))
    return f"to go on now, {release}"


def _warning(visit: Visit) -> str:
    due = due_warning(visit)
    if due is None:
        return ""
    meter, level = due
    text = outlook.describe(visit.store, visit.account.id, meter.reading, visit.settings, visit.now)
    meter.warned, visit.session.warned_this_turn = max(level, meter.warned), True
    return f"{text}."


def _blindness(visit: Visit) -> str:
    if visit.budget.current(visit.now) or not visit.budget.probe_failures or visit.event.kind != "step":
        return ""
    return _once(visit, "blind", "no usage reading has arrived, so nothing is guarded. Run `tideover doctor`.")


def _staleness(visit: Visit) -> str:
    meter = max(visit.budget.current(visit.now), key=lambda meter: meter.reading.at, default=None)
    if meter is None or not visit.settings.staleness_enabled:
        return ""
    unread = sum(spend.requests for spend in meter.unread())
    if meter.reading.age(visit.now) <= visit.settings.staleness_max_age_sec or unread < STALE_AFTER_REQUESTS:
        return ""
    taken = wording.clock(meter.reading.at, visit.now)
    return _once(visit, "stale", f"the last usage reading is from {taken}, so usage is estimated from tokens.")


def _once(visit: Visit, key: str, text: str) -> str:
    if key in visit.session.told:
        return ""
    visit.session.told = [*visit.session.told, key]
    return text
