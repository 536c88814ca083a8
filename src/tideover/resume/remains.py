"""What a client leaves behind: whether its job is still owed, and how the last revive of it went."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from tideover import config, hosts, wording
from tideover.guard import sensing, signals, wall
from tideover.guard.visit import Call, Visit, visiting
from tideover.hosts.wire import Event, Turn, Wall
from tideover.paths import Paths
from tideover.quota.readings import HOUR
from tideover.resume import journal, launch, rails
from tideover.store import history
from tideover.store.records import Agent, Attempt, Session

FIRST_RETRY = 10
LONGEST_RETRY = HOUR / 2


@contextmanager
def examining(paths: Paths, session: Session, *, rehearsal: bool = False) -> Iterator[Visit]:
    """The session as its own hooks would see it now."""
    env = launch.environment(session)
    settings = config.load(paths.config, session.project, env).settings
    event = Event("usage", session.id, session.project)
    with visiting(Call(paths, session.host, event, env, settings, rehearsal=rehearsal)) as visit:
        sensing.catch_up(visit)
        yield visit


def follow_attempt(visit: Visit) -> None:
    """A revive counts once the model has answered. One that ends before that has spent nothing."""
    session = visit.session
    if not session.attempt:
        return
    attempt = Attempt._make(session.attempt)
    if not attempt.answered and visit.main.answers > attempt.answers:
        attempt = attempt._replace(answered=True)
        session.attempt, session.revive_failures = attempt, 0
        journal.note(visit, "is at work again")
    if session.running():
        return
    session.attempt = ()
    if attempt.answered:
        journal.note(visit, "ended its revived run")
        session.revive_at = 0
        return
    session.chain, session.unfinished = attempt.chain, not session.successor
    session.revive_failures += 1
    session.revive_at = visit.now + min(LONGEST_RETRY, FIRST_RETRY * 2 ** (session.revive_failures - 1))
    history.forget(visit.store, attempt_key(session, attempt))
    retry = f"; the next try is at {wording.when(session.revive_at, visit.now)}" if session.revival == "armed" else ""
    journal.note(visit, f"got no answer (see {visit.paths.revived_output(session.id)}){retry}")


def attempt_key(session: Session, attempt: Attempt) -> str:
    return f"revive {session.id} {attempt.at}"


def take_stock(visit: Visit) -> None:
    """Put the record of a session with no client in order, and disarm it if no work was cut short."""
    session = visit.session
    agents = {agent.id: agent for agent in visit.subagents()}
    agents |= {name: visit.store.agent(session.id, name) for name in session.stopped_agents if name not in agents}
    cut_off = [name for name, agent in agents.items() if _turn(visit, agent) not in ("finished", "interrupted")]
    for agent in [visit.main, *visit.subagents()]:
        agent.active = False
        visit.budget.seats.pop(agent.key, None)
        visit.store.save_agent(agent)
    signals.revoke_lease(visit.paths, session.id)
    if session.revival and is_emptied(session):
        _give_up(visit)
    if session.state == "stopped" or not session.revival:
        return
    session.stopped_agents = cut_off
    turn = _turn(visit, visit.main)
    death = history.Happening(visit.now, "death", session.account, session.id, "", "lost its client")
    if isinstance(turn, Wall) and not session.revive_failures:
        wall.hit(visit, turn)
    elif ending := _ending(session, turn):
        session.revival = ""
        journal.note(visit, f"stays closed: {ending}")
    elif session.revival == "armed" and _may_have_been_interrupted(session, turn):
        rails.offer(visit, "may have been interrupted on purpose")
    elif not session.revive_failures and history.record(visit.store, f"death {session.id} {session.seen_at}", death):
        journal.note(visit, "lost its client in the middle of a job")
        visit.save_handoff("saved this because the client died in the middle of the job.")


def is_emptied(session: Session) -> bool:
    return bool(session.transcript) and hosts.wire_of(session.host).progress(session.transcript, -1).emptied


def _give_up(visit: Visit) -> None:
    session = visit.session
    session.revival, session.unfinished = "", True
    text = (
        f"cannot be revived, as {hosts.TITLES[session.host]} keeps no session whose first request failed."
        f" `tideover resume {wording.short_id(session.id)}` starts it again."
    )
    journal.note(visit, text)
    visit.report("waiting", f"{session.id} {visit.now}", f"the job {text}")


def _ending(session: Session, turn: Turn | None) -> str:
    if session.waiting_prompts or session.revive_failures:
        return ""
    if turn == "interrupted":
        return "it was interrupted"
    if turn == "failed" and not session.resumed_after:
        return "its turn had ended in an error"
    if turn == "finished" and not session.stopped_agents:
        return "it had finished"
    return "" if os.path.exists(session.transcript) else "its client kept no transcript"


def _may_have_been_interrupted(session: Session, turn: Turn | None) -> bool:
    # A headless client that leaves in good order while only subagents work records no Ctrl-C either.
    return session.silent_exit or (turn == "finished" and not session.attended and not session.birth)


def _turn(visit: Visit, agent: Agent) -> Turn | None:
    return visit.wire.progress(agent.transcript, -1).turn if agent.transcript else None
