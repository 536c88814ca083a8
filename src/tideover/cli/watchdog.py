import sys
import time

import click

from tideover import spinner
from tideover.cli._sessions import refuse_in_agent_shell
from tideover.errors import UserError
from tideover.paths import Paths, locate
from tideover.resume import journal, watchdog

START_SECONDS = 10
LOG_LINES = 10


@click.group()
def command() -> None:
    """Revive jobs whose client has died or stopped."""


@command.command()
@click.option(
    "--mode",
    type=click.Choice(["auto", "ask"], case_sensitive=False),
    help="auto (the default) revives after a cancel window; ask only notifies.",
)
def on(mode: str | None) -> None:
    """Register it as a service of your own, and start it."""
    from pathlib import Path

    from tideover.resume import services, switch
    from tideover.setup.environment import require_lasting

    refuse_in_agent_shell("watchdog on")
    require_lasting(Path(sys.prefix))
    paths = locate()
    mode = mode or ("ask" if watchdog.mode(paths) == "ask" else "auto")
    switch.save_mode(paths, mode)
    if pending := list(watchdog.rehearse(paths)):  # before the service can act on them
        click.echo("These jobs were cut short already. `tideover cancel` keeps them closed.")
        click.echo("".join(f"  {line}\n" for line in pending))
    service = services.native(paths)
    try:
        services.register(service)
    except UserError as error:
        click.echo(f"watchdog.mode is {mode}, but {service.manager} did not take the service. {error}")
        if sys.platform == "win32":  # it has no cron
            raise UserError("Keep `tideover watchdog run` open in a terminal instead.") from error
        click.echo(f"Add this line with `crontab -e` instead:\n\n{services.cron_line(paths, sys.executable)}")
        return
    if not _has_started(paths):
        raise UserError(f"{service.manager} took {service.file}, but it has not started. See that manager's log.")
    click.echo(f"The watchdog is on, in {mode} mode, under {service.manager} ({service.file}).")
    if mode == "auto":
        click.echo("It starts agents with nobody watching. `tideover cancel` calls off a revive.")


@spinner.showing("Waiting for the watchdog to start")
def _has_started(paths: Paths) -> bool:
    deadline = time.time() + START_SECONDS
    while not journal.living_watchdog(paths):
        if time.time() > deadline:
            return False
        time.sleep(0.1)
    return True


@command.command()
def off() -> None:
    """Stop it, and remove its service."""
    from tideover.resume import switch

    paths = locate()
    was_on = watchdog.mode(paths) != "off"
    if not switch.turn_off(paths) and was_on:
        click.echo("If you gave it a line in your crontab, remove that.")
    click.echo("The watchdog is off.")


@command.command()
def status() -> None:
    """Show whether it is running, what is pending and what it last did."""
    paths = locate()
    mode, pid = watchdog.mode(paths), journal.living_watchdog(paths)
    click.echo(f"Mode: {mode}. The watchdog is {f'running, as pid {pid}' if pid else 'not running'}.")
    for line in watchdog.rehearse(paths):
        click.echo(line)
    if (log := journal.log_file(paths)).exists():
        click.secho(f"\n{log}", bold=True)
        click.echo("\n".join(log.read_text(encoding="utf-8", errors="replace").splitlines()[-LOG_LINES:]))


@command.command()
@click.option("--once", is_flag=True, help="Look once, and leave.")
@click.option("--dry-run", is_flag=True, help="Print what it would run, and change nothing.")
@click.option("--state", hidden=True)
@click.option("--config", "config_file", hidden=True)
def run(once: bool, dry_run: bool, state: str | None, config_file: str | None) -> None:
    """Keep watch. This is what the service runs."""
    paths = Paths(state, config_file) if state and config_file else locate()
    if dry_run:
        click.echo("\n".join(watchdog.rehearse(paths)) or "There is nothing to revive.")
        return
    refuse_in_agent_shell("watchdog run")
    if watchdog.mode(paths) == "off":
        click.echo("watchdog.mode is off. `tideover watchdog on` switches it on.")
    elif once:
        watchdog.Watchdog(paths).look()
    else:
        watchdog.Watchdog(paths).run()
