"""Small files by which the guard's processes and shims tell one another things without opening the store."""

import json
import os
import time

from tideover import contention
from tideover.paths import Paths

BANNER_LIFE = 75  # its holder renews it, so a killed holder leaves nothing on screen for long


def wake_holders(paths: Paths) -> None:
    _touch(os.path.join(paths.run, "wake"), time.time())


def wake_count(paths: Paths) -> int:
    """Changes whenever holders should look again."""
    try:
        return os.stat(os.path.join(paths.run, "wake")).st_mtime_ns
    except OSError:
        return 0


def grant_lease(paths: Paths, session: str, expires: float) -> None:
    _touch(_file(paths, session, "lease"), expires)


def revoke_lease(paths: Paths, session: str) -> None:
    _remove(_file(paths, session, "lease"))


def ask_for_aside(paths: Paths, pid: int, session: str) -> None:
    """Named after the client too, which is all that a shim can know without reading its input."""
    _touch(_file(paths, f"{pid}.{session}", "aside"), time.time())


def withdraw_aside(paths: Paths, pid: int, session: str) -> None:
    _remove(_file(paths, f"{pid}.{session}", "aside"))


def show_banner(paths: Paths, session: str, text: str, now: float, waker: int = 0) -> None:
    paths.create()
    with contention.outwait(lambda: open(_file(paths, session, "banner"), "w", encoding="utf-8")) as file:
        json.dump({"text": text, "expires": now + BANNER_LIFE, "waker": waker}, file)


def clear_banner(paths: Paths, session: str) -> None:
    _remove(_file(paths, session, "banner"))


def _file(paths: Paths, session: str, kind: str) -> str:
    return os.path.join(paths.run, f"{os.path.basename(session)}.{kind}")


def _touch(path: str, moment: float) -> None:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    os.close(contention.outwait(lambda: os.open(path, os.O_CREAT | os.O_WRONLY, 0o600)))
    os.utime(path, (moment, moment))


def _remove(path: str) -> None:
    try:
        contention.outwait(lambda: os.remove(path))
    except FileNotFoundError:
        pass
