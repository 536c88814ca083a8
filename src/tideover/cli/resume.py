import os
import subprocess
import time

import click

from tideover import config, hosts, processes, wording
from tideover.cli._sessions import find, refuse_in_agent_shell, state
from tideover.config.settings import Settings
from tideover.errors import UserError
from tideover.guard import relaying, standing
from tideover.paths import locate
from tideover.quota.budget import Budget
from tideover.quota.cost import NEW_AGENT_UNITS
from tideover.quota.meter import Spend
from tideover.resume import launch, ownership, relay, remains
from tideover.store.database import transaction
from tideover.store.records import Agent, Session

HANDOFF_UNITS = 5000


@click.command()
@click.argument("prefix", metavar="[SESSION]", required=False)
@click.option(
    "--to", "host", type=click.Choice(list(hosts.TITLES), case_sensitive=False), help="Hand the job to this agent."
)
@click.option("--fresh", is_flag=True, help="Start a new session from the handoff, which costs less.")
@click.option("--headless", is_flag=True, help="Run without the client's interface.")
def command(prefix: str | None, host: str | None, fresh: bool, headless: bool) -> None:
    """Continue a job: in its own session, in a fresh one, or in another agent."""
    refuse_in_agent_shell("resume")
    paths = locate()
    with transaction(paths) as store:
        session = find(store, prefix)
        budget, main = store.budget(session.account), store.agent(session.id, "")
    budget.expire(processes.alive, time.time())
    # A client keeps no conversation if its first prompt was turned away, and deletes old ones.
    is_gone = bool(session.transcript) and not os.path.exists(session.transcript)
    host = host or (session.host if fresh or is_gone or remains.is_emptied(session) else None)
    _require_free(session, budget, host)
    settings = config.load(paths.config, session.project, os.environ).settings
    if not host or host == session.host:
        env = launch.environment(session)  # the limit may have been reset early, which no hook would have seen
        standing.record(paths, hosts.wire_of(session.host).account(env), standing.ask(session.host, env))
        click.echo(_costs(budget, main, time.time()), err=True)
    else:
        _require_quota(standing.look(paths, host, os.environ), hosts.TITLES[host], settings)
    if host:
        click.echo(f"Handing the job of session {wording.short_id(session.id)} to {hosts.TITLES[host]}.", err=True)
        raise click.exceptions.Exit(relay.hand_over(paths, session, host, settings, headless=headless, env={}))
    arguments = hosts.client_of(session.host).resume_arguments(session.id, settings.resume_continue_prompt, headless)
    start = launch.prepare(session, arguments)
    launch.leave_ctrl_c_to_client()
    try:
        raise click.exceptions.Exit(subprocess.call(start.argv, cwd=start.cwd, env=start.env))
    except OSError as error:
        raise UserError(f"Cannot start {start.argv[0]}: {error.strerror}.") from error


def _require_free(session: Session, budget: Budget, host: str | None) -> None:
    """`host` is the one that would get the job in a new session."""
    short_id, is_held = wording.short_id(session.id), bool(budget.paused(session.id))
    ownership.require_own(session)
    if not session.running():
        return
    if is_held and host in (None, session.host):
        raise UserError(
            f"Session {short_id} is held, and goes on by itself. `tideover release {short_id}` frees it now,"
            " and --to hands its job to another agent."
        )
    if state(session, budget) == "working":
        raise UserError(f"Session {short_id} is still at work. Interrupt it, or wait until it is paused.")
    if not host:
        raise UserError(f"Session {short_id} is still open. Prompt it there, or close it, or use --fresh.")


def _require_quota(heir: standing.Standing, name: str, settings: Settings) -> None:
    """Or the successor would only be held in its turn, and perhaps for longer."""
    now = time.time()
    if heir.metered and not relaying.has_room(heir.budget, settings, now):
        raise UserError(f"{name} has no quota either: {heir.describe(now)}. The job stays where it is.")


def _costs(budget: Budget, main: Agent, now: float) -> str:
    meter = min(budget.meters.values(), key=lambda meter: not meter.reading.is_short, default=None)

    def cost(units: float) -> str:
        if meter is None:
            return f"about {units:,.0f} tokens"
        return f"about {meter.cost([Spend(main.model, units, 0)]):.1f}% of the {wording.limit(meter.reading)}"

    conversation = main.conversation
    cache = "cached" if now < conversation.cold_at else "no longer cached"
    fresh = conversation.offspring_units() + HANDOFF_UNITS if conversation.context else NEW_AGENT_UNITS
    return (
        f"Resuming the session ({conversation.context:,} tokens, {cache}) costs {cost(conversation.next_units(now))}.\n"
        f"A fresh one from the handoff (--fresh) costs {cost(fresh)}."
    )
