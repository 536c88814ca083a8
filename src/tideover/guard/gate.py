"""One attempt to get a request through: go, wait or stop."""

from typing import NamedTuple

from tideover.guard import context, counting, notices, outlook, parking, prompts, revival, sensing, signals, stop
from tideover.guard.visit import Visit
from tideover.hosts.wire import Reply
from tideover.quota.admission import WALL, Verdict, decide
from tideover.quota.budget import SEAT_TIMEOUT, Request
from tideover.quota.readings import Reading

PRIORITIES = {"low": -1, "normal": 0, "high": 1}
BRIEF_SEAT = 15  # for a request that another tool call, or a permission prompt, may put off for long
PROMPT_QUEUED = 0.5  # time for a client to attach a prompt to the held request, once the prompt's hook has answered
DOUBT_BEFORE_STOP = 150  # time for a probe to overturn our own reckoning
FORESIGHT = 2  # how many requests ahead a pause is told of, where it cannot be shown once it has begun
BUNDLED_WITHIN = 3
ROOM_TO_WAKE = 1  # so that a reading which only sharpens an estimate does not end a hold for one request
WRAP_UP_REQUESTS = 2
WRAP_UP_POINTS = 1  # readings move in whole points, so a smaller reserve could be jumped over


class Wait(NamedTuple):
    request: Request
    verdict: Verdict


def arrive(visit: Visit) -> None:
    """An agent that asks again has had its last request answered, unless it is still in the same batch of calls."""
    agent, event, budget = visit.agent, visit.event, visit.budget
    agent.active = visit.session.prompted = True
    agent.turn, agent.delegating = event.turn, False
    revival.arm(visit)
    parking.arrive(visit)
    budget.seats.pop(agent.unseated_key, None)
    agent.admitted = agent.admitted and event.kind != "prompt" and agent.key in budget.seats
    if agent.admitted:
        return
    if event.kind == "step" and event.call in agent.calls:
        budget.seats.pop(agent.key, None)
        agent.calls = [call for call in agent.calls if call != event.call]
    elif event.kind in ("step", "launch"):
        budget.presume_answered(agent.key, visit.now)
    if event.kind == "step":
        launches = _launch_seats(visit, f"{agent.id}:{event.call}")
        budget.seats = {key: seat for key, seat in budget.seats.items() if key not in launches}


def attempt(visit: Visit, since: float, held_for: Reading | None) -> Reply | Wait:
    """`since` is when the request first asked, and `held_for` the window that has kept it since."""
    session, budget = visit.session, visit.budget
    request = _request(visit)
    if session.successor:
        return stop.handed_over(visit)
    if why := revival.out_of_turns(visit):
        return stop.for_good(visit, why)
    stop.lapse(visit)
    if visit.agent.admitted and visit.event.kind == "step":
        visit.agent.admitted = False
        return Reply()
    if not visit.guarded or _has_seat(visit, request, since):
        return _go(visit, request)
    if prompts.typed(visit):
        return _serve_person(visit, request, since, held_for)
    if session.stop_reason and (visit.event.agent or session.state == "stopped"):
        return stop.now(visit)

    verdict = decide(budget, _under(request, ROOM_TO_WAKE) if held_for else request, since, visit.now)
    if verdict.kind != "pause" and (parked := parking.verdict(visit)):
        return _wait_or_stop(visit, Wait(request, parked), since, held_for)
    if verdict.kind == "queue" and _is_bundled(visit, request, since):
        return _go(visit, request)
    wrap_up = False
    if reserve := _against_reserve(visit, request, since, held_for):
        if visit.event.agent:
            verdict = reserve
        elif reserve.kind == "pause" and not reserve.doubtful and reserve.reading:
            stop.is_coming(visit, reserve.reading)
    if session.stop_reason and session.wrapped_up_for != session.resets_at:
        wrap_up = visit.settings.handoff_wrap_up and visit.event.kind in ("step", "prompt")
        if visit.settings.handoff_wrap_up and visit.event.kind == "launch":  # the step after it asks for the wrap-up
            return Reply(declined="The usage limit is nearly reached.")
        if not wrap_up:
            return stop.now(visit)
    if verdict.kind != "go":
        return _wait_or_stop(visit, Wait(request, verdict), since, held_for)
    reply = _go(visit, request)
    return reply._replace(context=f"{reply.context}\n\n{stop.wrap_up(visit)}".strip()) if wrap_up else reply


def fits(visit: Visit) -> bool:
    """Whether one more request of this agent could go right now."""
    return not visit.guarded or next_verdict(visit).kind == "go"


def next_verdict(visit: Visit) -> Verdict:
    return decide(visit.budget, _request(visit), visit.now, visit.now)


def about_to_pause(visit: Visit, requests: int = FORESIGHT) -> Reading | None:
    """The window that will keep back one of this agent's next few requests, unless the turn has been told of it."""
    request = _request(visit)
    each = counting.share(visit) or 1  # until its price is learned, any request may take a point
    request = _under(request, 1 + (requests - 1) * each)._replace(units=request.units * requests)
    verdict = decide(visit.budget, request, visit.now, visit.now)
    if not (visit.guarded and visit.event.attended) or verdict.kind != "pause" or verdict.reading is None:
        return None
    return None if abs(verdict.reading.resets_at - visit.session.foretold) < 300 else verdict.reading


def _request(visit: Visit) -> Request:
    event, settings, agent = visit.event, visit.settings, visit.agent
    key, model, units = agent.key, agent.model or visit.main.model, sensing.next_units(visit, agent, visit.now)
    if event.kind == "launch":
        key, model = f"{visit.session.id} launch {agent.id}:{event.call}", event.model or model
        units = agent.conversation.offspring_units()
    lines = settings.thresholds_five_hour_pause, settings.thresholds_seven_day_pause
    priority = PRIORITIES[settings.priority]
    request = Request(key, model, units, *lines, priority, settings.pace_enabled, settings.projection_enabled)
    if share := counting.share(visit):  # a count is exact, so it needs no projection: only room for one more
        return _under(request, share * (1 - 1e-6))._replace(projected=False)
    return request


def _under(request: Request, points: float) -> Request:
    return request._replace(short_line=request.short_line - points, long_line=request.long_line - points)


def _launch_seats(visit: Visit, prefix: str = "") -> list[str]:
    return [key for key in visit.budget.seats if key.startswith(f"{visit.session.id} launch {prefix}")]


def _has_seat(visit: Visit, request: Request, since: float) -> bool:
    """Whether its launch, or another hook for the same request, has been let through already."""
    seats = visit.budget.seats
    if visit.event.kind == "spawn" and (launches := _launch_seats(visit)):
        visit.agent.model = seats.pop(launches[0]).spend.model
        return True
    return request.agent in seats and since < seats[request.agent].at <= visit.now


def _is_bundled(visit: Visit, request: Request, since: float) -> bool:
    """Prompts that have piled up ask one after another and go as one request, so none can wait for the first."""
    seat = visit.budget.seats.get(request.agent)
    return visit.event.kind == "prompt" and seat is not None and since - seat.at < BUNDLED_WITHIN


def _serve_person(visit: Visit, request: Request, since: float, held_for: Reading | None) -> Reply | Wait:
    """The points above the line are the person's."""
    whole = request._replace(short_line=WALL, long_line=WALL, priority=1, paced=False)
    verdict = decide(visit.budget, whole, since - 3600, visit.now)
    if verdict.kind != "go":
        return _wait_or_stop(visit, Wait(whole, verdict), since, held_for)
    usual = decide(visit.budget, request, since, visit.now)
    reply = _go(visit, request)
    if request.agent in visit.budget.waiters and not held_for:  # typed during a hold, it goes with the held request
        visit.budget.seat(request, visit.event.pid, visit.now + PROMPT_QUEUED)
        signals.wake_holders(visit.paths)
    if usual.kind != "pause" or usual.reading is None:
        return reply
    state = outlook.describe(visit.store, visit.account.id, usual.reading, visit.settings, visit.now)
    fate = "stopped" if stop.reason(visit, usual.reading) else "paused"
    hint = notices.release_hint(visit)
    return reply._replace(notice=f"tideover: {state}. You get a reply, but further work is {fate}; {hint}.")


def _against_reserve(visit: Visit, request: Request, since: float, held_for: Reading | None) -> Verdict | None:
    """The verdict with quota for a wrap-up set aside, if the window in the way is one that ends in a stop."""
    if not visit.settings.handoff_wrap_up or held_for or prompts.from_owner(visit):
        return None
    careful = _under(request, WRAP_UP_REQUESTS * counting.share(visit) or WRAP_UP_POINTS)._replace(
        units=request.units + WRAP_UP_REQUESTS * visit.main.conversation.next_units(0)
    )
    verdict = decide(visit.budget, careful, since, visit.now)
    reading = verdict.reading
    if verdict.kind not in ("pause", "queue") or reading is None or not reading.covers(visit.main.model):
        return None
    asked = abs(visit.session.wrapped_up_for - reading.resets_at) < 300
    return verdict if stop.reason(visit, reading) and not asked and not reading.expired(visit.now) else None


def _wait_or_stop(visit: Visit, wait: Wait, since: float, held_for: Reading | None) -> Reply | Wait:
    verdict, reading = wait.verdict, wait.verdict.reading
    if verdict.kind != "pause" or reading is None:
        return wait
    sensing.probe_if_due(visit, visit.account.probe_gap if verdict.doubtful else sensing.PROBE_WHILE_HELD)
    # A hold that has begun is seen through, even if the clock is set back meanwhile.
    promised = held_for is not None and held_for.resets_at == reading.resets_at
    if promised or not (visit.session.stop_reason or stop.reason(visit, reading)):
        return wait
    if verdict.doubtful and visit.now - since < DOUBT_BEFORE_STOP:
        return wait._replace(verdict=verdict._replace(kind="queue"))
    if reading.covers(visit.main.model):
        stop.is_coming(visit, reading)
    return stop.now(visit, reading)


def _go(visit: Visit, request: Request) -> Reply:
    event, session = visit.event, visit.session
    if visit.metered:
        brief = event.kind == "launch" or (event.call and visit.agent.calls)
        visit.budget.seat(request, event.pid, visit.now, BRIEF_SEAT if brief else SEAT_TIMEOUT)
    revival.going_on(visit)
    session.cut_short = session.cut_short and event.kind != "step"
    if event.kind in ("step", "launch") and not (event.agent or session.stopped_agents):
        session.stranded_by = ""
    session.state, visit.agent.admitted = "working", event.asks_again
    prompts.stop_waiting(visit)
    sensing.probe_routinely(visit)
    context.watch(visit)
    if visit.metered:
        notices.announce_warning(visit)
    if event.agent or event.kind not in ("prompt", "step"):
        return Reply()
    if (event.deaf or event.asks_again) and about_to_pause(visit, FORESIGHT + 2):
        signals.ask_for_aside(visit.paths, event.pid, session.id)
    told = " ".join(f"tideover: {notice}" for notice in notices.collect(visit))
    return Reply(notice=told, context=stop.aftermath(visit))
