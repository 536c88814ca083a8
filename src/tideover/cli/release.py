import click

from tideover import wording
from tideover.cli._sessions import find, refuse_in_agent_shell
from tideover.guard import signals
from tideover.paths import locate
from tideover.store.database import transaction


@click.command()
@click.argument("prefix", metavar="SESSION")
@click.option("--undo", is_flag=True, help="Guard the session again.")
def command(prefix: str, undo: bool) -> None:
    """Let one session run past the pause line."""
    if not undo:
        refuse_in_agent_shell("release")
    paths = locate()
    with transaction(paths) as store:
        session = find(store, prefix)
        session.released = not undo
        if session.released:
            session.revival = ""
        else:
            store.skip(session.project, 0)
        store.save_session(session)
    signals.wake_holders(paths)
    short_id = wording.short_id(session.id)
    if undo:
        click.echo(f"Session {short_id} is guarded again.")
    else:
        click.echo(f"Session {short_id} is released. It may now hit the limit, or be billed for extra usage.")
        click.echo(f"`tideover release {short_id} --undo` guards it again.")
