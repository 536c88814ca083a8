"""The log of our own faults, which never stop an agent and so would otherwise go unseen."""

import os
import sys
import time

from tideover.paths import Paths

LARGEST_LOG = 256_000


def log(paths: Paths, where: str) -> None:
    """Record the exception being handled. An entry starts with a line `## <epoch seconds> <where>: <error>`."""
    import traceback

    from tideover.redact import redact

    summary = traceback.format_exception_only(sys.exception())[-1].strip().splitlines()[0]
    entry = f"## {time.time():.0f} {where}: {summary}\nPython {sys.version.split()[0]} on {sys.platform}\n"
    try:
        paths.create()
        descriptor = os.open(paths.fault_log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        with open(descriptor, "a", encoding="utf-8", errors="replace") as file:
            if file.tell() > LARGEST_LOG:
                file.truncate(0)
            file.write(redact(entry + traceback.format_exc()))
    except OSError:
        pass  # the fault may well be a full or read-only disk
