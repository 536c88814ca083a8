import click

from tideover import wording
from tideover.cli._sessions import find
from tideover.paths import locate
from tideover.resume import journal, switch
from tideover.store.database import transaction
from tideover.store.records import Session


@click.command()
@click.argument("prefix", metavar="[SESSION]", required=False)
def command(prefix: str | None) -> None:
    """Call off a session's revive, or every one that is pending. A revived run is ended."""
    paths = locate()
    with transaction(paths) as store:
        chosen = find(store, prefix).id if prefix else ""
    cancelled = switch.disarm(paths, lambda session: session.id == chosen if chosen else _is_pending(session))
    for session in cancelled:
        switch.end_revived_run(session)
        journal.log(paths, session, "was cancelled", echo=False)
        short_id = wording.short_id(session.id)
        click.echo(f"Session {short_id} will not be revived. `tideover resume {short_id}` continues it.")
    # A run that was ending may have taken one more step, which armed it again.
    switch.disarm(paths, lambda session: any(session.id == other.id for other in cancelled))
    if not cancelled:
        click.echo("No revive is pending.")


def _is_pending(session: Session) -> bool:
    return session.reviving() or session.state == "stopped" or not session.running()
