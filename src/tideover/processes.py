"""Other processes, as cheaply as a hook needs them."""

import os
import sys
from functools import cache

SHELLS = ("sh", "bash", "dash", "zsh", "fish", "ksh", "cmd", "powershell", "pwsh")
WINDOWLESS = 0x08000000 if sys.platform == "win32" else 0  # subprocess.CREATE_NO_WINDOW, without the import
# The Windows service runs in pythonw, which has no console. Whatever its children started would each open a window.
PYTHON = sys.executable.replace("pythonw.exe", "python.exe")
TERMINATED = 143  # what a shell reports after SIGTERM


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
        has_ended = not alive(pid) if sys.platform == "win32" else process.status() == psutil.STATUS_ZOMBIE
        # It hashes the start as the kernel has it. On macOS create_time() moves with the clock, as after a sleep.
        return "" if has_ended else str(hash(process))
    except psutil.Error:
        return ""


def command_line(pid: int) -> list[str]:
    """Empty if the process has ended."""
    return _describe(pid)[1]


def caller() -> int:
    """The program that ran this one, past any shells between: a hook's client, where that does not give its pid."""
    return _lineage()[-1]


def is_orphan() -> bool:
    """Whether a process that ran this one has ended since the first time of asking."""
    if sys.platform == "win32":  # an orphan keeps its parent's pid there, and a shell and a launcher come between
        return any(birth(pid) != born for pid, born in _first_parents())
    return os.getppid() != _first_parents()[0][0]


def end(pid: int, *, by_force: bool) -> None:
    """Windows has only force, and lets us choose the exit status."""
    import signal

    if sys.platform == "win32":
        os.kill(pid, TERMINATED)
    else:
        os.kill(pid, signal.SIGKILL if by_force else signal.SIGTERM)


@cache
def _first_parents() -> list[tuple[int, str]]:
    return [(pid, birth(pid)) for pid in _lineage()] if sys.platform == "win32" else [(os.getppid(), "")]


def _lineage() -> list[int]:
    """From our parent up to the caller."""
    pids = [os.getppid()]
    while True:
        parent, argv = _describe(pids[-1])
        if not argv or not _only_launches(argv) or parent in pids:  # on Windows a parent's pid may have been reused
            return pids
        pids.append(parent)


def _only_launches(argv: list[str]) -> bool:
    name = os.path.basename(argv[0]).lower().removesuffix(".exe").lstrip("-")
    # On Windows, a virtual environment's python starts the real one with the same arguments.
    return name in SHELLS or argv[1:] == sys.orig_argv[1:]


def _describe(pid: int) -> tuple[int, list[str]]:
    """Its parent and its arguments."""
    if sys.platform == "linux":
        try:
            with open(f"/proc/{pid}/stat", "rb") as stat, open(f"/proc/{pid}/cmdline", "rb") as arguments:
                return int(stat.read().rpartition(b")")[2].split()[1]), os.fsdecode(arguments.read()).split("\0")[:-1]
        except OSError:
            return 0, []
    import psutil

    try:
        process = psutil.Process(pid)
        return process.ppid(), process.cmdline()
    except (psutil.Error, OSError):
        return 0, []


def print_for(pid: int, text: str) -> None:
    """Write to another process's standard error. Only Linux allows it, and not to a socket; macOS has its terminal."""
    try:
        with open(_stderr_of(pid), "a", encoding="utf-8", errors="replace") as stream:
            # In a plain file its last words will overwrite ours, so they are given room.
            room = " " * 200 + "\n" if stream.seekable() and not stream.isatty() else ""
            stream.write(f"{room}{text}\n")
    except OSError:
        pass


def _stderr_of(pid: int) -> str:
    if sys.platform == "win32":
        return os.devnull
    if sys.platform != "darwin":
        return f"/proc/{pid}/fd/2"
    import psutil

    try:
        return psutil.Process(pid).terminal() or os.devnull
    except psutil.Error:
        return os.devnull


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
