"""Other processes, as cheaply as a hook needs them."""

import os
import sys

SHELLS = ("sh", "bash", "dash", "zsh", "fish", "ksh", "cmd", "powershell", "pwsh")
WINDOWLESS = 0x08000000 if sys.platform == "win32" else 0  # subprocess.CREATE_NO_WINDOW, without the import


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


def command_line(pid: int) -> list[str]:
    """Empty if the process has ended."""
    return _describe(pid)[1]


def caller() -> int:
    """The program that ran this one, past any shells between: a hook's client, where that does not give its pid."""
    pid = os.getppid()
    while True:
        parent, argv = _describe(pid)
        if not argv or not _only_launches(argv):
            return pid
        pid = parent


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
    except psutil.Error:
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
