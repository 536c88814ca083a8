import time
from concurrent.futures import ThreadPoolExecutor, wait

import click

from tideover import hosts, spinner, wording
from tideover.errors import UserError
from tideover.hosts.installer import Options
from tideover.quota.readings import HOUR
from tideover.setup import sandbox
from tideover.setup.sandbox import Sandbox, StandIn

PROMPT = "Rename Order.total to Order.amount, and keep the tests passing."
COMMANDS = (
    "git grep -n 'total'",
    "sed -i s/total/amount/ order.py",
    "sed -i s/total/amount/ invoice.py",
    "pytest tests/test_order.py",
    "sed -i s/total/amount/ tests/*.py",
    "pytest",
    "git diff --stat",
)
USED_AT_START = 94
SECONDS_TO_RESET = 6
SECONDS_PER_STEP = 0.3
HOOKS_BEFORE_PAUSE = 8


@click.command()
def command() -> None:
    """Watch a pause and a resume, with a stand-in agent.

    The hooks are the real ones, in a sandbox. It needs no account, and changes nothing.
    """
    with sandbox.temporary() as place:
        agent = _guarded_agent(place)
        try:
            _work(agent, place)
        except UserError as error:
            raise UserError(f"The demo did not finish, because {error}. Run `tideover doctor`.") from error


def _guarded_agent(place: Sandbox) -> StandIn:
    installer = hosts.installer_of(next(iter(hosts.TITLES)))
    settings = place.root / "profile" / "settings.json"
    installer.plan_install(settings, place.paths, Options(statusline=False), env={}).apply()
    agent = installer.stand_in(settings, place)
    assert agent
    return agent


def _work(agent: StandIn, place: Sandbox) -> None:
    started = time.time()
    agent.prompt(PROMPT)
    # Where a hook is slow to start, the limit must not reset before the agent has reached it.
    seconds = SECONDS_TO_RESET + int(HOOKS_BEFORE_PAUSE * (time.time() - started))
    click.secho(f"A stand-in agent is near its 5-hour limit, which resets in {seconds} seconds.", dim=True)
    click.secho(f"\n> {PROMPT}\n", bold=True)
    used, resets_at = USED_AT_START, time.time() + seconds
    agent.report_usage(used, resets_at)
    for shell_command in COMMANDS:
        time.sleep(SECONDS_PER_STEP)
        if time.time() >= resets_at:
            used, resets_at = 0, resets_at + 5 * HOUR
        used += 1
        if used >= 100:
            raise UserError("the agent ran into its limit")
        click.echo(f"  {_meter(used)}  {shell_command}")
        agent.act(shell_command)
        agent.report_usage(used, resets_at)
        _ask(agent, place, resets_at)
    click.secho(f"\nAll {len(COMMANDS)} steps ran once, in one turn, and no request was refused.", bold=True)


def _ask(agent: StandIn, place: Sandbox, resets_at: float) -> None:
    """Asks for the next request. A new handoff is the sign that the guard has paused it."""
    earlier = place.handoffs()
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(agent.ask)
        is_held = False
        while not is_held and wait([answer], timeout=0.1).not_done:
            is_held = place.handoffs() != earlier
        if is_held:
            left = wording.duration(resets_at - time.time())
            click.secho(f"\n  Held: the next request might cross the pause line. The reset is in {left}.", fg="yellow")
            click.secho("  Waiting costs no tokens. A handoff is saved, in case the session is closed.", fg="yellow")
        with spinner.showing("Waiting for the reset"):
            answer.result()
    if is_held:
        click.secho("  The limit has reset, and the same turn continues.\n", fg="green")


def _meter(used: int) -> str:
    filled = used // 5
    return click.style(f"[{'#' * filled:.<20}] {used:>3}%", fg="yellow" if used >= 80 else "green")
