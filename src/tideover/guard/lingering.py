"""What a hook stays on to do once its answer is decided: carrying out a stop, or keeping its client waiting."""

import os
import time

from tideover import processes
from tideover.guard import hold, sensing, signals, stop, wall
from tideover.guard.visit import Call, visiting
from tideover.hosts.wire import Reply

DRAIN_SECONDS = 300
ABANDONED_AFTER = 540  # a little under the time that a client gives background agents
SIGNAL_GRACE = 5
LAST_OUTPUT = 1  # time for a client to print what it was shown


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
