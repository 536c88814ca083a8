import os

import click

from tideover import wording
from tideover.cli._sessions import find, refuse_in_agent_shell
from tideover.errors import UserError
from tideover.paths import Paths, locate
from tideover.resume import ownership, remains, revive
from tideover.setup import quoting
from tideover.store.database import transaction
from tideover.store.records import Session


@click.command()
@click.argument("prefix", metavar="[SESSION]", required=False)
@click.option("--dry-run", is_flag=True, help="Print what it would run, and change nothing.")
def command(prefix: str | None, dry_run: bool) -> None:
    """Continue a job that has lost its client, now, headless and within the watchdog's limits."""
    refuse_in_agent_shell("revive")
    paths = locate()
    with remains.examining(paths, _choose(paths, prefix), rehearsal=dry_run) as visit:
        session, short_id = visit.session, wording.short_id(visit.session.id)
        if session.running():
            raise UserError(f"Session {short_id} is still open. Prompt it there, or close it first.")
        ownership.require_own(session)
        remains.follow_attempt(visit)
        remains.take_stock(visit)
        if not (session.revival or session.unfinished):
            raise UserError(f"Session {short_id} has no work that was cut short. `tideover resume` opens it again.")
        try:
            start = revive.claim(visit, chain=0)
        except UserError as error:
            reason = str(error).rstrip(".")
            raise UserError(f"Cannot revive {short_id}: {reason}. See `tideover resume --help`.") from error
    if dry_run:
        click.echo(f"It would run in {start.cwd}: {quoting.sh(start.argv)}")
    else:
        revive.become(start)


def _choose(paths: Paths, prefix: str | None) -> Session:
    with transaction(paths) as store:
        if prefix:
            return find(store, prefix)
        pending = [s for s in store.sessions() if s.revival and not s.successor and not s.running()]
    for session in sorted(pending, key=lambda session: session.project != os.getcwd()):
        with remains.examining(paths, session, rehearsal=True) as visit:
            remains.take_stock(visit)
        if visit.session.revival:
            return session
    raise UserError("No job is waiting to be revived. `tideover status` lists the sessions.")
