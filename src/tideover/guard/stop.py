"""The stop: when waiting is not an option, the turn ends in a way that nobody takes for success."""

import os

from tideover import wording
from tideover.config.settings import Settings
from tideover.guard import notices, prompts, relaying, sensing
from tideover.guard.visit import Visit
from tideover.hosts.wire import Reply
from tideover.quota.readings import HOUR, LONGEST_WINDOW, SAME_RESET, Reading


def reason(visit: Visit, reading: Reading) -> str:
    """Why a pause for this window would be a stop. Empty if it would be a hold."""
    if reading.resets_at - visit.now > visit.settings.resume_max_wait_hours * HOUR:
        return f"that is more than resume.max_wait_hours ({visit.settings.resume_max_wait_hours:g}) away"
    return visit.resuming_forbidden


def is_coming(visit: Visit, reading: Reading) -> None:
    session = visit.session
    if not session.stop_reason:
        session.stop_reason = _explain(visit, reading)
        session.stop_window, session.resets_at = reading.name, reading.resets_at
        session.stop_account, session.stop_used = visit.account.id, reading.used


def lapse(visit: Visit) -> None:
    """A stop ends when the guard is lifted or, if resuming is allowed at all, when its window is out of the way."""
    session = visit.session
    if not session.stop_reason:
        return
    if visit.guarded:
        if visit.resuming_forbidden:
            return
        moved = bool(session.stop_window) and session.stop_account not in ("", visit.account.id)
        if not (visit.now >= session.resets_at or moved or was_reset_early(visit)):
            sensing.probe_if_due(visit, sensing.PROBE_WHILE_HELD)  # no response will bring a reading
            return
        session.chain, session.chained_at = session.chain + 1, session.resets_at
    session.stop_reason = ""
    session.reprieved = session.state != "stopped" and session.wrapped_up_for == session.resets_at


def was_reset_early(visit: Visit) -> bool:
    """Whether the provider has withdrawn the window that stopped the session, or dropped its meter."""
    session = visit.session
    meter = visit.budget.meters.get(session.stop_window)
    if meter is None or visit.allowance:  # our own count was low before a refusal too
        return False
    if meter.reading.expired(visit.now):
        return meter.reading.resets_at < session.resets_at - SAME_RESET
    return meter.reading.used < session.stop_used / 2


def if_stranded(visit: Visit) -> None:
    """A headless parent that is told of its stopped subagents, and only ends its turn, would pass for a success."""
    session = visit.session
    if session.attended or session.stopped_agents or visit.subagents() or not visit.guarded:
        return
    meter, session.stranded_by = visit.budget.meters.get(session.stranded_by), ""
    if meter and not meter.reading.expired(visit.now):
        is_coming(visit, meter.reading)


def still_binds(visit: Visit) -> bool:
    session = visit.session
    return session.cut_short and visit.guarded and visit.now < session.resets_at and not was_reset_early(visit)


def now(visit: Visit, reading: Reading | None = None) -> Reply:
    """End this agent's turn. `reading` explains a stop that concerns only this agent's model."""
    session, event = visit.session, visit.event
    why = session.stop_reason or (_explain(visit, reading) if reading else "")
    if event.agent:
        if event.agent not in session.stopped_agents:
            session.stopped_agents = [*session.stopped_agents, event.agent]
        if reading and not session.stop_reason:
            session.stranded_by = reading.name
        visit.save_handoff(why)
        if session.stop_reason and not event.can_stop:  # its parent may never ask again
            relaying.start_if_wanted(visit)
    else:
        session.state, session.cut_short = "stopped", True
        session.stop_reason = why
        if visit.resuming_forbidden:
            session.revival = ""
        if not prompts.typed(visit):  # a typed prompt stays in the input box
            prompts.keep_waiting(visit)
        if (meter := visit.budget.meters.get(session.stop_window)) and visit.announce("stop", meter.reading, why):
            relaying.start_if_wanted(visit)
    visit.agent.active = False
    return Reply(stop=message(visit, why))


def message(visit: Visit, why: str) -> str:
    short_id = wording.short_id(visit.session.id)
    # A person at the keyboard would otherwise have every prompt turned away for days, and not know what to do.
    sooner = f"; {notices.release_hint(visit)}" if visit.session.attended and not visit.event.agent else ""
    return (
        f"tideover {why} The work is not finished. `tideover resume {short_id}` continues it after the reset,"
        f" and `tideover handoff {short_id}` shows where it stands{relaying.offer(visit)}{sooner}."
    )


def handed_over(visit: Visit) -> Reply:
    visit.agent.active = False
    visit.session.state = "stopped"
    visit.session.stop_reason = "stopped this session, because another one has taken over its job."
    return Reply(stop=f"tideover {visit.session.stop_reason}")


def for_good(visit: Visit, why: str) -> Reply:
    """A stop that no reset ends."""
    session = visit.session
    session.stop_reason, session.stop_window, session.resets_at = why, "", visit.now + LONGEST_WINDOW
    session.state, session.revival, visit.agent.active = "stopped", "", False
    visit.report("stop", f"{session.id} {visit.now}", why)
    return Reply(stop=f"tideover {why} `tideover resume {wording.short_id(session.id)}` continues it.")


def limit(visit: Visit) -> str:
    """The one that stops the session."""
    meter = visit.budget.meters.get(visit.session.stop_window)
    return wording.limit(meter.reading) if meter else "usage limit"


def wrap_up(visit: Visit) -> str:
    visit.session.wrapped_up_for = visit.session.resets_at
    return wrap_up_request(
        visit, f"The {limit(visit)} is nearly used up, so the user's usage guard will end this turn shortly."
    )


def wrap_up_request(visit: Visit, cause: str) -> str:
    return wrap_up_order(visit.session.project, visit.settings, cause)


def wrap_up_order(project: str, settings: Settings, cause: str) -> str:
    from tideover.handoff.events import WRAP_UP_MARKER

    board = settings.handoff_board
    steps = ["Let running subagents and background tasks finish, or note each one's id and state."]
    if board and os.path.isfile(os.path.join(project, board)):
        steps.append(f"Bring the statuses in {board!r} up to date, and add tickets for new findings.")
    steps.append("Reply with notes for whoever continues: what is done, what is left, what to do next, what to avoid.")
    numbered = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    return f"{WRAP_UP_MARKER} {cause} Start no new work. In this order:\n{numbered}"


def aftermath(visit: Visit) -> str:
    """What the main agent must learn of an earlier stop. Its client reports a stopped subagent as completed."""
    session, notes = visit.session, []
    if session.stopped_agents:
        notes.append(
            f"[tideover] These subagents were cut short and did NOT finish, whatever their results"
            f" say: {', '.join(session.stopped_agents)}. Each keeps its context, and continues if sent a message."
        )
    if session.stop_reason:  # the handoff still needs both lists
        return "".join(notes)
    if session.reprieved:
        notes.append("[tideover] The stop is called off, so do not wrap up. Carry on with the work.")
    if session.waiting_prompts and prompts.from_owner(visit) and visit.main.key not in visit.budget.waiters:
        notes += ["[tideover] These messages arrived while the session was stopped:", *session.waiting_prompts]
        session.waiting_prompts = ()
    session.stopped_agents, session.reprieved = (), False
    return "\n\n".join(notes)


def _explain(visit: Visit, reading: Reading) -> str:
    state = f"{wording.limit(reading)} ({reading.used:.0f}% used)"
    cause = reason(visit, reading) or "this hook cannot wait that long"
    return f"stopped before the {state}. It resets at {wording.when(reading.resets_at, visit.now)}, and {cause}."
