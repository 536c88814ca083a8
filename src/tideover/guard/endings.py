"""The ends of agents, turns and sessions."""

from tideover.guard import asides, context, gate, prompts, revival, signals, stop, wall
from tideover.guard.visit import Visit
from tideover.hosts.wire import Reply, Wall
from tideover.quota.readings import DAY
from tideover.store import history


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
