"""The watchdog: it notices that a job has no client, and has it revived when the rails allow.

All that it knows is in the store, so it can be killed at any moment. While idle it only looks at a few files' times.
"""

import os
import time
from collections.abc import Iterator

from tideover import config, faults, wording
from tideover.errors import UserError
from tideover.guard import signals
from tideover.paths import Paths
from tideover.resume import journal, rails, remains, revive
from tideover.setup import quoting
from tideover.store.database import transaction
from tideover.store.records import Attempt, Session

TICK = 2
LOOK_AGAIN = 60
CLAIM_SECONDS = 10  # time for a process that we have started to claim its job


class Watchdog:
    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self.watched: list[Session] = []
        self.stamp = -1
        self.wakes = 0
        self.looked_at = 0.0
        self.due: dict[str, float] = {}  # when each session without a client is to be looked at again
        self.waiting_for: dict[str, str] = {}

    def run(self) -> None:
        """Returns when the mode is set to off, or at once if another watchdog is running."""
        with transaction(self.paths):  # as a lock
            if journal.living_watchdog(self.paths):
                return None
            journal.sign_in(self.paths)
        journal.log(self.paths, None, f"started, as pid {os.getpid()}")
        settings_stamp, installed = -1, _stamp(__file__)
        while True:
            if _stamp(__file__) != installed:  # old code would refuse a migrated store, and look alive all the same
                journal.log(self.paths, None, "stopped, so that its service starts the version now installed")
                raise SystemExit(1)
            if (stamp := _stamp(self.paths.config)) != settings_stamp:
                settings_stamp, self.due = stamp, {}
                if mode(self.paths) == "off":
                    return journal.log(self.paths, None, "stopped, because watchdog.mode is off")
            try:
                self.look()
            except Exception:
                faults.log(self.paths, "watchdog")
                time.sleep(CLAIM_SECONDS)
            now = time.time()
            time.sleep(min([TICK, *(due - now for due in self.due.values() if due > now)]))

    def look(self) -> None:
        now, wakes = time.time(), signals.wake_count(self.paths)
        if wakes != self.wakes or now < self.looked_at:
            self.due = {}
        self.wakes, self.looked_at = wakes, now
        if (stamp := _stamp(self.paths.store)) != self.stamp:
            self.watched = watched(self.paths)
            self.due = {session.id: self.due.get(session.id, 0) for session in self.watched}
            self.stamp = stamp if abs(now - stamp / 1e9) > TICK else -1  # a second write could share its time
        if not self.watched or os.path.exists(self.paths.off_switch):
            return
        for session in self.watched:
            if session.running() and (not session.attempt or Attempt._make(session.attempt).answered):
                self.due.pop(session.id, None)
            elif now >= self.due.get(session.id, 0) or (session.attempt and not session.running()):
                self.due[session.id] = now + LOOK_AGAIN  # so that one that raises cannot starve the rest
                self.due[session.id] = min(self._attend(session), now + LOOK_AGAIN)

    def _attend(self, known: Session) -> float:
        """Returns when to look at this session again."""
        with remains.examining(self.paths, known) as visit:
            session = visit.session
            remains.follow_attempt(visit)
            if session.running() or session.awaits_successor():  # a relay that fails gives the job back
                return visit.now + TICK
            remains.take_stock(visit)
            if session.successor:
                session.revival = ""
            if session.revival != "armed":
                return 0
            wait = rails.obstacle(visit)
        if wait is None:
            revive.start_in_background(self.paths, session.id)
            return visit.now + CLAIM_SECONDS
        if wait.why and self.waiting_for.get(session.id) != wait.why:
            until = f", until {wording.when(wait.until, visit.now)}" if wait.until > visit.now + TICK else ""
            journal.log(self.paths, session, f"waits for {wait.why}{until}")
        self.waiting_for[session.id] = wait.why
        return wait.until


def mode(paths: Paths) -> str:
    return config.load(paths.config, os.path.abspath(os.sep), os.environ).settings.watchdog_mode


def watched(paths: Paths) -> list[Session]:
    """The jobs that it may have to revive, oldest first."""
    if not os.path.exists(paths.store):
        return []
    with transaction(paths) as store:
        return list(store.watched_sessions())[::-1]


def rehearse(paths: Paths) -> Iterator[str]:
    """What would happen to each job that has no client. Nothing is changed."""
    for known in watched(paths):
        if known.running() or known.successor:
            continue
        with remains.examining(paths, known, rehearsal=True) as visit:
            session = visit.session
            remains.follow_attempt(visit)
            remains.take_stock(visit)
            if session.revival != "armed":
                continue
            wait = rails.obstacle(visit)
            try:
                start = revive.plan(visit, session.chain + 1)
                action = f"in {start.cwd}: {quoting.sh(start.argv)}"
            except UserError as error:
                action = f"nothing: {error}"
            when = wording.when(wait.until, visit.now) if wait else "once"
            moment = f"At {when}, it" if session.revival == "armed" else "It needs `tideover revive`, which"
            yield f"{wording.short_id(session.id)} {rails.cause(visit)}. {moment} would run {action}"


def _stamp(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
