from pathlib import Path

import click

from tideover.cli._sessions import refuse_in_agent_shell
from tideover.paths import locate


@click.command()
def command() -> None:
    """Switch the guard off everywhere, and free every hold."""
    refuse_in_agent_shell("off")
    paths = locate()
    paths.create()
    Path(paths.off_switch).touch()
    click.echo("The guard is off, and held agents go on. `tideover on` switches it on again.")
