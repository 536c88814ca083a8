"""Saving a session's handoff, and bringing one into a new session."""

from pathlib import Path

from tideover import faults, hosts, wording
from tideover.config.settings import Settings
from tideover.guard import sensing
from tideover.guard.situation import situation
from tideover.guard.visit import Call, Visit, visiting
from tideover.handoff import layout, location, repository, storage
from tideover.handoff.events import Prompt
from tideover.hosts.wire import Reply
from tideover.paths import Paths
from tideover.store.database import transaction
from tideover.store.records import Session

FIRST_HALF = 8000  # characters; with our preamble, and for the rest of the largest handoff, it stays under 10,000


def save(paths: Paths, session_id: str, settings: Settings, why: str = "") -> str:
    """Write or refresh a session's handoff. `why` continues the sentence "tideover ..."; empty keeps the last one."""
    with transaction(paths) as store:
        session = store.session(session_id)
        assert session
        session.handoff_reason = session.stop_reason or why or session.handoff_reason
        store.save_session(session)
        has_begun = store.agent(session_id, "").answers or Path(session.transcript).is_file()
    reason = f"tideover {session.handoff_reason or 'saved this on request.'}"
    events = hosts.reader_of(session.host).read(session.transcript)
    known = situation(session.host, session, reason, settings)
    if session.waiting_prompts and not has_begun:  # its first prompt is the whole job
        events, known = map(Prompt, session.waiting_prompts), known._replace(waiting_prompts=())
    path = storage.save(paths.handoffs, session.host, known, events, settings.handoff_copy_to)
    snapshot = repository.snapshot(session.project)
    with transaction(paths) as store:
        if session := store.session(session_id):
            session.snapshot = snapshot
            store.save_session(session)
    return path


def save_or_log(call: Call, why: str = "") -> None:
    """A handoff that cannot be written must not undo the guard's answer."""
    try:
        with visiting(call) as visit:
            visit.session.unfinished = not visit.session.successor
        save(call.paths, call.event.session, call.settings, why)
    except Exception:
        faults.log(call.paths, "saving a handoff")


def briefing(paths: Paths, session: Session, first_half: bool = False) -> str:
    """A session's handoff, as its successor is given it."""
    document = _halves(paths, session)[0] if first_half else _document(paths, session)
    changes = repository.changes_since(session.project, session.snapshot)
    return (
        "[tideover handoff] The user asks you to continue the job of an earlier session, described below."
        f" Since this was written: {changes}\n\n{document}"
    )


def pick_up(call: Call, reply: Reply) -> Reply:
    """Answer "continue" in a new session with the project's newest handoff that nobody has resumed."""
    with visiting(call) as visit:
        earlier = _predecessor(visit)
        if earlier is None:
            return reply
        earlier.successor, earlier.unfinished = visit.session.id, False
        visit.store.save_session(earlier)
    notice = f"tideover: continuing from the handoff of session {wording.short_id(earlier.id)}. {reply.notice}".strip()
    return reply._replace(notice=notice, context=briefing(call.paths, earlier, first_half=call.event.has_overflow))


def overflow(call: Call) -> Reply:
    """The rest of what `pick_up` brings in. The two run side by side, so either may come first."""
    with visiting(call) as visit:
        sensing.catch_up(visit)
        earlier = _predecessor(visit)
    rest = _halves(call.paths, earlier)[1] if earlier else ""
    return Reply(context=rest and f"[tideover handoff] This is its second part.\n\n{rest}")


def _predecessor(visit: Visit) -> Session | None:
    if visit.main.conversation.context:
        return None
    others = [s for s in visit.store.sessions_in(visit.session.project) if s.id != visit.session.id]
    claimed = (s for s in others if s.successor == visit.session.id)
    return next(claimed, None) or next((s for s in others if _awaits_successor(visit.paths, s)), None)


def _document(paths: Paths, session: Session) -> str:
    return Path(location.path(paths.handoffs, session.host, session.id)).read_text(encoding="utf-8")


def _halves(paths: Paths, session: Session) -> tuple[str, str]:
    return layout.split(_document(paths, session), FIRST_HALF)


def _awaits_successor(paths: Paths, session: Session) -> bool:
    at_work = session.state == "working" and session.running()
    saved = Path(location.path(paths.handoffs, session.host, session.id)).exists()
    return session.unfinished and not session.successor and not at_work and saved
