"""What a prompt changes before its request asks to go."""

from tideover.guard import commands, phrases
from tideover.guard.visit import Visit
from tideover.hosts.wire import Reply

STARTED_BY_US = "TIDEOVER_CHAIN"  # set for a headless relay or a revive, to its place in the chain
SCHEDULED_OPENING = 200
LONGEST_KEPT = 50_000
MOST_KEPT = 12


def from_owner(visit: Visit) -> bool:
    """Whether whoever started the session asked for this, and not a timer, a task or the client."""
    event = visit.event
    scheduled = event.kind == "prompt" and event.text[:SCHEDULED_OPENING] in visit.session.scheduled
    return event.kind in ("prompt", "compact") and not (event.automatic or event.agent or scheduled)


def typed(visit: Visit) -> bool:
    return visit.event.attended and from_owner(visit)


def submitted(visit: Visit) -> Reply:
    """Returns what the user and the model are to be told if the prompt goes."""
    session, text = visit.session, visit.event.text
    if not from_owner(visit):
        if not session.prompted:  # a relay's first prompt is ours
            session.chain = int(visit.call.env.get(STARTED_BY_US, 0))
        return Reply()
    # A resume that we started ourselves is a link in the chain, and no sign of a person.
    session.chain = 0 if typed(visit) else int(visit.call.env.get(STARTED_BY_US, 0))
    session.warned_this_turn = False
    session.stop_reason = session.successor = ""
    if typed(visit) and phrases.asks_to_skip(text):
        return Reply(notice=commands.skip(visit))
    if phrases.starts_long_job(text) and visit.metered:
        return Reply(notice=commands.reach(visit, long_job=True))
    return Reply()


def keep_waiting(visit: Visit) -> None:
    """A prompt that has not gone is in no transcript, so the handoff would miss it."""
    text, session = _kept(visit.event.text), visit.session
    if visit.event.kind == "prompt" and text not in session.waiting_prompts:
        session.waiting_prompts = [*session.waiting_prompts, text][-MOST_KEPT:]


def stop_waiting(visit: Visit) -> None:
    text, session = _kept(visit.event.text), visit.session
    session.waiting_prompts = [prompt for prompt in session.waiting_prompts if prompt != text]


def _kept(text: str) -> str:
    """A cut falls between words, since half of a secret is not recognised as one."""
    end = text.find(" ", LONGEST_KEPT, 2 * LONGEST_KEPT)
    if end < 0 and len(text) <= 2 * LONGEST_KEPT:
        return text
    return f"{text[: max(end, LONGEST_KEPT)]} [the rest of this prompt was too long to keep]"
