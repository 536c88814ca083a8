"""Switching the watchdog on and off, and calling off what is pending."""

import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

import psutil
import tomlkit
from tomlkit.exceptions import TOMLKitError

from tideover import processes, spinner
from tideover.errors import UserError
from tideover.guard import signals
from tideover.paths import Paths
from tideover.resume import journal, services, watchdog
from tideover.setup import files
from tideover.setup.findings import Finding, fault, ok
from tideover.store.database import transaction
from tideover.store.records import Attempt, Session

BYTE_ORDER_MARK = "\ufeff"
EXIT_SECONDS = 10


def save_mode(paths: Paths, mode: str) -> None:
    """The rest of the user's file stays as it is."""
    file = Path(paths.config)
    before = files.read(file) or ""
    try:
        document = tomlkit.parse(before.removeprefix(BYTE_ORDER_MARK))
        document.setdefault("watchdog", {})["mode"] = mode
    except (TOMLKitError, TypeError) as error:
        raise UserError(f"Cannot set watchdog.mode in {file}: {error}. Mend the file, then try again.") from error
    text = document.as_string()
    if "\r\n" in before:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    file.parent.mkdir(parents=True, exist_ok=True)
    files.write(file, BYTE_ORDER_MARK * before.startswith(BYTE_ORDER_MARK) + text)


def turn_off(paths: Paths) -> bool:
    """False if there was no service to remove. A watchdog that was started some other way sees the mode and leaves."""
    removed = services.unregister(services.native(paths))
    if pid := journal.living_watchdog(paths):
        _end(pid, with_children=False)
    if watchdog.mode(paths) != "off":
        save_mode(paths, "off")
    return removed


def disarm(paths: Paths, concerns: Callable[[Session], bool]) -> list[Session]:
    """Call off these sessions' pending revives and wakings. Returns the sessions that had one."""
    if not os.path.exists(paths.store):
        return []
    with transaction(paths) as store:
        pending = [s for s in store.sessions() if (s.revival or s.reviving()) and concerns(s)]
        for session in pending:
            session.revival = ""
            store.save_session(session)
    signals.wake_holders(paths)
    return pending


def let_go(paths: Paths, host_names: Collection[str]) -> None:
    """After an uninstall: end these hosts' holds, which their clients would otherwise keep, and revive nothing."""
    if not os.path.exists(paths.store):
        return
    with transaction(paths) as store:
        sessions = {session.id: session for session in store.sessions() if session.host in host_names}
        for session in sessions.values():
            session.revival, session.uninstalled = "", session.running()
            store.save_session(session)
        waiters = [w for budget in store.budgets().values() for w in budget.waiters.values() if w.session in sessions]
    signals.wake_holders(paths)
    _await_exit([waiter.pid for waiter in waiters])  # they need the store, which may be about to be deleted


def end_revived_run(session: Session) -> None:
    if session.reviving():
        _end(Attempt._make(session.attempt).pid, with_children=True)


def examine(paths: Paths) -> Iterator[Finding]:
    mode = watchdog.mode(paths)
    if mode == "off":
        return
    if pid := journal.living_watchdog(paths):
        yield ok(f"The watchdog is running in {mode} mode, as pid {pid}.")
    else:
        yield fault(
            f"watchdog.mode is {mode}, but the watchdog is not running.",
            f"Run `tideover watchdog on`. Its log is {journal.log_file(paths)}.",
        )


def _end(pid: int, *, with_children: bool) -> None:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        # On Windows the client is a child of the process that we know. Elsewhere it ends its own children.
        doomed = [process, *(process.children(recursive=True) if with_children and os.name == "nt" else [])]
        for process in doomed:
            with suppress(psutil.NoSuchProcess):  # it may have gone with its parent
                process.terminate()
        _await_exit([process.pid for process in doomed])


@spinner.showing("Waiting for processes to end")
def _await_exit(pids: list[int]) -> None:
    deadline = time.time() + EXIT_SECONDS
    while any(map(processes.birth, pids)) and time.time() < deadline:
        time.sleep(0.1)
