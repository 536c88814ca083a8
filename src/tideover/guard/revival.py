"""What the hooks record so that a job can be picked up from outside its session, and only when it should be."""

from tideover import processes, wording
from tideover.guard import prompts, stop
from tideover.guard.prompts import STARTED_BY_US
from tideover.guard.visit import Visit
from tideover.hosts.wire import Reply
from tideover.store.records import Attempt


def arm(visit: Visit) -> None:
    """Work is under way. One that pays by the token is left alone, since reviving it would run up a bill."""
    session = visit.session
    session.silent_exit = visit.event.silent_exit
    if visit.event.options and not session.reviving():  # in case the session is older than the guard
        session.options = visit.event.options
    if visit.event.kind != "compact" and not (session.state == "stopped" and session.stop_reason):
        wanted = visit.settings.resume_enabled and visit.metered and not (session.released or session.uninstalled)
        session.revival, session.revive_at = "armed" if wanted else "", 0


def reopened(visit: Visit) -> None:
    """A new client has the session, so the old one's agents are gone. If a person started it, the job is theirs."""
    session = visit.session
    session.uninstalled = False
    if session.reviving():
        return
    session.revival, session.attempt, session.revive_failures = "", (), 0
    session.options = visit.event.options
    for agent in visit.subagents():
        agent.active = False
        visit.store.save_agent(agent)
    if session.state == "working":
        session.state = "idle"


def rival(visit: Visit) -> Reply | None:
    """Turn away a prompt in a second client while a revived one is at work, since nothing else stops both running."""
    if visit.event.kind != "prompt" or STARTED_BY_US in visit.call.env or not visit.session.reviving():
        return None
    short_id = wording.short_id(visit.session.id)
    return Reply(stop=f"tideover revived this session, and it is at work. `tideover cancel {short_id}` ends that run.")


def escalation(visit: Visit) -> Reply:
    """A run that we started keeps the permissions that it began with."""
    if STARTED_BY_US not in visit.call.env:
        return Reply()
    return Reply(context="[tideover] Nobody is here to approve a change of permissions. Work with those that you have.")


def out_of_turns(visit: Visit) -> str:
    """Why a revived agent stops here, if it does."""
    session = visit.session
    attempt = Attempt._make(session.attempt) if session.attempt else None
    if not (attempt and STARTED_BY_US in visit.call.env and visit.event.kind == "step" and not visit.event.agent):
        return ""
    if not 0 < attempt.max_turns <= visit.main.answers - attempt.answers:
        return ""
    return f"stopped the revived session after {wording.count(attempt.max_turns, 'turn')} (watchdog.max_turns)."


def going_on(visit: Visit) -> None:
    """Count a stopped session's waking, whether by us or by its client."""
    session = visit.session
    if prompts.typed(visit):
        session.resumed_after = ""
    if session.state != "stopped" or visit.event.agent or prompts.from_owner(visit):
        return
    if session.chained_at != session.resets_at:
        session.chain, session.chained_at = session.chain + 1, session.resets_at
    session.resumed_after = f"the {stop.limit(visit)}"
    text = f"continued after {session.resumed_after}."
    visit.report("resume", f"{session.id} {session.resets_at:.0f}", text, session.stop_window)


def abandoned(visit: Visit) -> None:
    """A waiting prompt has lost its hook, to a person or to a hang-up. Its transcript will not say which."""
    session, event = visit.session, visit.event
    if event.kind != "prompt" or (event.pid and not processes.birth(event.pid)):
        return
    if prompts.from_owner(visit) or not event.attended:  # a person cannot cancel the client's own prompts
        prompts.stop_waiting(visit)
        if not visit.subagents():
            session.revival = ""


def finished(visit: Visit) -> None:
    session = visit.session
    if session.resumed_after:
        text = f"finished the job that was resumed after {session.resumed_after}."
        visit.report("finished", f"{session.id} {visit.now}", text)
    session.revival = session.resumed_after = ""
