"""The hold: a hook that does not return until its request may go."""

import os
import sqlite3
import sys
import time

from tideover import hosts, processes, wording
from tideover.guard import counting, gate, lease, notices, outlook, prompts, relaying, revival, sensing, signals, stop
from tideover.guard.visit import Call, Visit, configured_call, visiting
from tideover.hosts.wire import Reply
from tideover.quota.budget import Waiter
from tideover.quota.readings import Reading

TICK = 0.5
LOOK_AGAIN = 30
QUEUE_TICK = 0.1
AWAIT_SUCCESSOR = 5
AFTER_RESET = 1  # the provider's clock may be a little behind ours
# The reading that settles a doubt is usually on its way. Far from the line it is sure to, so a probe gets time too.
DOUBT_UNTOLD = 5.0
FAR_DOUBT_UNTOLD = 90
NEAR_LINE = 5
QUEUE_UNTOLD = 60
FIRST_READING = 10


class Cancelled(Exception):
    """The user has given up the turn. Its client still waits for an answer, and may yet send the request."""


class Hold:
    """One request, from its first asking until it has an answer."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.since = time.time()
        self.place = ""  # our key among the waiters, once we have had to wait
        self.held_for: Reading | None = None
        self.account = ""  # the one whose window that is
        self.repository = ""
        self.ending = ""
        self.stilled = False

    def run(self) -> Reply:
        if self.call.event.kind == "prompt":
            _await_first_reading(self.call)
        wakes = signals.wake_count(self.call.paths)
        with visiting(self.call) as visit:
            sensing.catch_up(visit)
            self.since = visit.now
            if refusal := revival.rival(visit):
                return refusal
            told = prompts.submitted(visit) if visit.event.kind == "prompt" else Reply()
            gate.arrive(visit)
            outcome = self._attempt(visit)
        reply = outcome if isinstance(outcome, Reply) else self._wait(outcome, wakes)
        notice = f"tideover: {told.notice}" if told.notice else ""
        return reply._replace(notice=f"{notice} {reply.notice}".strip())

    def _wait(self, outcome: Reply | float, wakes: int) -> Reply:
        import signal

        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # the turn was cancelled
        try:
            while not isinstance(outcome, Reply):
                self._remember_repository()
                if not sleep(self.call, outcome, wakes, even_if_off=self.stilled):
                    return self._with_news(Reply(), "the guard was switched off")
                wakes = signals.wake_count(self.call.paths)
                outcome = self._look_again()
        finally:
            if self.place:
                with visiting(self.call) as visit:
                    self._abandon(visit)
        return outcome if outcome.stop else self._with_news(outcome, self.ending)

    def _look_again(self) -> Reply | float:
        place = self.place
        self._follow_settings()
        try:
            with visiting(self.call) as visit:
                leave_if_turn_is_gone(visit)
                sensing.catch_up(visit)
                return self._attempt(visit)
        except (OSError, sqlite3.OperationalError):
            # A full disk or a locked store does not change what we already know: that this request must wait.
            if self.held_for is None or self.held_for.expired(time.time()):
                raise
            self.place = place
            return min(time.time() + LOOK_AGAIN, self.held_for.resets_at + AFTER_RESET)

    def _follow_settings(self) -> None:
        """A file with a new mistake in it may have lost the very line that holds us."""
        call = self.call
        latest = configured_call(call.paths, call.host, call.event, call.env)
        if set(latest.problems) <= set(call.problems):
            self.call = latest

    def _attempt(self, visit: Visit) -> Reply | float:
        """The answer, or when to try again."""
        self.stilled = visit.agent.stilled = visit.session.awaits_successor()
        if self.stilled:
            self._leave(visit)
            return visit.now + AWAIT_SUCCESSOR
        seat = visit.budget.seats.get(self.place)  # taken for us by a prompt typed meanwhile
        outcome = gate.attempt(visit, self.since, self.held_for)
        if isinstance(outcome, gate.Wait) and visit.now - self.since >= visit.event.patience:
            outcome = self._out_of_patience(visit, outcome)
        if isinstance(outcome, gate.Wait):
            again = self._queue(visit, outcome)
            if seat and seat.at > visit.now:
                again = min(again, seat.at)
            lease.review(visit)
            return min(again, self.since + visit.event.patience)
        self._leave(visit)
        if visit.event.kind == "step" and not outcome.stop:
            counting.count(visit)
        if self.held_for and not outcome.stop:
            prompted = seat and seat.at > self.since and visit.guarded and not visit.event.agent
            self.ending = (
                "the user has sent a prompt" if prompted else _record_waking(visit, self.held_for, self.account)
            )
        lease.review(visit)
        return outcome

    def _out_of_patience(self, visit: Visit, wait: gate.Wait) -> Reply:
        """The host is about to give up on this hook, and would then let the request go unseen."""
        if wait.verdict.kind != "pause" or not wait.verdict.reading or visit.event.kind in ("spawn", "compact"):
            visit.budget.seat(wait.request, visit.event.pid, visit.now)
            self.held_for = None
            return Reply()
        stop.is_coming(visit, wait.verdict.reading)
        return stop.now(visit)

    def _queue(self, visit: Visit, wait: gate.Wait) -> float:
        verdict, now, session = wait.verdict, visit.now, visit.session
        reading, waited = verdict.reading, now - self.since
        assert reading
        untold = DOUBT_UNTOLD if wait.request.line(reading) - reading.used <= NEAR_LINE else FAR_DOUBT_UNTOLD
        untold += visit.account.probe_gap if visit.account.polled else 0
        paused = verdict.kind == "pause" and (not verdict.doubtful or waited >= untold)
        self.place = wait.request.agent
        window = reading.name if paused else ""
        resumes_at = verdict.until if paused or verdict.kind == "pace" else 0
        visit.budget.waiters[self.place] = Waiter(
            wait.request, self.since, now, os.getpid(), session.id, window, resumes_at
        )
        if paused:
            self._show_pause(visit, reading)
            to_next_probe = visit.account.probe_gap - (now - visit.budget.probed_at) % visit.account.probe_gap
            gap = min(LOOK_AGAIN, to_next_probe) if verdict.doubtful else LOOK_AGAIN
            return min(verdict.until + AFTER_RESET, now + gap)
        if not visit.budget.paused(session.id):
            if verdict.kind == "pace":
                text = f"pacing the {wording.limit(reading)}; next step at {wording.when(verdict.until, now)}"
                signals.show_banner(visit.paths, session.id, text, now)
            elif waited > QUEUE_UNTOLD:
                signals.show_banner(visit.paths, session.id, f"taking turns near the {wording.limit(reading)}", now)
        if verdict.kind == "pace":
            return min(verdict.until, now + LOOK_AGAIN)
        return now + min(2, QUEUE_TICK * (1 + verdict.place) + waited / 30)

    def _show_pause(self, visit: Visit, reading: Reading) -> None:
        session = visit.session
        agents = wording.count(len(visit.budget.paused(session.id)), "agent")
        text, offer = outlook.pause_text(reading, visit.now), relaying.offer(visit)
        signals.show_banner(
            visit.paths, session.id, f"{agents} {text}{offer}; {notices.release_hint(visit)}", visit.now
        )
        session.state = "working"
        if self.held_for is None:
            prompts.keep_waiting(visit)
            if visit.event.show:
                visit.event.show(f"tideover: {text}{offer}; {notices.release_hint(visit)}.")
            # The main agent often pauses last, and a prompt is news to the handoff in any case.
            is_news = visit.announce("pause", reading, text + offer)
            if is_news or not visit.event.agent:
                visit.save_handoff(f"{text}.")
            if is_news:
                relaying.start_if_wanted(visit)
        self.held_for, self.account = reading, visit.account.id

    def _leave(self, visit: Visit) -> None:
        if not self.place:
            return
        if visit.agent.turn in (visit.event.turn, ""):  # or the place is a later turn's
            visit.budget.waiters.pop(self.place, None)
        self.place = ""
        if not any(waiter.session == visit.session.id for waiter in visit.budget.waiters.values()):
            signals.clear_banner(visit.paths, visit.session.id)

    def _abandon(self, visit: Visit) -> None:
        self._leave(visit)
        if visit.agent.turn != visit.event.turn:
            return
        if visit.session.running() and not os.path.exists(visit.paths.off_switch):  # the user cancelled
            visit.agent.active = False
            if not visit.event.agent and not visit.subagents():
                visit.session.state = "idle"
        revival.abandoned(visit)

    def _remember_repository(self) -> None:
        if self.held_for and not self.repository:
            from tideover.handoff import repository

            self.repository = repository.snapshot(self.call.event.project)

    def _with_news(self, reply: Reply, ending: str) -> Reply:
        """Tell the model how long it was away, and what moved meanwhile."""
        if self.held_for is None:
            return reply
        from tideover.handoff import repository

        pause = f"paused for {wording.duration(time.time() - self.since)} before the {wording.limit(self.held_for)}"
        changes = repository.changes_since(self.call.event.project, self.repository)
        context = f"[tideover] You were {pause}, and {ending}. {changes} Carry on where you left off."
        return reply._replace(
            notice=f"tideover: continuing after {wording.duration(time.time() - self.since)}: {ending}. {reply.notice}",
            context=f"{context}\n\n{reply.context}".strip(),
        )


def _await_first_reading(call: Call) -> None:
    """A new or resumed job must not start blind where no response brings a reading, or where that can be billed."""
    account = hosts.wire_of(call.host).account(call.env)
    if not (account.polled or account.paid_extra):
        return
    wakes = signals.wake_count(call.paths)
    with visiting(call) as visit:
        if visit.event.attended and visit.session.prompted and visit.session.state != "stopped":
            return
        budget = visit.budget
        ages = (meter.reading.age(visit.now) for meter in budget.current(visit.now))
        if not account.polled and (not visit.guarded or any(age < sensing.PROBE_ROUTINELY for age in ages)):
            return
        sensing.probe_if_due(visit, visit.account.probe_gap)
        is_coming = not budget.probe_failures and all(m.reading.at < budget.probed_at for m in budget.meters.values())
    if is_coming:
        sleep(call, budget.probed_at + FIRST_READING, wakes)


def leave_if_turn_is_gone(visit: Visit) -> None:
    """A client can give up a turn and leave its hook running."""
    if visit.agent.turn != visit.event.turn:
        sys.exit(0)


def sleep(call: Call, until: float, wakes: int, *, even_if_off: bool = False) -> bool:
    """Sleep in short steps against the wall clock, which a suspend does not stop. False if the guard is off."""
    started, client = time.time(), call.event.pid
    birth = processes.birth(client) if client else ""
    while even_if_off or not os.path.exists(call.paths.off_switch):
        if processes.is_orphan() or (client and (not birth or processes.birth(client) != birth)):
            sys.exit(0)  # a killed client sends no signal
        if call.event.cancelled and call.event.cancelled():
            raise Cancelled
        now = time.time()
        if not started - 1 <= now < until or signals.wake_count(call.paths) != wakes:
            return True
        time.sleep(min(TICK, until - now))
    return False


def _record_waking(visit: Visit, held_for: Reading, account: str) -> str:
    """Count the resume, and say what ended the hold."""
    session, limit = visit.session, wording.limit(held_for)
    meter = visit.budget.meters.get(held_for.name)
    if not visit.guarded:
        return "the user lifted the guard"
    if held_for.expired(visit.now):
        kind, ending = "resume", f"the {limit} has reset"
        if session.chained_at != held_for.resets_at:
            session.chain, session.chained_at = session.chain + 1, held_for.resets_at
    elif meter is None or account != visit.account.id:
        kind, ending = "resume", "the account has changed"
    elif meter.reading.expired(visit.now) or meter.reading.used < held_for.used - 5:
        kind, ending = "early reset", f"the {limit} was reset early"
    else:
        kind, ending = "resume", f"there is room under the {limit} again"
    session.resumed_after = f"the {limit}"
    visit.announce(kind, held_for, ending)
    return ending
