"""A handoff as the context window fills."""

from tideover.guard import stop
from tideover.guard.visit import Visit

REARM_BELOW = 10


def watch(visit: Visit) -> None:
    session, threshold = visit.session, visit.settings.thresholds_context_handoff
    if not session.context_window:
        return
    filled = 100 * visit.main.conversation.context / session.context_window
    if filled >= threshold and not session.context_stage:
        session.context_stage = "saved"
        visit.save_handoff(f"saved this because the context window was {filled:.0f}% full.")
    elif filled < threshold - REARM_BELOW:
        session.context_stage = ""


def wrap_up(visit: Visit) -> str:
    """At the end of a turn, the request for notes if it is due. A headless run's final answer is left alone."""
    if visit.session.context_stage != "saved" or not (visit.event.attended and visit.settings.handoff_wrap_up):
        return ""
    visit.session.context_stage = "asked"
    return stop.wrap_up_request(visit, "The context window is nearly full, and a new session may take over.")
