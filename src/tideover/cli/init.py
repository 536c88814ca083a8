import os
import sys
from pathlib import Path

import click

from tideover import hosts, spinner
from tideover.cli._setup import caveats, hosts_argument, present_hosts, show_failure, show_plan
from tideover.errors import UserError
from tideover.hosts.installer import Options
from tideover.paths import Paths, locate
from tideover.setup import environment, profiles


@click.command()
@hosts_argument
@click.option(
    "--statusline/--no-statusline",
    default=None,
    help="Show usage below your status line. By default only where the guard needs it for readings.",
)
@click.option(
    "--settings",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The settings file of the profile to guard, if not the active one.",
)
@click.option("--protocol", is_flag=True, help="Explain the wrap-up request in the agent's instruction file.")
@click.option("--mcp", is_flag=True, help="Give the agent tools to check the budget and to wait for a reset.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.pass_context
def command(
    ctx: click.Context,
    names: tuple[str, ...],
    statusline: bool | None,
    settings: Path | None,
    protocol: bool,
    mcp: bool,
    dry_run: bool,
) -> None:
    """Guard each HOST, or every agent that is found.

    It is safe to run again, and `tideover uninstall` undoes it.
    """
    if settings and len(names) > 1:
        raise click.UsageError("--settings is one agent's file, so name one HOST.")
    environment.require_lasting(Path(sys.prefix))
    chosen = list(names) or (list(hosts.TITLES)[:1] if settings else present_hosts())
    for host in () if names or settings else hosts.UNTRIED:
        if hosts.installer_of(host).is_present(os.environ):
            click.echo(f"{hosts.TITLES[host]} is left alone: its support is untried. `tideover init {host}` adds it.")
    if not chosen:
        tried = (title for host, title in hosts.TITLES.items() if host not in hosts.UNTRIED)
        click.echo(f"No agent was found ({', '.join(tried)}). Install one, then run `tideover init`.")
        if not dry_run:
            from tideover.cli import demo

            click.echo("Meanwhile, this is what tideover does.\n")
            ctx.invoke(demo.command)
        return

    paths, options = locate(), Options(statusline, protocol, mcp)
    failed = False
    for host in chosen:
        try:
            _guard(host, settings, paths, options, dry_run=dry_run)
        except UserError as error:
            show_failure(host, error)
            failed = True
    if failed:
        ctx.exit(1)
    gain = "get handoffs" if {*chosen} <= {*hosts.NO_USAGE} else "are guarded"
    click.echo("Nothing was changed." if dry_run else f"New sessions {gain}. `tideover doctor` tests that.")


def _guard(host: str, settings: Path | None, paths: Paths, options: Options, *, dry_run: bool) -> None:
    installer = hosts.installer_of(host)
    settings = Path(os.path.abspath(settings or installer.settings_file(os.environ)))
    with spinner.showing(f"Looking at {hosts.TITLES[host]}"):
        plan = installer.plan_install(settings, paths, options, os.environ)
    profiles.remember(plan, paths, host, settings)
    plan.mention(*caveats(host))
    state = "set up for handoffs" if host in hosts.NO_USAGE else "guarded"
    outcome = "is up to date" if plan.is_empty else f"would be {state}" if dry_run else f"is {state}"
    if not dry_run:
        plan.apply()
        paths.create()
    click.secho(f"{hosts.TITLES[host]} {outcome} ({settings.parent})", bold=True)
    show_plan(plan, diffs=dry_run)
