import sqlite3
from contextlib import suppress
from pathlib import Path

import click

from tideover.cli._sessions import refuse_in_agent_shell
from tideover.errors import UserError
from tideover.paths import locate
from tideover.resume import switch


@click.command()
def command() -> None:
    """Switch the guard off everywhere, free every hold, and call off every revive."""
    refuse_in_agent_shell("off")
    paths = locate()
    paths.create()
    Path(paths.off_switch).touch()
    with suppress(sqlite3.Error, UserError):  # the switch must work whatever has happened to the store
        switch.disarm(paths, lambda _: True)
    click.echo("The guard is off, and held agents go on. `tideover on` switches it on again.")
