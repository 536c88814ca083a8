"""Which part of the guard answers which event."""

from tideover.guard import (
    asides,
    commands,
    context,
    endings,
    lease,
    lingering,
    notices,
    outlook,
    phrases,
    revival,
    sensing,
    wall,
)
from tideover.guard.hold import Cancelled, Hold
from tideover.guard.visit import Call, Visit, visiting
from tideover.hosts.wire import Reply

REQUESTS = ("prompt", "step", "launch", "spawn", "compact")


def handle(call: Call) -> Reply:
    try:
        return _answer(call)
    except Cancelled:
        return Reply(stop="tideover has stopped waiting, as the turn was cancelled.")


def _answer(call: Call) -> Reply:
    if call.event.kind == "overflow":
        return _overflow(call)
    if call.event.kind in REQUESTS:
        reply = _request(call)
    else:
        call = call._replace(event=call.event._replace(wall=wall.identify(call)))
        with visiting(call) as visit:
            sensing.catch_up(visit)
            reply = HANDLERS[call.event.kind](visit)
    reply = lingering.follow_through(call, reply)
    while reply.stop and not call.event.can_stop:
        if call.event.show:
            call.event.show(f"{reply.stop} This client lets no hook end a turn, so press Ctrl-C.")
        reply = lingering.follow_through(call, Hold(call).run()) if lingering.outlast_stop(call) else Reply()
    if call.event.deaf and (reply.notice or reply.context) and not call.event.agent:
        asides.keep(call, reply)
    return reply


def _request(call: Call) -> Reply:
    event = call.event
    if event.kind == "compact" and not event.agent:
        return _compaction(call)
    reply = Hold(call).run()
    if event.kind == "prompt" and not reply.stop and phrases.asks_to_continue(event.text):
        from tideover.guard import handoffs

        return handoffs.pick_up(call, reply)
    return reply


def _compaction(call: Call) -> Reply:
    from tideover.guard import handoffs

    with visiting(call) as visit:
        before = visit.session.state, visit.session.unfinished, visit.main.active
    handoffs.save_or_log(call, "saved this before the context was compacted.")
    reply = Hold(call).run()
    if not (call.event.automatic or reply.stop):  # a person's comes between turns, so no turn's end will follow
        with visiting(call) as visit:
            visit.session.state, visit.session.unfinished, visit.main.active = before
    return reply


def _overflow(call: Call) -> Reply:
    if not phrases.asks_to_continue(call.event.text):
        return Reply()
    from tideover.guard import handoffs

    return handoffs.overflow(call)


def _start(visit: Visit) -> Reply:
    if visit.new_client:
        revival.reopened(visit)
    if visit.session.state == "closed":
        visit.session.state = "idle"
    sensing.probe_routinely(visit)
    return Reply()


def _usage(visit: Visit) -> Reply:
    sensing.take_report(visit)
    context.watch(visit)
    leased = lease.review(visit)
    if not visit.event.pushed:
        return Reply(notice=notices.status_line(visit))
    if visit.main.active or visit.subagents():
        sensing.probe_routinely(visit)
    readings = (meter.reading for meter in visit.budget.current(visit.now))
    half_spent = any(reading.used >= outlook.pause_line(visit.settings, reading) / 2 for reading in readings)
    return Reply(leased=leased, near_line=not leased and (half_spent or bool(visit.subagents())))


def _command(visit: Visit) -> Reply:
    return Reply(notice=commands.run(visit), mid_turn=visit.event.attended and visit.main.active)


HANDLERS = {
    "start": _start,
    "usage": _usage,
    "aside": asides.speak,
    "command": _command,
    "escalation": revival.escalation,
    "turn_end": endings.turn_ended,
    "agent_end": endings.agent_ended,
    "failure": endings.failed,
    "interrupt": endings.failed,
    "end": endings.session_ended,
}
