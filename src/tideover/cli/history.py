import json
import time
from typing import Any

import click

from tideover import wording
from tideover.paths import locate
from tideover.quota.readings import WEEK, Reading
from tideover.store import history
from tideover.store.database import Store, transaction


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
def command(as_json: bool) -> None:
    """Plot the last week's usage, with its pauses and the spend of each project."""
    now = time.time()
    with transaction(locate()) as store:
        accounts = [
            _account(store, name, [meter.reading for meter in budget.meters.values()], now)
            for name, budget in store.budgets().items()
            if budget.meters
        ]
    if as_json:
        click.echo(json.dumps({"version": 1, "accounts": accounts}))
        return

    from tideover.cli._history_view import show

    show(accounts, now)


def _account(store: Store, name: str, readings: list[Reading], now: float) -> dict[str, Any]:
    since = now - WEEK
    for reading in readings:
        if reading.expired(now):
            history.add_reset(store, name, reading)
    spend = history.spend_by_project(store, name, since)
    windows = [
        {
            "name": reading.name,
            "title": wording.window(reading),
            "length": reading.length,
            "samples": [(round(at), used) for at, used in history.samples(store, name, reading.name, since)],
        }
        for reading in sorted(readings, key=lambda reading: (reading.length, reading.model))
    ]
    events = [
        {
            "at": round(event.at),
            "kind": event.kind,
            "session": event.session,
            "window": event.window,
            "text": event.text,
        }
        for event in history.happenings(store, since)
        if event.account == name
    ]
    projects = [
        {"project": project, "share": round(units / sum(spend.values()), 3)} for project, units in spend.items()
    ]
    host, _, account = name.partition(":")
    return {"host": host, "id": account, "windows": windows, "events": events, "projects": projects}
