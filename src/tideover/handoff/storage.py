"""Keeps one handoff for each session, private to the user."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from tideover import contention
from tideover.handoff import document
from tideover.handoff.digest import Digest
from tideover.handoff.events import Event
from tideover.handoff.location import path
from tideover.handoff.situation import Situation

__all__ = ["path", "save"]


def save(folder: str, host: str, situation: Situation, events: Iterable[Event], copy_to: str = "") -> str:
    """Writes or refreshes the session's handoff, and returns its path."""
    digest = Digest(events)
    situation = document.settle(situation, digest)
    target = Path(path(folder, host, situation.session))
    text = target.read_text(encoding="utf-8", errors="replace") if target.exists() else ""

    if not document.knows_more(text, digest):
        text = document.write(digest, situation)
    elif digest.turn and not digest.read_error:
        text = document.write(digest, situation, earlier=text)
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _replace(target, text)

    if copy_to and os.path.isdir(situation.project):
        _copy(text, Path(situation.project), copy_to, target.name)
    return str(target)


def _copy(text: str, project: Path, copy_to: str, name: str) -> None:
    copy = project / copy_to
    if copy_to.endswith(("/", os.sep)) or copy.is_dir():
        copy /= name
    try:
        # A link that came with a clone must not lead the copy out of the project.
        if copy.parent.resolve().is_relative_to(project.resolve()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            _replace(copy, text)
    except OSError:
        pass  # The handoff itself is safe, and a read-only project must not cost the pause.


def _replace(target: Path, text: str) -> None:
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".handoff-")  # mode 0600
    try:
        with open(descriptor, "wb") as file:
            file.write(text.encode())
        contention.outwait(lambda: os.replace(draft, target))
    except BaseException:
        os.unlink(draft)
        raise
