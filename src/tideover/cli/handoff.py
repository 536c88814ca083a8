import os
from pathlib import Path

import click

from tideover import config, hosts, spinner
from tideover.guard.situation import situation
from tideover.handoff import document
from tideover.hosts.reader import identify
from tideover.paths import locate

READING = "Reading the transcript"


@click.command()
@click.argument("prefix", metavar="[SESSION]", required=False)
@click.option("--transcript", metavar="FILE", type=click.Path(), help="Build it from this file, and save nothing.")
@click.option("--path", "only_path", is_flag=True, help="Print where it is saved instead.")
def command(prefix: str | None, transcript: str | None, only_path: bool) -> None:
    """Print a session's handoff, brought up to date."""
    paths = locate()
    if transcript:
        if prefix or only_path:
            raise click.UsageError("--transcript takes neither SESSION nor --path.")
        host = identify(transcript)
        settings = config.load(paths.config, os.getcwd(), os.environ).settings
        known = situation(host, None, "tideover built this on request.", settings)
        with spinner.showing(READING):
            page = document.compose(hosts.reader_of(host).read(transcript), known)
        click.echo(page.encode(), nl=False)
        return

    from tideover.cli._sessions import find  # the store and the guard load only when they are needed
    from tideover.guard import handoffs
    from tideover.store.database import transaction

    with transaction(paths) as store:
        session = find(store, prefix)
    with spinner.showing(READING):
        saved = handoffs.save(paths, session.id, config.load(paths.config, session.project, os.environ).settings)
    click.echo(saved if only_path else Path(saved).read_bytes(), nl=only_path)
