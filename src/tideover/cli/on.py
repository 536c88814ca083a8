from pathlib import Path

import click

from tideover.paths import locate


@click.command()
def command() -> None:
    """Switch the guard on again."""
    Path(locate().off_switch).unlink(missing_ok=True)
    click.echo("The guard is on.")
