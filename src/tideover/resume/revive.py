"""One revive: `python -m tideover.resume.revive STATE_DIR CONFIG_FILE SESSION` claims the job and becomes its client.

The claim names the process that makes it. So whoever is killed, and whenever, a claim whose process lives is a
run, and any other is void: nothing is started twice, and nothing is lost.
"""

import os
import subprocess
import sys
from typing import NoReturn

from tideover import hosts, processes
from tideover.errors import UserError
from tideover.guard import prompts, stop
from tideover.guard.visit import Visit
from tideover.hosts.client import Revival
from tideover.hosts.invocation import UNREPEATABLE
from tideover.paths import Paths
from tideover.resume import background, journal, launch, rails, remains
from tideover.store import history
from tideover.store.records import Attempt, Session


def plan(visit: Visit, chain: int) -> launch.Launch:
    session, settings = visit.session, visit.settings
    if not visit.account.metered or visit.account.bills_headless:
        raise UserError("this environment would pay with an API key or a provider, and not with the subscription")
    if remains.is_emptied(session):
        raise UserError(f"{hosts.TITLES[session.host]} keeps no session whose first request failed")
    arguments = hosts.client_of(session.host).revive_arguments(
        Revival(
            session.id,
            session.transcript,
            settings.resume_continue_prompt,
            session.permission_mode,
            tuple(session.options),
            settings.resume_skip_permissions,
            settings.watchdog_max_turns,
        )
    )
    if not arguments or UNREPEATABLE in session.options:
        raise UserError(f"{hosts.TITLES[session.host]} cannot be started again within the limits that it had")
    start = launch.prepare(session, arguments)
    return start._replace(env=start.env | {prompts.STARTED_BY_US: str(chain), "PATH": session.path or os.defpath})


def claim(visit: Visit, chain: int) -> launch.Launch:
    session, start = visit.session, plan(visit, chain)
    pid, turns = os.getpid(), visit.settings.watchdog_max_turns
    attempt = Attempt(pid, processes.birth(pid), visit.now, visit.main.answers, session.chain, turns)
    session.attempt, session.chain = attempt, chain
    if not session.revive_failures:
        session.resumed_after = f"the {stop.limit(visit)}" if session.state == "stopped" else "the loss of its client"
    happening = history.Happening(visit.now, "revive", session.account, session.id, "", rails.cause(visit))
    history.record(visit.store, remains.attempt_key(session, attempt), happening)
    journal.note(visit, f"is being revived, as pid {pid}")
    return start


def become(start: launch.Launch) -> NoReturn:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # a headless client would wait for a prompt there
    try:
        if sys.platform == "win32":  # its exec starts a process with another pid
            flags = 0 if os.isatty(2) else processes.WINDOWLESS
            sys.exit(subprocess.call(start.argv, stdout=1, stderr=2, cwd=start.cwd, env=start.env, creationflags=flags))
        os.chdir(start.cwd)
        os.execve(start.argv[0], start.argv, start.env)
    except OSError as error:
        raise UserError(f"Cannot start {start.argv[0]}: {error.strerror}.") from error


def start_in_background(paths: Paths, session_id: str) -> None:
    processes.detach([processes.PYTHON, "-I", "-m", __name__, *paths, session_id])


def _claim_if_due(visit: Visit) -> launch.Launch | None:
    """Anything may have changed since the watchdog looked."""
    session = visit.session
    if session.revival != "armed" or session.running() or session.attempt or session.successor:
        return None
    if os.path.exists(visit.paths.off_switch) or visit.settings.watchdog_mode == "off" or rails.obstacle(visit):
        return None
    try:
        return claim(visit, session.chain + 1)
    except UserError as error:
        rails.offer(visit, f"cannot be revived: {str(error).rstrip('.')}")
        return None


def start_if_due(paths: Paths, session: Session) -> None:
    with remains.examining(paths, session) as visit:
        start = _claim_if_due(visit)
    if start:
        journal.capture_output(paths, session.id)
        become(start)


if __name__ == "__main__":
    background.run(start_if_due, "reviving a session")
