"""Work that a hook leaves to a process of its own, so that no request waits for it."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tideover import config, faults, hosts, processes
from tideover.guard import announcing, handoffs, sensing, signals, wall
from tideover.guard.visit import Call
from tideover.handoff import location
from tideover.hosts.client import Usage
from tideover.hosts.wire import Event
from tideover.paths import Paths
from tideover.quota.budget import Budget
from tideover.quota.readings import DAY, plausible
from tideover.store import history
from tideover.store.database import transaction
from tideover.store.records import Session

WAKE_TIMEOUT = 60


def handoff(paths: Paths, session: Session, why: str) -> None:
    handoffs.save(paths, session.id, config.load(paths.config, session.project, os.environ).settings, why)


def probe(paths: Paths, session: Session) -> None:
    account = hosts.wire_of(session.host).account(os.environ)
    try:
        usage = hosts.client_of(session.host).probe(os.environ)
    except (OSError, subprocess.SubprocessError):
        usage = None
    with transaction(paths) as store:
        budget, now = store.budget(account.id), time.time()
        budget.probe_failures = 0 if usage else budget.probe_failures + 1
        if usage:
            sensing.observe(paths, store, account.id, budget, usage.readings, account.prior, now)
            _end_withdrawn_windows(budget, usage, now)
            budget.paid_extra = usage.paid_extra
            if not usage.subscribed:
                budget.meters = {}
            signals.wake_holders(paths)
        store.save_budget(account.id, budget)


def wake(paths: Paths, session: Session, waker: str) -> None:
    settings = config.load(paths.config, session.project, os.environ).settings
    call = Call(paths, session.host, Event("usage", session.id, session.project), os.environ, settings)
    if prompt := wall.await_reset(call, int(waker)):
        client = hosts.client_of(session.host)
        argv = [shutil.which(client.PROGRAM) or client.PROGRAM, *client.wake_arguments(session.id, prompt)]
        subprocess.run(argv, cwd=session.project, check=True, timeout=WAKE_TIMEOUT, creationflags=processes.WINDOWLESS)


def tidy(paths: Paths, session: Session) -> None:
    now = time.time()
    with transaction(paths) as store:
        dropped = history.prune(store, now)
    for host, session_id in dropped:
        Path(location.path(paths.handoffs, host, session_id)).unlink(missing_ok=True)
        Path(paths.revived_output(session_id)).unlink(missing_ok=True)
    for leftover in Path(paths.run).iterdir():
        if leftover.suffix in (".lease", ".banner", ".aside") and leftover.stat().st_mtime < now - DAY:
            leftover.unlink(missing_ok=True)


def _end_withdrawn_windows(budget: Budget, usage: Usage, now: float) -> None:
    """After an early reset, a window has no reset time until it is used again."""
    asked_at = min((reading.at for reading in usage.readings if reading.fresh), default=0)
    running = {reading.name for reading in usage.readings if plausible(reading, now)}
    for meter in budget.current(now):
        if meter.reading.name not in running and meter.reading.length and meter.reading.at < asked_at:
            meter.reading = meter.reading._replace(resets_at=now)


def main() -> None:
    paths = Paths(*sys.argv[1:])
    session_id, job, *arguments = json.load(sys.stdin)
    try:
        with transaction(paths) as store:
            session = store.session(session_id)
        if session:
            JOBS[job](paths, session, *arguments)
    except Exception:
        faults.log(paths, job)


JOBS: dict[str, Callable[..., None]] = {
    "handoff": handoff,
    "probe": probe,
    "tidy": tidy,
    "wake": wake,
    "notify": announcing.notify,
}

if __name__ == "__main__":
    main()
