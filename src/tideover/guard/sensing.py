"""Bringing the budget up to date: tokens from transcripts, readings from clients, and when to probe."""

from collections.abc import Iterable

from tideover.guard import counting, outlook, signals
from tideover.guard.visit import Visit
from tideover.hosts.wire import Response
from tideover.paths import Paths
from tideover.quota.budget import JUST_ANSWERED, Budget
from tideover.quota.cost import NEW_AGENT_UNITS
from tideover.quota.meter import Spend
from tideover.quota.readings import HOUR, Reading
from tideover.store import history
from tideover.store.database import Store
from tideover.store.records import Agent

PROBE_ROUTINELY = 300
PROBE_WHILE_HELD = 180
PROBE_IN_DOUBT = 75  # a reading older than this may have stopped coming
PROBE_BACKOFF = 120


def catch_up(visit: Visit) -> None:
    """Book what every agent of the account has spent since anyone last looked."""
    for agent in visit.agents.values():
        if not agent.transcript:
            continue
        progress = visit.wire.progress(agent.transcript, agent.offset)
        if progress.offset == agent.offset:
            continue
        for response in filter(Response.is_sound, progress.responses):
            _book(visit, agent, response)
        if progress.compacted:
            agent.past = agent.conversation._replace(context=1, cached=0)
        if progress.awaiting is not None:
            agent.awaiting = progress.awaiting
        if progress.delegating is not None:
            agent.delegating = progress.delegating
        if agent is visit.main:
            visit.session.context_window = progress.context_window or visit.session.context_window
        agent.offset = progress.offset
        visit.store.save_agent(agent)
        take_readings(visit, [reading._replace(at=reading.at or agent.answered_at) for reading in progress.readings])
    counting.read(visit)


def next_units(visit: Visit, agent: Agent, at: float) -> float:
    """What an agent's next request would take, if it were sent then."""
    if agent.conversation.context:
        return agent.conversation.next_units(at)
    if not agent.transcript:  # its tokens will never be known, and a rate can be learned only from some amount
        return visit.budget.opening or NEW_AGENT_UNITS
    return visit.main.conversation.offspring_units() if agent.id else visit.budget.opening


def take_report(visit: Visit) -> None:
    """Merge the readings that the event carries."""
    session, event = visit.session, visit.event
    report = " ".join([event.activity, *(f"{reading.used}@{reading.resets_at}" for reading in event.readings)])
    # An idle client repeats itself, and a module that works has said it all before the status line does.
    if not event.readings or report == session.report or (session.pushes and not event.pushed and _recent(visit)):
        return
    fresh = event.pushed or session.activity not in ("", event.activity)
    if fresh or session.answered_by in ("", visit.account.id):  # or it is repeating the last account's
        take_readings(visit, [reading._replace(fresh=fresh, at=visit.now) for reading in event.readings])
        session.answered_by = visit.account.id
    session.report, session.pushes = report, event.pushed
    session.activity = "" if event.pushed else event.activity


def observe(
    paths: Paths, store: Store, account: str, budget: Budget, readings: Iterable[Reading], prior: float, now: float
) -> None:
    for reading in readings:
        meter = budget.meters.get(reading.name)
        before = meter and meter.reading
        if before and reading.at < before.at <= now:  # it reached us late, so it can raise the meter but not lower it
            reading = reading._replace(fresh=False)
        if not budget.observe(reading, prior, now):
            continue
        if before and before.expired(now):
            history.add_reset(store, account, before)
        if not before or before.expired(now) or before.used != reading.used:
            history.add_sample(store, account, reading)
        if budget.waiters:
            signals.wake_holders(paths)


def probe_if_due(visit: Visit, interval: float) -> None:
    """Claim the account's one probe. It runs in the background, so it never delays a request."""
    budget = visit.budget
    if not visit.metered or visit.allowance or visit.in_sandbox:
        return
    if budget.probe_failures:
        interval = max(interval, min(HOUR, PROBE_BACKOFF * 2 ** (budget.probe_failures - 1)))
    if not 0 <= visit.now - budget.probed_at < interval:
        budget.probed_at = visit.now
        visit.later("probe")


def probe_routinely(visit: Visit) -> None:
    ages = [meter.reading.age(visit.now) for meter in visit.budget.current(visit.now)]
    if _reckoning_runs_ahead(visit):
        probe_if_due(visit, visit.account.probe_gap)
    else:
        probe_if_due(visit, PROBE_ROUTINELY if ages and min(ages) < PROBE_IN_DOUBT else PROBE_IN_DOUBT * 2)


def _reckoning_runs_ahead(visit: Visit) -> bool:
    """Whether, past the first warning, spending that no reading has shown has used a third of what was left."""
    for meter in visit.budget.meters.values():
        reading, line = meter.reading, outlook.pause_line(visit.settings, meter.reading)
        if reading.expired(visit.now) and visit.account.polled:  # the others wait for a reading from the new window
            if visit.budget.probed_at < max(reading.resets_at, meter.scouted_at) + visit.account.probe_gap:
                return True
            continue  # a window can go for good
        if len(meter.unread()) < 2:  # the reading for one response may still be on its way
            continue
        level, warning = meter.level(visit.now), min(outlook.warn_levels(visit.settings, reading), default=0)
        if reading.expired(visit.now) or (level >= min(warning, line - 10) and 3 * level >= line + 2 * reading.used):
            return True
    return False


def take_readings(visit: Visit, readings: Iterable[Reading]) -> None:
    observe(visit.paths, visit.store, visit.account.id, visit.budget, readings, visit.account.prior, visit.now)


def _recent(visit: Visit) -> bool:
    """Whether the readings hold what the status line says, as they do unless the module has died."""
    known = {meter.reading.name: meter.reading.used for meter in visit.budget.current(visit.now)}
    return all(reading.used < known.get(reading.name, -1) + 2 for reading in visit.event.readings)


def _book(visit: Visit, agent: Agent, response: Response) -> None:
    at, units, model = min(response.at, visit.now), response.tokens.units, response.model or agent.model
    if response.id == agent.answer:  # more rows of a response that is already booked
        spend = Spend(model, max(0, units - agent.answer_units), 0)
        agent.calls = [*agent.calls, *response.calls]
    else:
        spend = Spend(model, units)
        if agent.offset >= 0 and not (agent.id or agent.conversation.context):
            visit.budget.opened(units)
        elif agent.conversation.context > 1:  # 1 stands for a compacted context, whose size is unknown
            visit.budget.compare(agent.conversation.next_units(at), units)
        agent.calls, agent.answer_units, agent.answered_at = response.calls, 0, at
        agent.answers += 1
        agent.past = agent.conversation.after(response.tokens, at, response.cache_life)
    agent.answer, agent.answer_units, agent.model = response.id, max(units, agent.answer_units), model
    agent.seen_at = max(agent.seen_at, at)
    visit.budget.seats.pop(agent.unseated_key, None)
    is_history = agent.offset < 0 and visit.now - at > JUST_ANSWERED
    if spend.units and not is_history:
        visit.budget.answered(agent.key, spend, at)
        history.add_spend(visit.store, visit.account.id, agent.session, spend.units, at)
