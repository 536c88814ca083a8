"""The wall, hit in spite of the guard: something that it cannot see has spent the quota."""

import os
import time

from tideover import hosts, processes, wording
from tideover.guard import relaying, sensing, signals, stop
from tideover.guard.hold import AFTER_RESET, LOOK_AGAIN, TICK
from tideover.guard.visit import Call, Visit, visiting
from tideover.hosts.wire import Wall
from tideover.quota.admission import WALL
from tideover.quota.readings import HOUR, SAME_RESET, Reading
from tideover.store.records import Session

TRANSCRIPT_DELAY = 2
PROSE_ROUNDING = 60
FIRST_GUESS = HOUR / 4  # for a reset that nothing names; it doubles with each resume


def identify(call: Call) -> Wall | None:
    """The transcript has the fields that a failure event may lack, but can trail it."""
    event, deadline = call.event, time.time() + TRANSCRIPT_DELAY
    # A client that waits for this hook writes nothing meanwhile.
    while event.wall and not event.wall.exact and event.wake_by != "command" and time.time() < deadline:
        turn = hosts.wire_of(call.host).progress(event.agent_transcript or event.transcript, -1).turn
        if isinstance(turn, Wall):
            return turn if turn.exact else event.wall
        if turn in (None, "failed"):
            break
        time.sleep(0.1)
    return event.wall


def hit(visit: Visit, wall: Wall) -> None:
    session, event = visit.session, visit.event
    reading = _window(visit, wall)
    why = "stopped at a spending limit, which waiting does not lift."
    if not wall.cap:
        reset = "resets" if wall.resets_at or reading.name in visit.budget.meters else "is tried again"
        moment = wording.when(reading.resets_at, visit.now)
        why = f"stopped at the {wording.limit(reading)}, which refused a request. It {reset} at {moment}."
        if reading.name in visit.budget.meters:
            sensing.take_readings(visit, [reading])
    visit.announce("wall", reading, f"{why.removesuffix('.')}{relaying.offer(visit)}.")
    visit.save_handoff(why)
    if event.agent:
        session.stopped_agents = list(dict.fromkeys([*session.stopped_agents, event.agent]))
        return
    if session.state != "stopped" and event.kind != "usage":  # whoever finds it later has plans of their own
        relaying.start_if_wanted(visit)
    session.state, session.stop_window, session.resets_at = "stopped", reading.name, reading.resets_at
    session.stop_account, session.stop_used = visit.account.id, 0 if wall.cap else WALL
    if wall.cap or visit.resuming_forbidden:
        session.revival = ""
    if wall.cap or stop.reason(visit, reading) or not session.attended:
        session.stop_reason = why
    elif session.revival and event.wake_by and reading.resets_at - visit.now >= event.continues_within:
        session.waker = os.getpid()
        _show_waking(visit)
        if event.wake_by == "command":
            visit.later("wake", str(session.waker))


def has_reset(visit: Visit) -> bool:
    """Whether the window that stopped the session is open again, on time or early."""
    return stop.was_reset_early(visit) or visit.now >= visit.session.resets_at + AFTER_RESET


def await_reset(call: Call, waker: int) -> str:
    """The prompt that wakes the idle session. Empty if that has stopped being this waker's job."""
    while not os.path.exists(call.paths.off_switch):
        wakes = signals.wake_count(call.paths)
        with visiting(call._replace(event=call.event._replace(kind="usage"))) as visit:
            session = visit.session
            if session.waker != waker:
                return ""
            being_relayed = session.awaits_successor()  # a relay that fails gives the job back
            if not being_relayed and (not _awaits_waking(session) or has_reset(visit)):
                session.waker = 0
                signals.clear_banner(call.paths, session.id)
                return f"[tideover] {call.settings.resume_continue_prompt}" if _awaits_waking(session) else ""
            _show_waking(visit)
            sensing.probe_if_due(visit, sensing.PROBE_WHILE_HELD)
        until = visit.now + LOOK_AGAIN
        if not being_relayed:
            until = min(until, session.resets_at + AFTER_RESET)
        while visit.now - 1 <= time.time() < until and signals.wake_count(call.paths) == wakes:
            if not processes.alive(session.pid):
                return ""
            time.sleep(TICK)
    signals.clear_banner(call.paths, call.event.session)
    return ""


def _awaits_waking(session: Session) -> bool:
    return session.state == "stopped" and session.revival == "armed" and not session.successor and session.running()


def _show_waking(visit: Visit) -> None:
    session = visit.session
    moment, short_id = wording.when(session.resets_at, visit.now), wording.short_id(session.id)
    text = f"continuing after the {stop.limit(visit)}, at {moment}. `tideover cancel {short_id}` prevents that."
    signals.show_banner(visit.paths, session.id, text, visit.now, session.waker)


def _window(visit: Visit, wall: Wall) -> Reading:
    """The window that refused, as full. Fields outrank our readings, which outrank prose."""
    model = visit.agent.model or visit.main.model
    known = [meter.reading for meter in visit.budget.current(visit.now) if meter.reading.covers(model)]
    named = [r for r in known if r.name == wall.window or abs(r.resets_at - wall.resets_at) <= SAME_RESET]
    full = [reading for reading in known if reading.used >= WALL]
    reading = max(named or full, key=lambda r: (r.name == wall.window, r.used >= WALL, r.resets_at), default=None)
    if reading is None or (wall.window and reading.name != wall.window):
        guess = visit.now + FIRST_GUESS * 2 ** min(visit.session.chain, 4)
        resets_at = wall.resets_at + PROSE_ROUNDING if wall.resets_at else guess
        reading = Reading(wall.window or "usage", WALL, resets_at, 0, visit.now, "")
    resets_at = wall.resets_at if wall.exact else reading.resets_at
    return reading._replace(used=max(WALL, reading.used), resets_at=resets_at, at=visit.now, source="refusal")
