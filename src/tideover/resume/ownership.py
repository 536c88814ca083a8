"""One owner for each job."""

import os

from tideover import hosts, processes, wording
from tideover.errors import UserError
from tideover.guard import signals
from tideover.paths import Paths
from tideover.store.database import transaction
from tideover.store.records import Session


def require_own(session: Session) -> None:
    if not session.successor:
        return
    problem = f"The job of session {wording.short_id(session.id)} has been taken over already"
    if session.successor not in hosts.TITLES.values():
        raise UserError(f"{problem}. `tideover resume {wording.short_id(session.successor)}` continues it.")
    reopen = hosts.reopen_command(session.host, session.id)
    raise UserError(f"{problem}, by {session.successor}. To take it back, end that, run `{reopen}` and type a prompt.")


def take_over(paths: Paths, session_id: str, successor: str) -> None:
    """From now on the session's agents wait at their next request, for `let_go` or `give_back`."""
    with transaction(paths) as store:
        session = store.session(session_id)
        assert session
        require_own(session)
        session.successor, session.unfinished = successor, False
        session.relay_pid, session.relay_birth = os.getpid(), processes.birth(os.getpid())
        store.save_session(session)
    signals.revoke_lease(paths, session_id)
    signals.wake_holders(paths)


def let_go(paths: Paths, session_id: str, successor: str) -> None:
    """The session's agents stop, until a person prompts it again."""
    _settle(paths, session_id, successor)


def give_back(paths: Paths, session_id: str) -> None:
    """Does nothing after `let_go`."""
    _settle(paths, session_id, "")


def _settle(paths: Paths, session_id: str, successor: str) -> None:
    with transaction(paths) as store:
        session = store.session(session_id)
        if session and session.successor and session.relay_pid == os.getpid():
            session.successor, session.unfinished, session.relay_pid = successor, not successor, 0
            store.save_session(session)
    signals.wake_holders(paths)
