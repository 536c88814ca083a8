import json
import time

import click

from tideover.cli._overview import overview
from tideover.paths import locate


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
@click.option("--watch", is_flag=True, help="Keep it up to date until Ctrl-C.")
def command(as_json: bool, watch: bool) -> None:
    """Show each usage window and each session."""
    paths = locate()
    if as_json:
        click.echo(json.dumps(overview(paths, time.time())))
        while watch:
            time.sleep(1)
            click.echo(json.dumps(overview(paths, time.time())))
        return

    from rich.console import Console

    from tideover.cli._status_view import view

    console = Console(highlight=False)
    if not watch:
        console.print(view(overview(paths, time.time()), time.time()))
        return

    from rich.live import Live

    try:
        with Live(console=console, auto_refresh=False) as live:
            while True:
                live.update(view(overview(paths, time.time()), time.time()), refresh=True)
                time.sleep(1)
    except KeyboardInterrupt:
        pass
