"""Starting a client on a job: in the job's folder, with the profile that it had."""

import os
import signal
from typing import NamedTuple

from tideover import hosts, programs
from tideover.errors import UserError
from tideover.store.records import Session


class Launch(NamedTuple):
    argv: list[str]
    cwd: str
    env: dict[str, str]


def prepare(session: Session, arguments: list[str]) -> Launch:
    if not os.path.isdir(session.project):
        raise UserError(f"The session's folder, {session.project}, is gone. Restore it and try again.")
    name = hosts.client_of(session.host).PROGRAM
    program = programs.find(name, session.path) or programs.find(name)
    if program is None:
        raise UserError(f"`{name}` is not on PATH. Install {hosts.TITLES[session.host]} and try again.")
    return Launch(programs.command(program, arguments, session.path), session.project, environment(session))


def leave_ctrl_c_to_client() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # a child would inherit SIG_IGN


def environment(session: Session) -> dict[str, str]:
    selectors = hosts.wire_of(session.host).PROFILE_VARIABLES
    return {name: value for name, value in os.environ.items() if name not in selectors} | dict(session.profile)
