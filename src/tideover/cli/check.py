import hashlib
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click

from tideover import config, faults, hosts, wording
from tideover.cli._sessions import find
from tideover.cli._setup import present_hosts
from tideover.errors import UserError
from tideover.guard import outlook, standing, stop
from tideover.paths import Paths, locate
from tideover.quota.readings import HOUR, Reading
from tideover.store.database import peek

NO_SIGNAL = "no usage signal on this host"


@click.command()
def command() -> None:
    """Say whether there is quota to go on, for agents and scripts with no hooks.

    It prints the usage and `ok`, or HANDOFF NOW with what to do, or that there is no usage signal.
    The exit status is always 0.
    """
    paths = locate()
    try:
        answer = _answer(paths)
    except Exception:  # an agent would take a failure for something that it has to mend
        faults.log(paths, "tideover check")
        answer = NO_SIGNAL
    click.echo(answer)


def _answer(paths: Paths) -> str:
    host, marks = _caller(paths)
    account, now = standing.look(paths, host, os.environ) if host else None, time.time()
    if not account or not account.readings(now):
        return NO_SIGNAL
    usage, settings = account.describe(now), config.load(paths.config, os.getcwd(), os.environ).settings
    if _has_hooks(paths, account.account.id, marks):  # they ask for a wrap-up themselves, if a stop is coming
        return f"{usage}; hooks guard this session, so it need not check: ok"
    full = [r for r in account.readings(now) if not r.model and r.used >= outlook.pause_line(settings, r)]
    pays_on = settings.extra_usage == "allow" and (account.account.paid_extra or account.budget.paid_extra)
    if not full or pays_on or os.path.exists(paths.off_switch):
        return f"{usage}: ok"
    binding = max(full, key=lambda reading: reading.resets_at)
    if not _is_first_time(paths, marks or [os.getcwd()], binding):
        return f"{usage}: at the pause line, and the wrap-up has been asked for already"
    cause = f"The {wording.limit(binding)} is nearly used up."
    return f"{usage}: HANDOFF NOW\n{stop.wrap_up_order(os.getcwd(), settings, cause)}"


def _caller(paths: Paths) -> tuple[str, list[str]]:
    """The host whose shell this is, with what marks it. For a script, the host that last worked here."""
    for host in hosts.TITLES:
        if marks := [os.environ[name] for name in hosts.client_of(host).SHELL_VARIABLES if os.environ.get(name)]:
            return host, marks
    with suppress(UserError), peek(paths) as store:
        return find(store, None).host, []
    return next(iter(present_hosts()), ""), []


def _has_hooks(paths: Paths, account: str, marks: list[str]) -> bool:
    with peek(paths) as store:
        agents = store.agents(account, time.time() - 24 * HOUR)
    return any(agent.active and (agent.id or agent.session) in marks for agent in agents)


def _is_first_time(paths: Paths, marks: list[str], reading: Reading) -> bool:
    """A sandbox may leave only the temporary folder to remember in, or nothing."""
    subject = f"{paths.state} {marks} {reading.name} {round(reading.resets_at / HOUR)}"
    name = f"tideover-{hashlib.sha256(subject.encode(errors='replace')).hexdigest()[:24]}.asked"
    notes = [Path(paths.run, name)]
    with suppress(OSError):
        notes.append(Path(tempfile.gettempdir(), name))
    if any(map(os.path.exists, notes)):
        return False
    for note in notes:
        with suppress(OSError):
            note.touch(mode=0o600, exist_ok=False)
            break
    return True
