"""Leases: far from the line, a session's steps skip Python altogether."""

from tideover.guard import notices, parking, sensing, signals
from tideover.guard.visit import Visit
from tideover.quota.admission import has_room
from tideover.quota.budget import SEAT_TIMEOUT, Lease, Seat
from tideover.quota.meter import Spend
from tideover.store.records import Agent

LEASE_SECONDS = 60


def review(visit: Visit) -> bool:
    """Renew this session's lease if it may have one, and revoke every lease that is no longer safe."""
    budget, session, settings = visit.budget, visit.session, visit.settings
    expires = visit.now + LEASE_SECONDS
    if not visit.metered:
        signals.grant_lease(visit.paths, session.id, expires)
        return True
    working = [agent for agent in visit.agents.values() if agent.active]
    upcoming = [_next_spend(visit, agent, expires) for agent in working or [visit.main]]
    upcoming += [seat.spend for key, seat in budget.seats.items() if key not in visit.agents]
    line = min(settings.thresholds_five_hour_pause, settings.thresholds_seven_day_pause)
    # Its file may also date from before a change of account, or from before it was known to be metered.
    if _needs_python(visit) or not has_room(budget, upcoming, line, visit.now):
        _revoke(visit, session.id, working)
    else:
        budget.leases[session.id] = Lease(expires, line, session.pid)
        signals.grant_lease(visit.paths, session.id, expires)
    for holder, lease in list(budget.leases.items()):
        if not has_room(budget, upcoming, lease.line, visit.now):
            _revoke(visit, holder, working)
    return session.id in budget.leases


def _needs_python(visit: Visit) -> bool:
    session = visit.session
    return not session.pushes or session.reviving() or visit.settings.pace_enabled or parking.is_asked(visit) or bool(
        session.stop_reason or session.successor or session.stopped_agents or notices.due_warning(visit)
    )  # fmt: skip


def _next_spend(visit: Visit, agent: Agent, at: float) -> Spend:
    return Spend(agent.model or visit.main.model, sensing.next_units(visit, agent, at))


def _revoke(visit: Visit, session: str, working: list[Agent]) -> None:
    signals.revoke_lease(visit.paths, session)
    lease = visit.budget.leases.pop(session, None)
    if lease is None:
        return
    for agent in working:
        asking = agent is visit.agent and visit.event.kind != "usage"
        if agent.session == session and agent.awaiting and agent.key not in visit.budget.seats and not asking:
            seat = Seat(_next_spend(visit, agent, visit.now), visit.now, visit.now + SEAT_TIMEOUT, lease.pid)
            visit.budget.seats[agent.unseated_key] = seat
