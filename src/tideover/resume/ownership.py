"""One owner for each job."""

from tideover.errors import UserError
from tideover.guard import signals
from tideover.paths import Paths
from tideover.store.database import transaction


def take_over(paths: Paths, session_id: str, successor: str) -> None:
    """From now on the session's agents stop at their next request, until a person prompts it again."""
    with transaction(paths) as store:
        session = store.session(session_id)
        assert session
        if session.successor:
            raise UserError(f"The job of session {session_id[:8]} has been taken over already. See `tideover status`.")
        session.successor, session.unfinished = successor, False
        store.save_session(session)
    signals.revoke_lease(paths, session_id)


def give_back(paths: Paths, session_id: str) -> None:
    with transaction(paths) as store:
        if session := store.session(session_id):
            session.successor, session.unfinished = "", True
            store.save_session(session)
