"""The watchdog as a service of the user's own, which needs no administrator."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tideover import processes, programs, spinner
from tideover.errors import UserError
from tideover.paths import Paths
from tideover.setup import quoting

TIMEOUT = 30


class Service(NamedTuple):
    manager: str
    file: Path
    definition: bytes
    start: list[list[str]]
    stop: list[list[str]]


def argv(paths: Paths, python: str) -> list[str]:
    """It carries both paths, because a service inherits nothing from the shell that registered it."""
    return [python, "-I", "-m", "tideover", "watchdog", "run", "--state", paths.state, "--config", paths.config]


def native(paths: Paths) -> Service:
    from tideover.resume.services import launchd, scheduler, systemd

    describe = {"darwin": launchd.service, "win32": scheduler.service}.get(sys.platform, systemd.service)
    return describe(paths, sys.executable)


def register(service: Service) -> None:
    """Leaves nothing behind if it fails."""
    unregister(service)
    try:
        service.file.parent.mkdir(parents=True, exist_ok=True)
        service.file.write_bytes(service.definition)
    except OSError as error:
        raise UserError(f"Cannot write {service.file}: {error.strerror}") from error
    for command in service.start:
        if complaint := _run(command):
            unregister(service)
            raise UserError(f"`{' '.join(command[:3])}` failed: {complaint}")


def unregister(service: Service) -> bool:
    """False if it was not registered."""
    if not service.file.exists():
        return False
    for command in service.stop:
        _run(command)  # it fails where the service is not running, which is as good
    service.file.unlink()
    return True


def cron_line(paths: Paths, python: str) -> str:
    """A second watchdog leaves at once, so this starts one whenever there is none."""
    command = quoting.sh(argv(paths, python)).replace("%", r"\%")
    return f"* * * * * {command} >/dev/null 2>&1"


@spinner.showing("Waiting for the service manager")
def _run(command: list[str]) -> str:
    try:
        argv = [programs.require(command[0]), *command[1:]]
        done = subprocess.run(argv, capture_output=True, timeout=TIMEOUT, creationflags=processes.WINDOWLESS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return (done.stderr.decode(errors="replace").strip() or "no reason given") if done.returncode else ""
