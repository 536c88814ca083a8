"""Speaking for a deaf hook: what it had to say waits for the next hook that the host listens to."""

from tideover import wording
from tideover.guard import gate, notices, relaying, signals, stop
from tideover.guard.visit import Call, Visit, visiting
from tideover.hosts.wire import Reply


def keep(call: Call, reply: Reply) -> None:
    with visiting(call) as visit:
        session = visit.session
        session.unsaid_notice = f"{session.unsaid_notice} {reply.notice}".strip()
        session.unsaid_context = f"{session.unsaid_context}\n\n{reply.context}".strip()
    signals.ask_for_aside(call.paths, call.event.pid, call.event.session)


def speak(visit: Visit) -> Reply:
    if visit.event.agent:
        return Reply()
    session = visit.session
    signals.withdraw_aside(visit.paths, visit.event.pid, session.id)
    reply = Reply(notice=f"{session.unsaid_notice} {_pause_ahead(visit)}".strip(), context=session.unsaid_context)
    session.unsaid_notice = session.unsaid_context = ""
    return reply


def last_words(visit: Visit) -> str:
    """At the end of a turn, the notice that is left. A model that ended it unasked has finished, and is not stopped."""
    session = visit.session
    if session.unsaid_context and not session.stopped_agents:
        from tideover.handoff.events import WRAP_UP_MARKER

        if WRAP_UP_MARKER in session.unsaid_context:
            session.stop_reason, session.wrapped_up_for = "", 0
    notice, session.unsaid_notice, session.unsaid_context = session.unsaid_notice, "", ""
    return notice


def _pause_ahead(visit: Visit) -> str:
    """A deaf hook can show nothing while it holds, so the pause is told of beforehand."""
    session, reading = visit.session, gate.about_to_pause(visit)
    if reading is None:
        return ""
    session.foretold = reading.resets_at
    limit = f"the {wording.limit(reading)} ({reading.used:.0f}%)"
    reset = wording.when(reading.resets_at, visit.now)
    if why := stop.reason(visit, reading):
        fate = f"stopped before {limit}. It resets at {reset}, and {why}. If the turn stays open, press Esc"
    else:
        fate = f"paused before {limit} until {reset}"
    return f"tideover: work is about to be {fate}{relaying.offer(visit)}; {notices.release_hint(visit)}."
