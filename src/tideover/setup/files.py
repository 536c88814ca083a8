"""Reads and writes files that belong to someone else."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from tideover import contention
from tideover.errors import UserError

MAX_BYTES = 1024 * 1024


def read(path: Path) -> str | None:
    """The text with its line ends and any byte-order mark, or None if there is no such file."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is over 1 MB, the most that tideover edits. Make it smaller, then try again.")
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8. Save it as UTF-8, then try again.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Mend that, then try again.") from error


def write(path: Path, text: str) -> None:
    """Leaves the old file or the new one, never a part. A link, a mode and an owner stay; a new file is private."""
    target = path.resolve()
    handle, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".tmp")
    try:
        with open(handle, "wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(handle)
        if target.exists():
            _copy_access(target, draft)
        contention.outwait(lambda: os.replace(draft, target))
    finally:
        Path(draft).unlink(missing_ok=True)


def _copy_access(source: Path, destination: str) -> None:
    if sys.platform == "win32":  # its one mode is read-only, and such a draft could be neither used nor deleted
        return
    old, new = source.stat(), os.stat(destination)
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        os.chown(destination, old.st_uid, old.st_gid)
    shutil.copymode(source, destination)
