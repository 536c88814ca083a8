"""An agent that asks to wait for the reset. A tool that blocked could hold no client, so the gate holds for it."""

import os

from tideover.guard import signals, stop
from tideover.guard.visit import Visit
from tideover.paths import Paths
from tideover.quota.admission import Verdict
from tideover.quota.readings import HOUR, SAME_RESET, Reading
from tideover.store.database import transaction

UNCLAIMED_FOR = HOUR


def ask(paths: Paths, account: str, caller: str, reading: Reading) -> None:
    """`caller` is all that a tool knows of who called it: the id of an agent, or of the call."""
    with transaction(paths) as store:
        with open(_file(paths, caller), "w", encoding="utf-8") as file:
            file.write(f"{reading.resets_at} {reading.name}")
        for session in store.budget(account).leases:
            signals.revoke_lease(paths, session)


def is_asked(visit: Visit) -> bool:
    """Whether some agent's wish has yet to reach the gate, which a lease would keep it from."""
    with os.scandir(visit.paths.run) as entries:
        return any(e.name.endswith(".park") and e.stat().st_mtime > visit.now - UNCLAIMED_FOR for e in entries)


def arrive(visit: Visit) -> None:
    event = visit.event
    visit.agent.parked_for = ""
    for caller in filter(None, (event.agent or event.session, event.call, *event.batch)):
        if os.path.exists(path := _file(visit.paths, caller)):
            with open(path, encoding="utf-8") as file:
                visit.agent.parked_for = file.read() if event.kind == "step" else ""
            os.remove(path)


def verdict(visit: Visit) -> Verdict | None:
    """A wish to wait is never the cause of a stop."""
    resets_at, _, window = visit.agent.parked_for.partition(" ")
    meter = visit.budget.meters.get(window)
    if not meter or meter.reading.expired(visit.now) or abs(meter.reading.resets_at - float(resets_at)) > SAME_RESET:
        return None
    if visit.session.stop_reason or stop.reason(visit, meter.reading):
        return None
    return Verdict("pause", meter.reading, meter.reading.resets_at)


def _file(paths: Paths, caller: str) -> str:
    return os.path.join(paths.run, f"{os.path.basename(caller)}.park")
