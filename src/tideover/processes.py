"""Other processes, as cheaply as a hook needs them."""

import os
import sys


def alive(pid: int) -> bool:
    """A pid of 0 means that the host did not tell us, so nothing says that it died."""
    if not pid:
        return True
    if sys.platform == "win32":
        import psutil  # os.kill would end the process there

        return psutil.pid_exists(pid)
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def birth(pid: int) -> str:
    """With the pid, this tells a process from a later one that reuses it. Empty if it has ended."""
    if sys.platform == "linux":  # psutil's figure there moves with the clock, and it is dear to import
        try:
            with open(f"/proc/{pid}/stat", "rb") as file:
                state, *fields = file.read().rpartition(b")")[2].split()
        except OSError:
            return ""
        return "" if state == b"Z" else fields[18].decode()
    import psutil

    try:
        process = psutil.Process(pid)
        return "" if process.status() == psutil.STATUS_ZOMBIE else f"{process.create_time():.0f}"
    except psutil.Error:
        return ""


def detach(argv: list[str], stdin: bytes = b"") -> None:
    """Start a process that outlives us, and holds none of the pipes that our caller waits on."""
    import subprocess

    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    child = subprocess.Popen(
        argv,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.path.abspath(os.sep),
        start_new_session=True,
        creationflags=flags,
    )
    assert child.stdin
    with child.stdin:
        child.stdin.write(stdin)
