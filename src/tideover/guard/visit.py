"""One hook call, and one look that it takes at the shared state."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tideover import config, hosts, processes, wording
from tideover.config.settings import Settings
from tideover.hosts.wire import Env, Event
from tideover.paths import Paths
from tideover.quota.readings import SAME_RESET, Reading
from tideover.store import history
from tideover.store.database import Store, transaction
from tideover.store.records import Agent, Session

ACTIVE_FOR = 3600  # an agent that shows no sign of life for this long is no longer counted
LAST_WORDS = 30  # a transcript can still grow for a moment after its agent has ended


class Call(NamedTuple):
    paths: Paths
    host: str
    event: Event
    env: Env
    settings: Settings
    problems: tuple[str, ...] = ()
    rehearsal: bool = False  # nothing is saved or started


def configured_call(paths: Paths, host: str, event: Event, env: Env) -> Call:
    loaded = config.load(paths.config, event.project, env, memo=os.path.join(paths.run, "settings.json"))
    return Call(paths, host, event, env, loaded.settings, loaded.problems)


class Visit:
    """The state that a call concerns, as of `now`. Changes to it are saved together when the visit ends."""

    def __init__(self, call: Call, store: Store, now: float) -> None:
        self.call, self.store, self.now = call, store, now
        self.paths, self.event, self.settings = call.paths, call.event, call.settings
        self.wire = hosts.wire_of(call.host)
        self.account = self.wire.account(call.env)
        self.allowance = 0
        if self.account.day_end:
            self.allowance = allowance(self.settings, call.host)
            self.account = self.account._replace(metered=self.allowance > 0)
        if self.event.unmetered:
            self.account = self.account._replace(id=f"{self.account.id} unmetered", metered=False)
        self.session = store.session(self.event.session) or Session(id=self.event.session, host=call.host)
        self.budget = store.budget(self.account.id)
        self.budget.expire(processes.alive, now)
        recent = store.agents(self.account.id, now - ACTIVE_FOR)
        self.agents = {agent.key: agent for agent in recent if agent.active or now - agent.seen_at < LAST_WORDS}
        self.main = self._own("")
        self.agent = self._own(self.event.agent)
        self.jobs: list[list[str]] = []
        self.new_client = False

    @property
    def in_sandbox(self) -> bool:
        return bool(self.call.env.get("TIDEOVER_SANDBOX"))

    @property
    def metered(self) -> bool:
        return self.account.metered or bool(self.session.report)

    @property
    def may_be_billed(self) -> bool:
        return self.account.paid_extra or self.budget.paid_extra

    @property
    def guarded(self) -> bool:
        pays_on = self.settings.extra_usage == "allow" and self.may_be_billed
        skipped = 0 < self.store.skipped_until(self.session.project) - self.now <= self.settings.skip_minutes * 60
        return self.metered and not (self.session.released or self.session.uninstalled or skipped or pays_on)

    @property
    def resuming_forbidden(self) -> str:
        """Why the job may not go on by itself, whether after a hold, by a revive or by a relay. Empty if it may."""
        if not self.settings.resume_enabled:
            in_ci = ", as it is by default where CI is set" if self.call.env.get("CI") else ""
            return f"resume.enabled is false{in_ci}"
        if 0 < self.settings.resume_max_chain <= self.session.chain:
            return f"the session has already resumed {wording.count(self.session.chain, 'time')} (resume.max_chain)"
        return ""

    def subagents(self) -> list[Agent]:
        return [
            agent for agent in self.agents.values() if agent.session == self.session.id and agent.id and agent.active
        ]

    def later(self, *job: str) -> None:
        """Have the background worker do something once this visit is saved."""
        if list(job) not in self.jobs:
            self.jobs.append(list(job))

    def save_handoff(self, why: str) -> None:
        """`why` continues the sentence "tideover ..."."""
        self.session.unfinished = True
        self.later("handoff", why)

    def announce(self, kind: str, reading: Reading, text: str, scope: str = "") -> bool:
        """Record a happening once for this window and session, or for another `scope`. True if it is news."""
        subject = f"{scope or self.session.id} {reading.name}"
        for earlier in map(float, history.keys_after(self.store, f"{kind} {subject} ")):
            if abs(earlier - reading.resets_at) <= SAME_RESET and reading.at < earlier:  # reset times jitter
                return False
        return self.report(kind, f"{subject} {reading.resets_at:.0f}", text, reading.name)

    def report(self, kind: str, key: str, text: str, window: str = "") -> bool:
        """Record a happening and have the person told, unless one of this kind has had the key. True if it is news."""
        happening = history.Happening(self.now, kind, self.account.id, self.session.id, window, text)
        if not history.record(self.store, f"{kind} {key}", happening):
            return False
        unseen = not (self.session.attended or self.event.show)
        if (unseen or self.settings.notify_desktop or self.settings.notify_urls) and not self.in_sandbox:
            self.later("notify", kind, window, text, "stderr" if unseen else "")
        return True

    def _own(self, agent_id: str) -> Agent:
        agent = self.store.agent(self.session.id, agent_id)
        return self.agents.setdefault(agent.key, agent)


def allowance(settings: Settings, host: str) -> int:
    """The requests a day that the user has stated for a host that reports no usage."""
    return getattr(settings, f"hosts_{host}_daily_requests", 0)


@contextmanager
def visiting(call: Call) -> Iterator[Visit]:
    with transaction(call.paths) as store:
        visit = Visit(call, store, time.time())
        _take_note(visit)
        yield visit
        if call.rehearsal:
            return store.sql.rollback()
        store.save_budget(visit.account.id, visit.budget)
        store.save_session(visit.session)
        store.save_agent(visit.main)
        store.save_agent(visit.agent)
    for job in visit.jobs:
        start_job(call.paths, call.event.session, *job)


def start_job(paths: Paths, session: str, *job: str) -> None:
    argv = [processes.PYTHON, "-I", "-m", "tideover.guard.worker", *paths]
    processes.detach(argv, json.dumps([session, *job]).encode())


def _take_note(visit: Visit) -> None:
    """Keep what every event says about its session and agent."""
    session, agent, event, env = visit.session, visit.agent, visit.event, visit.call.env
    session.account = visit.main.account = agent.account = visit.account.id
    session.context_window = event.context_window or session.context_window
    if event.kind in ("usage", "command"):  # these can come on a timer, from outside any turn
        session.project = session.project or event.project
        session.seen_at = session.seen_at or visit.now
        return
    if event.pid != session.pid or event.kind == "start" or not session.path:
        client = event.pid, processes.birth(event.pid) if event.pid else ""
        visit.new_client = client != (session.pid, session.birth)
        session.pid, session.birth = client
        session.profile = [(name, env[name]) for name in visit.wire.PROFILE_VARIABLES if name in env]
        session.path = env.get("PATH", "")
    session.project, session.attended = event.project, event.attended
    session.transcript = event.transcript or session.transcript
    session.seen_at = agent.seen_at = visit.now
    agent.transcript = event.agent_transcript or agent.transcript
    if event.kind != "launch":  # a launch names the new agent's model
        agent.model = event.model or agent.model
    if not event.agent:
        session.permission_mode = event.permission_mode or session.permission_mode
