"""What the commands about sessions share."""

import os
from pathlib import Path

from tideover import hosts
from tideover.errors import UserError
from tideover.quota.budget import Budget
from tideover.store.database import Store
from tideover.store.records import Session


def find(store: Store, prefix: str | None) -> Session:
    """The session with this id or unique prefix; without one, this project's newest, else the newest."""
    if prefix:
        matches = list(store.sessions_starting(prefix.strip().lower())) or list(store.sessions_starting(prefix))
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise UserError(f"{len(matches)} sessions start with {prefix!r}. Give more of the id.")
        raise UserError(f"No session starts with {prefix!r}. `tideover status` lists them.")
    here = Path.cwd()
    searches = [*(store.sessions_in(str(folder)) for folder in (here, *here.parents)), store.sessions()]
    # A session that was opened and never prompted has no job.
    newest = next((session for search in searches for session in search if session.prompted), None)
    if newest is None:
        raise UserError("No session has been recorded yet. Run `tideover init`, then start an agent.")
    return newest


def state(session: Session, budget: Budget) -> str:
    if session.state == "stopped":
        return "stopped"
    if not session.running():
        return "dead"
    if budget.paused(session.id):
        return "held"
    return "idle" if session.state == "working" and _was_interrupted(session, budget) else session.state


def _was_interrupted(session: Session, budget: Budget) -> bool:
    """Not every client fires a hook on Esc. Background subagents work on after it."""
    recent = (key.partition("/") for key in (*budget.seats, *budget.answers))
    if not session.transcript or any(owner == session.id and agent for owner, _, agent in recent):
        return False
    return hosts.wire_of(session.host).progress(session.transcript, -1).turn == "interrupted"


def refuse_in_agent_shell(command: str) -> None:
    """The guard is the user's to lift, and an agent that meets it will think of doing so."""
    for host, title in hosts.TITLES.items():
        for variable in hosts.client_of(host).SHELL_VARIABLES:
            if os.environ.get(variable):
                raise UserError(
                    f"`tideover {command}` does not run in a shell of {title} (${variable} is set)."
                    " Run it in a terminal of your own."
                )
