import json
import time
from collections.abc import Iterator
from contextlib import suppress

import click

from tideover.cli._overview import Json, overview
from tideover.paths import locate


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
@click.option("--watch", is_flag=True, help="Keep it up to date until Ctrl-C.")
def command(as_json: bool, watch: bool) -> None:
    """Show each usage window and each session."""
    if not watch:
        _show(iter([overview(locate(), time.time())]), as_json, in_place=False)
        return
    with suppress(KeyboardInterrupt):
        _show(_each_second(), as_json, in_place=True)


def _each_second() -> Iterator[Json]:
    paths = locate()
    while True:
        yield overview(paths, time.time())
        time.sleep(1)


def _show(states: Iterator[Json], as_json: bool, in_place: bool) -> None:
    if as_json:
        for state in states:
            click.echo(json.dumps(state))
        return

    from rich.console import Console

    from tideover.cli._status_view import view

    console = Console(highlight=False)
    if not (in_place and console.is_interactive):
        for state in states:
            console.print(view(state, time.time()))
        return

    from rich.live import Live

    # On a screen of its own, because a terminal that is resized rewraps lines, and they could not be erased.
    with Live(console=console, auto_refresh=False, screen=True) as live:
        for state in states:
            live.update(view(state, time.time()), refresh=True)
