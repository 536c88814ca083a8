"""Handing a job to a new session, of any agent.

The first session is kept still while its successor starts, and lets go once that one's model has answered.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tideover import hosts, spinner, wording
from tideover.config.settings import Settings
from tideover.errors import UserError
from tideover.guard import handoffs, prompts
from tideover.guard.visit import ACTIVE_FOR
from tideover.handoff import events, repository
from tideover.paths import Paths
from tideover.resume import launch, ownership
from tideover.store.database import transaction
from tideover.store.records import Agent, Session

TICK = 0.25
SETTLE_MINUTES = 15  # longer than clients let a command run, unless they are told to


def hand_over(
    paths: Paths, session: Session, host: str, settings: Settings, *, headless: bool, env: Mapping[str, str]
) -> int:
    """Runs the successor to its end, with `env` added to its environment, and returns its exit status."""
    heir = heir_of(session, host)
    launch.prepare(heir, [])  # what can be known to fail must do so before anything changes
    ownership.take_over(paths, session.id, hosts.TITLES[host])
    try:
        with _unwinding_on_signals():
            _let_settle(paths, session)
            start = _plan(paths, session, heir, settings, headless)
        ours = {prompts.STARTED_BY_US: "0"} if headless else {}
        return _run(paths, session, host, start._replace(env=start.env | ours | dict(env)), headless)
    finally:
        ownership.give_back(paths, session.id)


def heir_of(session: Session, host: str) -> Session:
    """The place where the successor starts. Another agent has the profile that the environment selects."""
    if host == session.host:
        return session
    profile = [(name, os.environ[name]) for name in hosts.wire_of(host).PROFILE_VARIABLES if name in os.environ]
    return Session(id=session.id, host=host, project=session.project, path=session.path, profile=profile)


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Until a successor starts, a closed terminal or a `kill` must give the job back, as Ctrl-C does."""
    endings = [s for s in signal.Signals if s.name in ("SIGHUP", "SIGTERM") and signal.getsignal(s) == signal.SIG_DFL]
    for ending in endings:
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for ending in endings:
            signal.signal(ending, signal.SIG_DFL)


@spinner.showing("Waiting for its tools and permission prompts; Ctrl-C leaves the job there")
def _let_settle(paths: Paths, session: Session) -> None:
    """Agents that are still at work stop at their next request. Until then a tool of theirs may be editing files."""
    deadline = time.time() + SETTLE_MINUTES * 60
    while _is_at_work(paths, session.id):
        if time.time() > deadline:
            raise UserError(
                f"An agent of session {wording.short_id(session.id)} is still inside a tool after {SETTLE_MINUTES}"
                " minutes, or waits for a permission, so that session keeps the job. Answer it, interrupt it or close"
                " the session, and try again."
            )
        time.sleep(TICK)


def _is_at_work(paths: Paths, session_id: str) -> bool:
    with transaction(paths) as store:
        session = store.session(session_id)
        assert session
        recent = store.agents(session.account, time.time() - ACTIVE_FOR)
    unheld = (agent for agent in recent if agent.session == session_id and agent.active and not agent.stilled)
    return session.running() and any(_may_be_in_a_tool(agent, session.host) for agent in unheld)


def _may_be_in_a_tool(agent: Agent, host: str) -> bool:
    """Only the transcript shows that an agent was interrupted, or does nothing but wait for its subagents."""
    last = hosts.wire_of(host).progress(agent.transcript, -1)
    # Where subagents write to the same file, their parent's last call may be too far back to be read now.
    if agent.delegating if last.delegating is None else last.delegating:
        return False
    if last.turn is None:  # its client keeps no transcript, so only a long silence can tell
        return time.time() - agent.seen_at < SETTLE_MINUTES * 60
    return last.turn == "open"


@spinner.showing("Bringing the handoff up to date")
def _plan(paths: Paths, session: Session, heir: Session, settings: Settings, headless: bool) -> launch.Launch:
    """No option is passed, so the successor has the permissions that its own settings give, and no more."""
    saved = handoffs.save(paths, session.id, settings)
    with transaction(paths) as store:
        prompt = handoffs.briefing(paths, store.session(session.id) or session)
    client = hosts.client_of(heir.host)
    try:
        start = launch.prepare(heir, client.fresh_arguments(prompt, headless))
    except UserError:  # on Windows, not every command line can carry it
        prompt = f"{events.HANDOFF_MARKER} The user asks you to read {saved} and continue the job described there."
        start = launch.prepare(heir, client.fresh_arguments(prompt, headless))
    marks = {name for host in hosts.TITLES for name in hosts.client_of(host).SHELL_VARIABLES}
    return start._replace(env={name: value for name, value in start.env.items() if name not in marks})


def _run(paths: Paths, session: Session, host: str, start: launch.Launch, headless: bool) -> int:
    with transaction(paths) as store:
        earlier = {other.id for other in store.sessions()}
    before = repository.snapshot(session.project)
    launch.leave_ctrl_c_to_client()
    try:
        client = subprocess.Popen(start.argv, cwd=start.cwd, env=start.env)
    except OSError as error:
        raise UserError(f"Cannot start {start.argv[0]}: {error.strerror}. The job stays where it was.") from error
    while True:
        status = client.poll()
        successor, answered = _successor(paths, session, host, earlier)
        if answered or status is not None:
            break
        time.sleep(TICK)
    if successor:  # a client's daemon can keep it going
        begun = answered or (successor.running() and successor.state == "working")
    else:  # it has no hooks, so only its deeds can tell
        begun = repository.snapshot(session.project) != before
    if not begun and not (headless and status == 0):
        name, short_id = hosts.TITLES[host], wording.short_id(session.id)
        raise UserError(f"{name} ended (status {status}) before it began the job, so session {short_id} keeps it.")
    ownership.let_go(paths, session.id, successor.id if successor else hosts.TITLES[host])
    return client.wait()


def _successor(paths: Paths, session: Session, host: str, earlier: set[str]) -> tuple[Session | None, bool]:
    """The new session, if its hooks have shown it, and whether its model has answered."""
    folder = os.path.realpath(session.project)
    with transaction(paths) as store:
        for other in store.sessions(time.time() - 3600):
            if other.id not in earlier and other.host == host and os.path.realpath(other.project) == folder:
                main = store.agent(other.id, "")
                break
        else:
            return None, False
    unread = hosts.wire_of(host).progress(main.transcript, -1).responses if main.transcript else ()
    return other, bool(main.answers or unread)
