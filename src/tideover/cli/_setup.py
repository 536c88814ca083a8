"""What `init`, `uninstall` and `doctor` share."""

import os
from collections.abc import Iterator
from pathlib import Path

import click

from tideover import hosts
from tideover.paths import Paths
from tideover.setup import profiles
from tideover.setup.findings import Finding, warning
from tideover.setup.plan import Change, Plan

hosts_argument = click.argument("names", metavar="[HOST]...", nargs=-1, type=click.Choice(list(hosts.TITLES)))


def present_hosts() -> list[str]:
    tried = (host for host in hosts.TITLES if host not in hosts.UNTRIED)
    return [host for host in tried if hosts.installer_of(host).is_present(os.environ)]


def caveats(host: str) -> Iterator[Finding]:
    title = hosts.TITLES[host]
    if host in hosts.UNTRIED:
        yield warning(f"Support for {title} was not tried on the real client.", "Please report what you find.")
    if host in hosts.NO_USAGE:
        yield warning(f"{title} gives no usage signal, so it is never paused.", "It only gets handoffs.")


def known_profiles(paths: Paths, host: str) -> list[Path]:
    """The active profile, then each other one that `init` has guarded."""
    return list(dict.fromkeys([hosts.installer_of(host).settings_file(os.environ), *profiles.recorded(paths, host)]))


def show_plan(plan: Plan, *, diffs: bool = False) -> None:
    for change in plan.changes:
        click.echo(f"  {_verb(change):<7}{change.path}")
        if diffs and change.before is not None and change.after is not None:
            for line in change.diff().splitlines():
                click.secho(f"         {line}", fg="green" if line.startswith("+") else "red")
    for folder in plan.doomed_folders:
        click.echo(f"  remove {folder}")
    for note in plan.notes:
        click.secho(f"  {note}", fg="yellow")


def show_failure(host: str, error: Exception) -> None:
    click.secho(f"{hosts.TITLES[host]}: {error}", fg="red", err=True)


def _verb(change: Change) -> str:
    return "create" if change.before is None else "remove" if change.after is None else "edit"
