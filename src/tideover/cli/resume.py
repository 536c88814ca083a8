import os
import signal
import subprocess
import time

import click

from tideover import config, hosts, wording
from tideover.cli._sessions import find, refuse_in_agent_shell
from tideover.errors import UserError
from tideover.guard import handoffs
from tideover.paths import locate
from tideover.quota.budget import Budget
from tideover.quota.cost import NEW_AGENT_UNITS
from tideover.quota.meter import Spend
from tideover.resume import launch, ownership
from tideover.store.database import transaction
from tideover.store.records import Agent

HANDOFF_UNITS = 5000


@click.command()
@click.argument("prefix", metavar="[SESSION]", required=False)
@click.option("--fresh", is_flag=True, help="Start a new session from the handoff, which costs less.")
@click.option("--headless", is_flag=True, help="Run without the client's interface.")
def command(prefix: str | None, fresh: bool, headless: bool) -> None:
    """Continue a stopped session, as itself or from its handoff."""
    refuse_in_agent_shell("resume")
    paths = locate()
    with transaction(paths) as store:
        session = find(store, prefix)
        budget, main = store.budget(session.account), store.agent(session.id, "")
    short_id = session.id[:8]
    if session.running() and session.state == "working":
        raise UserError(f"Session {short_id} is still at work or held. `tideover release {short_id}` frees a hold.")
    if session.running() and not fresh:
        raise UserError(f"Session {short_id} is still open. Prompt it there, or close it, or use --fresh.")
    if session.successor:
        raise UserError(f"The job of session {short_id} has been taken over already. See `tideover status`.")

    settings = config.load(paths.config, session.project, os.environ).settings
    client = hosts.client_of(session.host)
    click.echo(_costs(budget, main, time.time()), err=True)
    if fresh:
        handoffs.save(paths, session.id, settings)
        start = launch.prepare(session, client.fresh_arguments(handoffs.briefing(paths, session), headless))
        ownership.take_over(paths, session.id, "a fresh session")
    else:
        start = launch.prepare(session, client.resume_arguments(session.id, settings.resume_continue_prompt, headless))
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the client's to handle
    started = time.time()
    try:
        status = subprocess.call(start.argv, cwd=start.cwd, env=start.env)
    except OSError as error:
        raise UserError(f"Cannot start {start.argv[0]}: {error.strerror}.") from error
    finally:
        with transaction(paths) as store:
            begun = any(s.prompted and s.seen_at >= started for s in store.sessions_in(session.project))
        if fresh and not begun:
            ownership.give_back(paths, session.id)
    raise click.exceptions.Exit(status)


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
