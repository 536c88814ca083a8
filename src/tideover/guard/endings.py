"""The ends of agents, turns and sessions, and what a stop still has to do after it is decided."""

import os
import time

from tideover import processes
from tideover.guard import asides, context, gate, hold, prompts, revival, sensing, signals, stop, wall
from tideover.guard.visit import Call, Visit, visiting
from tideover.hosts.wire import Reply, Wall
from tideover.quota.readings import DAY
from tideover.store import history

DRAIN_SECONDS = 300
ABANDONED_AFTER = 540  # a little under the time that a client gives background agents
SIGNAL_GRACE = 5
LAST_OUTPUT = 1  # time for a client to print what it was shown


def agent_ended(visit: Visit) -> Reply:
    visit.agent.active = False
    visit.budget.seats.pop(visit.agent.unseated_key, None)
    visit.budget.presume_answered(visit.agent.key, visit.now)
    return Reply()


def failed(visit: Visit) -> Reply:
    visit.budget.seats.pop(visit.agent.key, None)
    agent_ended(visit)
    if visit.agent.turn and visit.agent.turn == visit.event.turn:
        visit.agent.turn = ""
        signals.wake_holders(visit.paths)
    session, event = visit.session, visit.event
    if event.wall:
        wall.hit(visit, event.wall)
    elif not event.agent:
        if session.state != "stopped":
            session.state = "idle"
        if event.kind == "failure" and not visit.metered:  # with no usage to go by, any failure may be the wall
            visit.save_handoff("saved this because the turn ended in an error.")
        if session.state == "stopped" and not session.attended:
            return Reply()  # a headless client takes the signal of our own stop for an interruption
        # A revived run that fails is tried again.
        if event.kind == "interrupt" or not (session.attempt or session.state == "stopped"):
            session.revival = ""
    return Reply()


def turn_ended(visit: Visit) -> Reply:
    session = visit.session
    agent_ended(visit)
    if visit.event.scheduled is not None:
        session.scheduled = [prompt[: prompts.SCHEDULED_OPENING] for prompt in visit.event.scheduled]
    unsaid, session.foretold = asides.last_words(visit), 0
    stop.lapse(visit)
    if session.reprieved and not session.stop_reason:  # it ended its turn only because we asked it to
        verdict = gate.next_verdict(visit)
        if not (visit.guarded and verdict.kind == "pause" and verdict.reading):
            return Reply(context=stop.aftermath(visit))
        session.reprieved = False
        stop.is_coming(visit, verdict.reading)
    stop.if_stranded(visit)
    if session.stop_reason:
        return stop.now(visit)
    context.watch(visit)
    if session.context_stage == "asked":
        session.context_stage, session.state = "done", "idle"
        revival.finished(visit)
        visit.save_handoff("saved this because the context window was nearly full.")
        return Reply(notice='tideover: the context is nearly full. "continue" in a new session picks up the handoff.')
    if session.context_stage == "saved" and gate.fits(visit) and (request := context.wrap_up(visit)):
        return Reply(context=request)
    if not visit.subagents():
        # One reply to a question, while the limit still stands, does not finish a stopped job.
        session.state, session.unfinished = "idle", session.unfinished and stop.still_binds(visit)
        revival.finished(visit)
    return Reply(notice=unsaid)


def session_ended(visit: Visit) -> Reply:
    session = visit.session
    # A headless client does not wait for its failure hook.
    if session.state == "working" and isinstance(turn := visit.wire.progress(session.transcript, -1).turn, Wall):
        wall.hit(visit, turn)
    if visit.event.deliberate and (session.attended or session.state != "stopped"):
        session.revival = ""
    if session.revival:
        cut_short = (agent.id for agent in visit.subagents())
        session.stopped_agents = list(dict.fromkeys([*session.stopped_agents, *cut_short]))
    session.birth = ""  # its process may live on, to serve other sessions
    for agent in [visit.main, *visit.subagents()]:
        agent.active = False
        visit.budget.seats.pop(agent.key, None)
        visit.store.save_agent(agent)
    visit.budget.leases.pop(session.id, None)
    signals.revoke_lease(visit.paths, session.id)
    signals.clear_banner(visit.paths, session.id)
    signals.withdraw_aside(visit.paths, visit.event.pid, session.id)
    tidying = history.Happening(visit.now, "tidy", "", "", "", "")
    if not visit.in_sandbox and history.record(visit.store, f"tidy {visit.now // DAY}", tidying):
        visit.later("tidy")
    if session.state != "stopped":
        session.state = "closed"
        return Reply()
    return Reply() if session.attended else Reply(stop=stop.message(visit, session.stop_reason))


def follow_through(call: Call, reply: Reply) -> Reply:
    """The slow part of an answer, done with the store unlocked."""
    event = call.event
    if event.kind == "end" or (event.agent and (event.can_stop or not reply.stop or not _ends_the_session(call))):
        return reply
    if reply.stop:
        from tideover.guard import handoffs

        if not event.attended:
            _drain(call)
        handoffs.save_or_log(call)
        if not event.attended and event.pid:
            _signal(call, reply.stop)
    elif event.wall and event.wake_by == "reply":
        return Reply(context=wall.await_reset(call, os.getpid()))
    elif event.kind == "turn_end" and event.background and not reply.context:
        _keep_client_waiting(call)
    return reply


def outlast_stop(call: Call) -> bool:
    """A hook that cannot end the turn stays until the stop is over. False if the guard was switched off."""
    with visiting(call) as visit:
        whole_session = bool(visit.session.stop_reason)
        reset = min((meter.reading.resets_at for meter in visit.budget.current(visit.now)), default=0)
    while True:
        wakes = signals.wake_count(call.paths)
        with visiting(call) as visit:
            hold.leave_if_turn_is_gone(visit)
            taken_over = bool(visit.session.successor)
            if not taken_over:
                stop.lapse(visit)
                if not visit.session.stop_reason and (whole_session or not visit.guarded or visit.now >= reset):
                    return True
        # Not even the off switch sets two agents to work on one job.
        if not hold.sleep(call, time.time() + hold.LOOK_AGAIN, wakes, even_if_off=taken_over):
            return False


def _ends_the_session(call: Call) -> bool:
    """A subagent that cannot be stopped keeps its parent waiting. Once nobody works, one of them stops them all."""
    while True:
        with visiting(call) as visit:
            hold.leave_if_turn_is_gone(visit)
            sensing.catch_up(visit)
            if visit.session.state == "stopped" and not visit.main.active:
                return False
            is_stopped = visit.guarded and call.event.agent in visit.session.stopped_agents
            if not (is_stopped or visit.session.successor):
                return False
            if not any(agent.active and not agent.delegating for agent in [visit.main, *visit.subagents()]):
                visit.session.state, visit.main.active = "stopped", False
                if meter := visit.budget.meters.get(visit.session.stop_window):
                    visit.announce("stop", meter.reading, visit.session.stop_reason)
                return True
        if not hold.sleep(call, time.time() + 1, signals.wake_count(call.paths)):
            return False


def _drain(call: Call) -> None:
    """Let the other agents finish the tools that they are running. Each stops at its next step."""
    deadline = time.time() + DRAIN_SECONDS
    while time.time() < deadline:
        with visiting(call) as visit:
            if all(agent.delegating for agent in visit.subagents()):
                return
            signals.wake_holders(call.paths)
        if not hold.sleep(call, time.time() + 0.5, signals.wake_count(call.paths)):
            return


def _signal(call: Call, why: str) -> None:
    """Every answer that ends a headless run lets it exit 0. Only a signal does not."""
    if call.event.hides_stop:
        processes.print_for(call.event.pid, why)
    elif call.event.show:
        call.event.show(why)
        time.sleep(LAST_OUTPUT)
    processes.end(call.event.pid, by_force=call.event.needs_killing)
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
