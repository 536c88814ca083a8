import os

import click

from tideover import config
from tideover.config import toml
from tideover.config.keys import PARSERS, field
from tideover.paths import locate


@click.command()
def command() -> None:
    """Show each setting and where it came from.

    The output is valid TOML. The exit status is 1 if a setting had to be ignored.
    """
    paths = locate()
    (settings, problems), origins = config.trace(paths.config, os.getcwd(), os.environ)
    # Past its scheme, a notification URL is a password.
    settings = settings._replace(
        notify_urls=tuple(f"{url.partition(':')[0]:.12}://..." for url in settings.notify_urls)
    )

    click.echo(f"# Your file: {paths.config}{'' if os.path.isfile(paths.config) else ' (not there yet)'}")
    for key in PARSERS:
        assignment = toml.assignment(key, getattr(settings, field(key)))
        origin = click.style(f"# {origins.get(key, 'default')}", dim=key not in origins)
        click.echo(f"{assignment:<44} {origin}")
    for problem in problems:
        click.secho(problem, fg="yellow", err=True)
    if problems:
        raise click.exceptions.Exit(1)
