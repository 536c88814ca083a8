"""When the watchdog may revive a job that is owed."""

from typing import NamedTuple

from tideover import wording
from tideover.guard import gate, prompts, stop, wall
from tideover.guard.hold import AFTER_RESET
from tideover.guard.visit import Visit
from tideover.quota.readings import DAY, HOUR
from tideover.resume import journal
from tideover.store import history

STALE_AFTER = DAY
MOST_FAILURES = 30
TURN_SECONDS = 2


class Wait(NamedTuple):
    until: float
    why: str


def obstacle(visit: Visit) -> Wait | None:
    """What an armed job still waits for. One that needs a person is offered to them, and is no longer armed."""
    session = visit.session
    if wait := _quota(visit):
        return wait
    if why := _needs_a_person(visit):
        offer(visit, why)
        return Wait(visit.now + DAY, "")
    if not session.revive_at:
        session.revive_at = visit.now + visit.settings.watchdog_cancel_window_seconds
        start = wording.when(session.revive_at, visit.now)
        short_id = wording.short_id(session.id)
        text = f"{cause(visit)}, so it will be revived at {start}. `tideover cancel {short_id}` prevents that."
        visit.report("reviving", f"{session.id} {session.revive_at}", f"the job {text}")
        journal.note(visit, text)
    return Wait(session.revive_at, "") if visit.now < session.revive_at else _crowd(visit)


def offer(visit: Visit, why: str) -> None:
    session = visit.session
    session.revival = "offered"
    text = f"{cause(visit)}, and {why}. `tideover revive {wording.short_id(session.id)}` continues it."
    journal.note(visit, text)
    if not _stale(visit):
        visit.report("waiting", f"{session.id} {visit.now}", f"the job {text}")


def cause(visit: Visit) -> str:
    if visit.session.state != "stopped":
        return "lost its client"
    return f"was stopped by the {stop.limit(visit)}"


def _quota(visit: Visit) -> Wait | None:
    session = visit.session
    if session.state == "stopped" and not wall.has_reset(visit):
        return Wait(session.resets_at + AFTER_RESET, f"the {stop.limit(visit)} to reset")
    verdict = gate.next_verdict(visit)
    if verdict.kind == "pause" and verdict.reading and visit.guarded:
        session.resets_at = max(session.resets_at, verdict.until)
        if session.state == "stopped":
            session.stop_window = verdict.reading.name
        return Wait(verdict.until + AFTER_RESET, f"the {wording.limit(verdict.reading)} to reset")
    return None


def _needs_a_person(visit: Visit) -> str:
    if visit.settings.watchdog_mode != "auto":
        return "can go on now"
    if _stale(visit):
        return "has been waiting for over a day"
    if not (visit.budget.meters or visit.allowance or visit.session.state == "stopped"):
        return "has shown no usage limit, so it may pay with an API key"
    if visit.session.revive_failures >= MOST_FAILURES:
        return f"{MOST_FAILURES} tries to revive it got no answer"
    if any(len(prompt) >= prompts.LONGEST_KEPT for prompt in visit.session.waiting_prompts):
        return "only the start of a long prompt that was waiting has been kept"
    return visit.resuming_forbidden


def _stale(visit: Visit) -> bool:
    return visit.now - max(visit.session.seen_at, visit.session.resets_at) > STALE_AFTER


def _crowd(visit: Visit) -> Wait | None:
    if any(other.account == visit.session.account and other.reviving() for other in visit.store.watched_sessions()):
        return Wait(visit.now + TURN_SECONDS, "another revived job to end")
    most = visit.settings.watchdog_max_revives_per_hour
    recent = [past.at for past in history.happenings(visit.store, visit.now - HOUR) if past.kind == "revive"]
    if 0 < most <= len(recent):
        return Wait(recent[-most] + HOUR, "room under watchdog.max_revives_per_hour")
    return None
