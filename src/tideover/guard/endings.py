"""The ends of agents, turns and sessions, and what a stop still has to do after it is decided."""

import os
import time

from tideover.guard import context, gate, hold, prompts, sensing, signals, stop
from tideover.guard.visit import Call, Visit, visiting
from tideover.hosts.wire import Reply
from tideover.quota.readings import DAY
from tideover.store import history

DRAIN_SECONDS = 300
ABANDONED_AFTER = 540  # a little under the time that a client gives background agents
SIGNAL_GRACE = 5


def agent_ended(visit: Visit) -> Reply:
    visit.agent.active = False
    visit.budget.seats.pop(visit.agent.unseated_key, None)
    visit.budget.presume_answered(visit.agent.key, visit.now)
    return Reply()


def failed(visit: Visit) -> Reply:
    visit.budget.seats.pop(visit.agent.key, None)
    agent_ended(visit)
    if not visit.event.agent:
        visit.session.state = "idle"
    return Reply()


def turn_ended(visit: Visit) -> Reply:
    session = visit.session
    agent_ended(visit)
    if visit.event.scheduled is not None:
        session.scheduled = [prompt[: prompts.SCHEDULED_OPENING] for prompt in visit.event.scheduled]
    stop.lapse(visit)
    if session.stop_reason:
        return stop.now(visit)
    context.watch(visit)
    if session.context_stage == "asked":
        session.context_stage, session.state = "done", "idle"
        visit.save_handoff("saved this because the context window was nearly full.")
        return Reply(notice='tideover: the context is nearly full. "continue" in a new session picks up the handoff.')
    if session.context_stage == "saved" and gate.fits(visit) and (request := context.wrap_up(visit)):
        return Reply(context=request)
    if not visit.subagents():
        session.state, session.unfinished = "idle", False
    return Reply()


def session_ended(visit: Visit) -> Reply:
    session = visit.session
    for agent in [visit.main, *visit.subagents()]:
        agent.active = False
        visit.budget.seats.pop(agent.key, None)
        visit.store.save_agent(agent)
    visit.budget.leases.pop(session.id, None)
    signals.revoke_lease(visit.paths, session.id)
    signals.clear_banner(visit.paths, session.id)
    tidying = history.Happening(visit.now, "tidy", "", "", "", "")
    if not visit.call.env.get("TIDEOVER_SANDBOX") and history.record(visit.store, f"tidy {visit.now // DAY}", tidying):
        visit.later("tidy")
    if session.state != "stopped":
        session.state = "closed"
        return Reply()
    return Reply() if session.attended else Reply(stop=stop.message(visit, session.stop_reason))


def follow_through(call: Call, reply: Reply) -> Reply:
    """The slow part of an answer, done with the store unlocked."""
    event = call.event
    if event.agent or event.kind == "end":
        return reply
    if reply.stop:
        from tideover.guard import handoffs

        if not event.attended:
            _drain(call)
        handoffs.save_or_log(call)
        if not event.attended and event.pid:
            _signal(call)
    elif event.kind == "turn_end" and event.background and not reply.context:
        _keep_client_waiting(call)
    return reply


def _drain(call: Call) -> None:
    """Let the other agents finish the tools that they are running. Each stops at its next step."""
    deadline = time.time() + DRAIN_SECONDS
    while time.time() < deadline:
        with visiting(call) as visit:
            if not visit.subagents():
                return
            signals.wake_holders(call.paths)
        if not hold.sleep(call, time.time() + 0.5, signals.wake_count(call.paths)):
            return


def _signal(call: Call) -> None:
    """Every answer that ends a headless run lets it exit 0. Only a signal does not."""
    import signal

    os.kill(call.event.pid, signal.SIGTERM)
    hold.sleep(call, time.time() + SIGNAL_GRACE, signals.wake_count(call.paths))


def _keep_client_waiting(call: Call) -> None:
    """Stay in the turn until a background agent ends, so that the client does not give up on held ones."""
    deadline = time.time() + ABANDONED_AFTER
    while time.time() < deadline:
        with visiting(call) as visit:
            sensing.catch_up(visit)
            if len(visit.subagents()) < call.event.background:
                return
            waiting = any(waiter.session == visit.session.id for waiter in visit.budget.waiters.values())
        if waiting:
            deadline = time.time() + ABANDONED_AFTER
        if not hold.sleep(call, time.time() + (5 if waiting else 1), signals.wake_count(call.paths)):
            return
