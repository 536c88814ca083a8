import os
import shutil
from contextlib import suppress
from pathlib import Path

import click

from tideover import hosts
from tideover.cli._sessions import refuse_in_agent_shell
from tideover.cli._setup import hosts_argument, known_profiles, show_failure, show_plan
from tideover.errors import UserError
from tideover.paths import Paths, locate
from tideover.resume import switch
from tideover.setup import profiles


@click.command()
@hosts_argument
@click.option("--purge", is_flag=True, help="Also delete tideover's state, handoffs and settings.")
def command(names: tuple[str, ...], purge: bool) -> None:
    """Undo `init` in every profile of each HOST, or of all.

    Your own edits since then are kept.
    """
    refuse_in_agent_shell("uninstall")
    paths = locate()
    if purge and (others := [host for host in hosts.TITLES if names and host not in names]):
        raise click.UsageError(f"--purge deletes the state that {', '.join(others)} would still use. Name no HOST.")
    failed = False
    for host in names or hosts.TITLES:
        for settings in known_profiles(paths, host):
            try:
                _unguard(host, settings, paths)
            except UserError as error:
                show_failure(host, error)
                failed = True
    switch.let_go(paths, names or tuple(hosts.TITLES))
    if not any(profiles.recorded(paths, host) for host in hosts.TITLES) and switch.turn_off(paths):
        click.echo("The watchdog's service is removed.")
    if failed:
        raise click.exceptions.Exit(1)
    if purge:
        _purge(paths)
        click.echo("tideover's state, handoffs and settings are deleted.")
        if os.path.isdir(paths.state):
            click.echo(f"{paths.state} holds other files, which were left.")
    elif os.path.isdir(paths.state):
        click.echo(f"Handoffs and history are kept in {paths.state}. `tideover uninstall --purge` deletes them.")


def _unguard(host: str, settings: Path, paths: Paths) -> None:
    plan = hosts.installer_of(host).plan_uninstall(settings, paths)
    outcome = "was not guarded" if plan.is_empty else "is no longer guarded"
    profiles.forget(plan, paths, host, settings)
    plan.apply()
    click.secho(f"{hosts.TITLES[host]} {outcome} ({settings.parent})", bold=True)
    show_plan(plan)


def _purge(paths: Paths) -> None:
    """Deletes by name, because TIDEOVER_STATE_DIR may be a folder that holds the user's own files too."""
    for file in map(Path, (paths.store, paths.fault_log)):
        for path in file.parent.glob(f"{file.name}*"):  # with SQLite's journals, and older copies
            _delete(path)
    for name in (paths.off_switch, paths.handoffs, paths.run, paths.watchdog, paths.config):
        _delete(Path(name))
    for folder in (Path(paths.config).parent, Path(paths.state)):
        with suppress(OSError):
            folder.rmdir()


def _delete(path: Path) -> None:
    try:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot delete {path}: {error.strerror}. Close any running agents, then try again.") from error
