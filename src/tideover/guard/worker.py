"""Work that a hook leaves to a process of its own, so that no request waits for it."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tideover import config, faults, hosts, processes, programs
from tideover.guard import announcing, handoffs, standing, wall
from tideover.guard.visit import Call
from tideover.handoff import location
from tideover.hosts.wire import Event
from tideover.paths import Paths
from tideover.quota.readings import DAY
from tideover.store import history
from tideover.store.database import transaction
from tideover.store.records import Session

WAKE_TIMEOUT = 60


def handoff(paths: Paths, session: Session, why: str) -> None:
    handoffs.save(paths, session.id, config.load(paths.config, session.project, os.environ).settings, why)


def probe(paths: Paths, session: Session) -> None:
    account = hosts.wire_of(session.host).account(os.environ)
    standing.record(paths, account, standing.ask(session.host, os.environ))


def relay(paths: Paths, session: Session) -> None:
    processes.detach([processes.PYTHON, "-I", "-m", "tideover.resume.auto_relay", *paths, session.id])


def wake(paths: Paths, session: Session, waker: str) -> None:
    settings = config.load(paths.config, session.project, os.environ).settings
    call = Call(paths, session.host, Event("usage", session.id, session.project), os.environ, settings)
    if prompt := wall.await_reset(call, int(waker)):
        client = hosts.client_of(session.host)
        argv = programs.command(programs.require(client.PROGRAM), client.wake_arguments(session.id, prompt))
        subprocess.run(argv, cwd=session.project, check=True, timeout=WAKE_TIMEOUT, creationflags=processes.WINDOWLESS)


def tidy(paths: Paths, session: Session) -> None:
    now = time.time()
    with transaction(paths) as store:
        dropped = history.prune(store, now)
    for host, session_id in dropped:
        Path(location.path(paths.handoffs, host, session_id)).unlink(missing_ok=True)
        Path(paths.revived_output(session_id)).unlink(missing_ok=True)
    for leftover in Path(paths.run).iterdir():
        if leftover.suffix in (".lease", ".banner", ".aside", ".park") and leftover.stat().st_mtime < now - DAY:
            leftover.unlink(missing_ok=True)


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
    "relay": relay,
    "tidy": tidy,
    "wake": wake,
    "notify": announcing.notify,
}

if __name__ == "__main__":
    main()
