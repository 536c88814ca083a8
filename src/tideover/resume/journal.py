"""The watchdog's own files: its log, the output of revived agents, and the sign that it is alive."""

import os
import sys
import time
from pathlib import Path

from tideover import contention, processes, wording
from tideover.guard.visit import Visit
from tideover.paths import Paths
from tideover.store.records import Session

LARGEST_LOG = 256_000


def log_file(paths: Paths) -> Path:
    return Path(paths.watchdog, "watchdog.log")


def note(visit: Visit, text: str) -> None:
    if not visit.call.rehearsal:
        log(visit.paths, visit.session, text)


def log(paths: Paths, session: Session | None, text: str, *, echo: bool = True) -> None:
    subject = f"{wording.short_id(session.id)} ({os.path.basename(session.project)})" if session else "watchdog"
    line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {subject} {text}"
    file = _private(log_file(paths))
    if file.stat().st_size > LARGEST_LOG:
        contention.outwait(lambda: file.replace(file.with_suffix(".old")))
    with _private(file).open("a", encoding="utf-8", errors="replace") as stream:
        print(line, file=stream)
    if echo:
        print(line, file=sys.stderr, flush=True)


def capture_output(paths: Paths, session_id: str) -> None:
    """Send all that this process and its successors print to the session's file."""
    descriptor = os.open(_private(Path(paths.revived_output(session_id))), os.O_WRONLY | os.O_APPEND)
    os.lseek(descriptor, 0, os.SEEK_END)  # on Windows a child inherits the position, but not O_APPEND
    for stream in (1, 2):
        os.dup2(descriptor, stream)


def living_watchdog(paths: Paths) -> int:
    """Its pid, or 0."""
    try:
        pid, birth = Path(paths.watchdog, "pid").read_text(encoding="ascii").split()
        return int(pid) if processes.birth(int(pid)) == birth else 0
    except (OSError, ValueError):
        return 0


def sign_in(paths: Paths) -> None:
    _private(Path(paths.watchdog, "pid")).write_text(f"{os.getpid()} {processes.birth(os.getpid())}", encoding="ascii")


def _private(file: Path) -> Path:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.close(os.open(file, os.O_WRONLY | os.O_CREAT, 0o600))
    return file
