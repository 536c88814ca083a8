"""Passing a happening on to the person, in the background worker."""

import os
import time

from tideover import config, processes, wording
from tideover.errors import UserError
from tideover.notify import desktop, push
from tideover.paths import Paths
from tideover.store import history
from tideover.store.database import transaction
from tideover.store.records import Session

HEADLINES = {
    "warning": "usage warning",
    "pause": "paused",
    "resume": "resumed",
    "early reset": "resumed early",
    "wall": "limit reached",
    "stop": "stopped",
    "relay": "relay",
    "reviving": "about to be revived",
    "waiting": "waiting for you",
    "finished": "finished",
}
TOLD_BY_THE_CLIENT = ("wall", "stop", "finished")
ECHO_SECONDS = 30


def notify(paths: Paths, session: Session, kind: str, window: str, text: str, stderr: str) -> None:
    settings, now = config.load(paths.config, session.project, os.environ).settings, time.time()
    if stderr and kind not in TOLD_BY_THE_CLIENT and session.running():
        processes.print_for(session.pid, f"tideover: {text}")
    if _is_echo(paths, session, kind, window, now):
        return
    name = "".join(filter(str.isprintable, os.path.basename(session.project)))
    title, body = f"{name}: {HEADLINES[kind]}", f"{wording.clock(now, now)} {text}"
    if settings.notify_desktop:
        desktop.show(title, body)
    if problems := push.send(settings.notify_urls, title, body):
        raise UserError(f"{'; '.join(problems)}. `tideover doctor` tries again.")


def _is_echo(paths: Paths, session: Session, kind: str, window: str, now: float) -> bool:
    """Whether another session of the project has just told the same news of the same window."""
    if not window:
        return False
    with transaction(paths) as store:
        project = {other.id for other in store.sessions_in(session.project)}
        alike = (h for h in history.happenings(store, now - ECHO_SECONDS) if (h.kind, h.window) == (kind, window))
        return next((h.session for h in alike if h.session in project), session.id) != session.id
