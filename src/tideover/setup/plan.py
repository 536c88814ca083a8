"""Changes to files, worked out in full before the first is made. A dry run is a plan that is not applied."""

import difflib
import itertools
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from tideover.errors import UserError
from tideover.setup import files
from tideover.setup.findings import Finding
from tideover.setup.jsonc import Malformed


class Edit(Protocol):
    """Our part of a file that is someone else's. Both methods leave a text alone that is already as wanted."""

    def add(self, text: str) -> str: ...

    def remove(self, text: str, original: str) -> str:
        """`original` is the backup, or "" if there is none. The user may have edited `text` since."""


class Change(NamedTuple):
    path: Path
    before: str | None
    after: str | None

    def diff(self) -> str:
        """Only the lines that change: their neighbours in a settings file may be secrets."""
        lines = difflib.unified_diff((self.before or "").splitlines(), (self.after or "").splitlines(), n=0)
        return "\n".join(line for line in itertools.islice(lines, 2, None) if not line.startswith("@@"))


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    doomed_folders: list[Path] = field(default_factory=list)
    spare_folders: list[Path] = field(default_factory=list)  # removed if the changes leave them empty
    notes: list[str] = field(default_factory=list)  # for the user to read afterwards

    @property
    def is_empty(self) -> bool:
        return not self.changes and not self.doomed_folders

    def mention(self, *findings: Finding) -> None:
        self.notes += [f"{finding.text} {finding.fix}" for finding in findings if finding.level != "ok"]

    def put(self, path: Path, text: str | None) -> None:
        """Plans that the file holds this text, or with None that it is gone."""
        if (before := files.read(path)) != text:
            self.changes.append(Change(path, before, text))

    def put_folder(self, folder: Path, texts: Mapping[str, str]) -> None:
        """Plans a folder that is wholly ours."""
        if _is_foreign(folder, texts):
            raise UserError(f"{folder} holds files that tideover did not write. Move it away, then try again.")
        for name, text in texts.items():
            self.put(folder / name, text)

    def remove_folder(self, folder: Path, texts: Mapping[str, str]) -> None:
        if folder.is_dir() and not _is_foreign(folder, texts):
            self.doomed_folders.append(folder)

    def amend(self, path: Path, edit: Edit) -> None:
        """Plans the edit, after a backup of the file as it is without us.

        The backup lies beside the file, so that an exact undo does not depend on our state folder.
        """
        text = files.read(path)
        backups = _backups(path)
        original = files.read(backups[-1]) if backups else None
        with naming(path):
            amended = edit.add(text or "")
            if amended == (text or ""):
                return
            without_us = edit.remove(text or "", original or "")
        is_ours_alone = text != "" and not without_us
        if not is_ours_alone and without_us != original:
            self.put(_backup(path, len(backups) + 1), without_us)
        self.put(path, amended)

    def revert(self, path: Path, edit: Edit) -> None:
        """Plans to take the edit out, and keeps whatever else has changed since it was made."""
        backups = _backups(path)
        original = files.read(backups[-1]) if backups else None
        try:
            text = files.read(path)
        except UserError:
            if backups:
                raise
            return  # we cannot have edited a file that we cannot read
        with naming(path):
            reverted = edit.remove(text, original or "") if text else text
        if reverted != text:
            self.put(path, reverted if reverted or backups else None)
        elif backups and text != original:
            # Something else took our part out, and may have taken what it wrapped.
            self.notes.append(f"Another program has rewritten {path}, so its backup is kept: {backups[-1]}")
            return
        for backup in reversed(backups):
            self.put(backup, None)

    def apply(self) -> None:
        """Makes every change or, after a failure or Ctrl-C, none."""
        with ExitStack() as rollback:
            for change in self.changes:
                with _explaining(change.path):
                    _make(change, rollback)
            rollback.pop_all()
        for folder in self.spare_folders:
            if any(change.path.parent == folder for change in self.changes):
                with suppress(OSError):
                    folder.rmdir()
        for folder in self.doomed_folders:
            with _explaining(folder):
                shutil.rmtree(folder)
            with suppress(OSError):
                folder.parent.rmdir()  # only if nothing but ours was in it


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turns a complaint about a text into an error that names its file."""
    try:
        yield
    except Malformed as error:
        raise UserError(f"{path}, {error}. The file was left alone. Mend it, then try again.") from error


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot change {path}: {error.strerror or error}. Mend that, then try again.") from error


def _make(change: Change, rollback: ExitStack) -> None:
    path = change.path
    if files.read(path) != change.before:
        raise UserError(f"Another program has just changed {path}. Try again.")
    if change.before is not None and not os.access(path, os.W_OK):
        raise UserError(f"{path} is read-only. Make it writable, then try again.")
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir(mode=0o700)
            rollback.callback(folder.rmdir)
    rollback.callback(_set, path, change.before)
    _set(path, change.after)


def _set(path: Path, text: str | None) -> None:
    if files.read(path) == text:
        return
    if text is None:
        path.resolve().unlink()  # if we wrote through a dead link, the link is still the user's
    else:
        files.write(path, text)


def _is_foreign(folder: Path, texts: Mapping[str, str]) -> bool:
    has_files = any(path.is_file() and path.suffix != ".tmp" for path in folder.rglob("*"))
    return has_files and not any((folder / name).exists() for name in texts)


def _backup(path: Path, number: int) -> Path:
    return path.with_name(f"{path.name}.before-tideover.{number}")


def _backups(path: Path) -> list[Path]:
    """Oldest first."""
    return list(itertools.takewhile(Path.exists, (_backup(path, number) for number in itertools.count(1))))
