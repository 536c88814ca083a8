"""What a person can ask of the guard from inside a session."""

from tideover import wording
from tideover.guard import outlook, signals
from tideover.guard.visit import Visit
from tideover.quota.meter import Meter, Spend

LONG_JOB_STEPS = 200


def run(visit: Visit) -> str:
    words = visit.event.text.lower().split()
    if words in (["budget"], ["tideover"], ["tideover", "status"]):
        return budget(visit)
    if not visit.event.attended:
        return "Only a person at the keyboard can change the guard."
    if words[0] == "budget-skip":
        return skip(visit)
    if words[1:] in (["release"], ["guard"]):
        visit.session.released = words[1] == "release"
        signals.wake_holders(visit.paths)
        if visit.session.released:
            visit.session.revival = ""
            return f"This session is released from the guard. {_consequence(visit)} `/tideover guard` undoes it."
        visit.store.skip(visit.session.project, 0)
        return "This session is guarded again."
    return "Use /tideover, /tideover release or /tideover guard."


def skip(visit: Visit) -> str:
    until = visit.now + visit.settings.skip_minutes * 60
    visit.store.skip(visit.session.project, until)
    signals.wake_holders(visit.paths)
    return f"the pause line is lifted for this project until {wording.when(until, visit.now)}. {_consequence(visit)}"


def budget(visit: Visit) -> str:
    if not visit.metered:
        return "This session does not draw on a subscription, so it is not guarded."
    lines = [
        outlook.describe(visit.store, visit.account.id, meter.reading, visit.settings, visit.now)
        for meter in visit.budget.current(visit.now)
    ]
    return "\n".join(filter(None, [*lines, reach(visit)])) or "There is no usage reading yet."


def reach(visit: Visit, long_job: bool = False) -> str:
    """How far the quota will carry this session."""
    meters = [meter for meter in visit.budget.current(visit.now) if meter.reading.covers(visit.main.model)]
    if not meters:
        return ""
    meter = min(meters, key=lambda meter: _steps_left(visit, meter))
    reading, steps = meter.reading, _steps_left(visit, meter)
    headroom = max(0, outlook.pause_line(visit.settings, reading) - reading.used)
    prediction = outlook.predict(visit.store, visit.account.id, reading, visit.settings, visit.now)
    text = f"{headroom:.0f}% of the {wording.limit(reading)} is left before the pause line"
    if meter.learned:
        text += f": about {wording.count(int(float(f'{steps:.2g}')), 'step')} like this session's"
        falls_short = steps < LONG_JOB_STEPS
    else:
        falls_short = reading.used >= 50
    if long_job and (prediction.line_at is not None if prediction else falls_short):
        reset = wording.when(reading.resets_at, visit.now)
        text += f". A long job may not finish before the reset at {reset}; consider smaller chunks"
    return f"{text}."


def _steps_left(visit: Visit, meter: Meter) -> float:
    headroom = outlook.pause_line(visit.settings, meter.reading) - visit.budget.level(meter, visit.now)
    step = meter.cost([Spend(visit.main.model, visit.main.conversation.next_units(0))])
    return max(0, headroom) // max(step, 1e-4)


def _consequence(visit: Visit) -> str:
    if visit.may_be_billed:
        return "Extra usage is on, so work past the limit will be billed."
    return "Work may now hit the limit, or be billed if the account pays for extra usage."
