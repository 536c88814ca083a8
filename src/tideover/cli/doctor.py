import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from tideover import config, hosts, spinner
from tideover.cli._setup import caveats, hosts_argument, known_profiles, present_hosts
from tideover.config.settings import Settings
from tideover.errors import UserError
from tideover.notify import desktop, push
from tideover.paths import Paths, locate
from tideover.resume import switch
from tideover.setup import health, profiles, sandbox, selftest
from tideover.setup.findings import Finding, fault, ok, warning

COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@click.command()
@hosts_argument
@click.option("--no-toast", is_flag=True, help="Send no test notification.")
def command(names: tuple[str, ...], no_toast: bool) -> None:
    """Test the guard, and name each fault with its fix.

    It fires a real pause through the installed hooks, in a sandbox. The exit status is 0 only if the guard works.
    """
    paths = locate()
    present = present_hosts()
    chosen = names or [host for host in hosts.TITLES if host in present or profiles.recorded(paths, host)]
    own = list(health.examine(paths, os.getcwd(), os.environ, time.time()))
    own += switch.examine(paths)
    configured = config.load(paths.config, os.getcwd(), os.environ).settings
    if configured.relay_to and configured.relay_to not in hosts.TITLES:
        fix = f"Set it to one of {', '.join(hosts.TITLES)}. `tideover config` shows where it comes from."
        own.append(fault(f"relay.to is {configured.relay_to!r}, which is no agent.", fix))
    if not no_toast:
        with spinner.showing("Sending a test notification"):
            own += _test_notification(configured)
    if not chosen:
        own.append(fault("No agent was found.", "Install one, then run `tideover init`."))
    faults = _report("tideover", own)
    for host in chosen:
        known = known_profiles(paths, host)
        for settings in [settings for settings in known if settings.parent.is_dir()] or known[:1]:
            faults += _report(f"{hosts.TITLES[host]} ({settings.parent})", _examine(host, settings, paths))
    if faults:
        raise click.ClickException("The guard does not work as it should. The fixes are above.")
    click.secho("Handoffs work." if {*chosen} <= {*hosts.NO_USAGE} else "The guard works.", bold=True)


def _test_notification(settings: Settings) -> Iterator[Finding]:
    message = "tideover: test", "Notifications reach you here."
    if settings.notify_desktop:
        if problem := desktop.show(*message):
            fix = "Set notify.urls to be told some other way, and notify.desktop = false to stop trying."
            yield warning(f"No desktop notification could be shown ({problem}).", fix)
        else:
            yield ok("A test notification was sent to the desktop.")
    problems = push.send(settings.notify_urls, *message)
    yield from (
        fault(f"{problem}.", "Check it against Apprise's manual, and check the network.") for problem in problems
    )
    if settings.notify_urls and not problems:
        yield ok("A test notification was delivered to each of notify.urls.")


def _examine(host: str, settings: Path, paths: Paths) -> Iterator[Finding]:
    installer = hosts.installer_of(host)
    yield from caveats(host)
    try:
        yield from installer.examine(settings, paths, os.environ)
        with sandbox.temporary() as place:
            if agent := installer.stand_in(settings, place):
                yield selftest.run(agent, place, pauses=host not in hosts.NO_USAGE)
    except UserError as error:
        yield fault(str(error), fix="")  # such a message ends with its fix


def _awaited(findings: Iterator[Finding]) -> Iterator[Finding]:
    while True:
        with spinner.showing("Testing"):
            finding = next(findings, None)
        if finding is None:
            return
        yield finding


def _report(title: str, findings: Iterable[Finding]) -> int:
    """Prints each finding as it comes, and returns the number of faults."""
    click.secho(title, bold=True)
    faults = 0
    for finding in _awaited(iter(findings)):
        click.echo(f"  {click.style(f'{finding.level:<8}', fg=COLOURS[finding.level])} {finding.text}")
        if finding.fix:
            click.echo(f"  {'':<8} {finding.fix}")
        faults += finding.level == "fault"
    click.echo()
    return faults
