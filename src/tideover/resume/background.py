"""The body of a process that works on one session with nobody watching: `python -m MODULE STATE CONFIG SESSION`."""

import sys
from collections.abc import Callable

from tideover import faults
from tideover.paths import Paths
from tideover.store.database import transaction
from tideover.store.records import Session


def run(job: Callable[[Paths, Session], None], activity: str) -> None:
    """`activity` names it in the log of faults."""
    state, config_file, session_id = sys.argv[1:]
    paths = Paths(state, config_file)
    try:
        with transaction(paths) as store:
            session = store.session(session_id)
        if session:
            job(paths, session)
    except Exception:
        faults.log(paths, activity)
