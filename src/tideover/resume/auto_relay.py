"""`relay.to`, with nobody there: `python -m tideover.resume.auto_relay STATE_DIR CONFIG_FILE SESSION`."""

import os
import time

from tideover import config, hosts
from tideover.config.keys import variable
from tideover.errors import UserError
from tideover.guard import prompts, relaying, standing
from tideover.guard.visit import allowance, start_job
from tideover.paths import Paths
from tideover.resume import background, journal, launch, relay
from tideover.store import history
from tideover.store.database import transaction
from tideover.store.records import Session


def _relay_if_safe(paths: Paths, session: Session) -> None:
    settings = config.load(paths.config, session.project, os.environ).settings
    host = settings.relay_to
    if host not in hosts.TITLES:
        raise UserError(f"relay.to is {host!r}. Set it to one of {', '.join(hosts.TITLES)}.")
    launch.prepare(relay.heir_of(session, host), [])
    os.chdir(session.project)  # whose settings may name another way to pay
    name, heir = hosts.TITLES[host], standing.look(paths, host, os.environ)
    if not (heir.confirmed or allowance(settings, host)) or heir.account.bills_headless:
        return _record(paths, session, f"was not handed to {name}, which shows no subscription and so might bill you")
    if not relaying.has_room(heir.budget, settings, time.time()):
        return _record(paths, session, f"was not handed to {name}, which has no quota either")
    journal.capture_output(paths, session.id)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _record(paths, session, f"is being handed to {name}", f", whose output is in {paths.revived_output(session.id)}")
    # Nothing relays to its own host, so the job cannot come back.
    env = {prompts.STARTED_BY_US: str(session.chain + 1), variable("relay.to"): host}
    relay.hand_over(paths, session, host, settings, headless=True, env=env)
    return None


def _record(paths: Paths, session: Session, text: str, detail: str = "") -> None:
    """`detail` stays on this machine."""
    happening = history.Happening(time.time(), "relay", session.account, session.id, "", text + detail)
    with transaction(paths) as store:
        history.record(store, f"relay {session.id} {happening.at}", happening)
    start_job(paths, session.id, "notify", "relay", "", f"the job {text}.", "")


def attempt(paths: Paths, session: Session) -> None:
    if session.successor:
        return
    try:
        _relay_if_safe(paths, session)
    except UserError as error:
        _record(paths, session, "could not be handed over", f": {error}")
        raise


if __name__ == "__main__":
    background.run(attempt, "relaying a job")
