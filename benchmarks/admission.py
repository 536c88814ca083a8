"""tideover's admission beside fixed pause lines, in virtual time: python -m benchmarks.admission [--seed N]

Every policy gets the same accounts and agents. A reading is the whole percent at the moment that a request
was sent, and arrives with its response: it lags by that request and by all that were in flight with it.
"""

import argparse
import copy
import heapq
import itertools
import math
from collections import defaultdict
from dataclasses import dataclass, field
from random import Random
from statistics import mean
from typing import NamedTuple

from benchmarks.workload import MOST_AGENTS, PLANS, Provider, Worker, skewed
from tideover.guard.sensing import PROBE_IN_DOUBT
from tideover.quota.admission import Verdict, decide
from tideover.quota.budget import Budget, Request, Waiter
from tideover.quota.cost import Conversation
from tideover.quota.meter import Spend
from tideover.quota.readings import HOUR, Reading

WINDOW = 5 * HOUR
WINDOWS_PER_ACCOUNT = 4
LINE = 98
FIXED_LINES = (92, 93, 95, 99)
PRICE_SPREAD = 3  # a point's cost varies about this much


class FixedLine:
    """What other guards do: pause once the reading reaches a line."""

    def __init__(self, line):
        self.line, self.used = line, 0

    def read(self, reading, now):
        self.used = max(self.used, reading.used)

    def resumes(self, context):
        pass

    def ask(self, agent, since, now):
        return Verdict("pause" if self.used >= self.line else "go")

    def answered(self, agent, step, cache_life, now):
        pass

    def reset(self):
        self.used = 0


class Tideover:
    def __init__(self, prior):
        self.budget, self.prior = Budget(), prior
        self.conversations = defaultdict(Conversation)

    def read(self, reading, now):
        self.budget.observe(reading, self.prior, now)

    def resumes(self, context):
        """The main agent's transcript tells its size. A subagent's size is unknown until it has been answered."""
        self.conversations[0] = Conversation(context, context)

    def ask(self, agent, since, now):
        conversation = self.conversations[agent]
        units = conversation.next_units(now) if conversation.context else self.conversations[0].offspring_units()
        request = Request(str(agent), "model", units, LINE, LINE)
        verdict = decide(self.budget, request, since, now)
        if verdict.kind == "go":
            self.budget.waiters.pop(request.agent, None)
            self.budget.seat(request, 0, now)
        else:
            self.budget.waiters[request.agent] = Waiter(request, since, now, 0)
        return verdict

    def answered(self, agent, step, cache_life, now):
        self.budget.expire(lambda pid: True, now)
        self.budget.answered(str(agent), Spend("model", step.tokens.units), now)
        if self.conversations[agent].context:
            self.budget.compare(self.conversations[agent].next_units(now), step.tokens.units)
        after = self.conversations[agent].after(step.tokens, now, cache_life)
        self.conversations[agent] = Conversation() if step.is_last else after

    def reset(self):
        self.budget.waiters.clear()
        self.budget.seats.clear()
        self.budget.answers.clear()
        self.conversations.clear()


@dataclass
class Outcome:
    plan: str
    used: float = 0
    paused: bool = False
    requests: int = 0
    waits_out_of_reach: int = 0
    waits_in_hindsight: int = 0


class Cost(NamedTuple):
    points: float
    at_most: float  # had the request been as large as one can be


@dataclass
class Window:
    """One window, from its reset until every agent is paused, the wall is hit or it resets again."""

    guard: FixedLine | Tideover
    provider: Provider
    workers: list[Worker]
    drift: float
    now: float
    events: list = field(default_factory=list)
    waiting: dict = field(default_factory=dict)  # agent: since
    in_flight: dict = field(default_factory=dict)  # agent: cost
    timers: dict = field(default_factory=dict)
    order: itertools.count = field(default_factory=itertools.count)

    def run(self):
        self.outcome, self.resets_at, self.was_read = Outcome(self.provider.plan), self.now + WINDOW, False
        self.guard.reset()
        self.guard.resumes(self.workers[0].context)
        if self.now == WINDOW:  # a session probes as it opens; later windows begin with a reset, in mid-job
            self.probe()
        for agent in range(len(self.workers)):
            self.at(self.now + 1 + agent / 100, self.arrive, agent)
        while self.events and self.events[0][0] < self.resets_at and self.outcome.used < 100:
            self.now, _, action, arguments = heapq.heappop(self.events)
            action(*arguments)
        self.outcome.paused = bool(self.waiting) and self.outcome.used < 100
        return self.outcome

    def at(self, moment, action, *arguments):
        heapq.heappush(self.events, (moment, next(self.order), action, arguments))

    def arrive(self, agent):
        self.waiting[agent] = self.now
        if self.ask(agent).kind != "go" and self.was_read:
            self.outcome.waits_out_of_reach += self.all_fit(lambda cost: cost.at_most)
            self.outcome.waits_in_hindsight += self.all_fit(lambda cost: PRICE_SPREAD * cost.points)

    def ask(self, agent):
        verdict = self.guard.ask(agent, self.waiting[agent], self.now)
        if verdict.kind == "go":
            del self.waiting[agent]
            step, self.in_flight[agent] = self.take_step(self.workers[agent])
            self.outcome.requests += 1
            self.at(self.now + step.seconds, self.respond, agent, step, math.floor(self.outcome.used))
        elif verdict.doubtful:
            self.once_in(PROBE_IN_DOUBT, self.probe)
        elif verdict.kind == "queue":
            self.once_in(2, self.retry)
        return verdict

    def take_step(self, worker):
        largest, step = worker.largest(self.now), worker.step(self.now)
        price = step.price_noise * self.drift
        return step, Cost(self.provider.points(step.tokens) * price, self.provider.points(largest) * price)

    def once_in(self, seconds, action):
        if self.timers.get(action.__name__, 0) <= self.now:
            self.timers[action.__name__] = self.now + seconds
            self.at(self.now + seconds, action)

    def respond(self, agent, step, used):
        self.outcome.used += self.in_flight.pop(agent).points
        self.guard.answered(agent, step, self.workers[agent].cache_life, self.now)
        if step.is_last and agent == 0:
            self.guard.resumes(self.workers[0].context)
        self.guard.read(Reading("five_hour", used, self.resets_at, WINDOW, self.now, "response"), self.now)
        self.was_read = True
        self.at(self.now + step.tool_seconds, self.arrive, agent)
        self.retry()

    def probe(self):
        used = math.floor(self.outcome.used)
        self.guard.read(Reading("five_hour", used, self.resets_at, WINDOW, self.now, "probe", polled=True), self.now)
        self.retry()

    def retry(self):
        for agent in list(self.waiting):
            if self.ask(agent).kind == "queue":
                return

    def all_fit(self, measure):
        """Whether all that is in flight or asking would stay under the line, each request so measured."""
        asking = (self.take_step(copy.deepcopy(self.workers[agent]))[1] for agent in self.waiting)
        costs = map(measure, itertools.chain(self.in_flight.values(), asking))
        return all(level <= LINE for level in itertools.accumulate(costs, initial=self.outcome.used))


def simulate(make_guard, seed, windows):
    outcomes = []
    for account in range(windows // WINDOWS_PER_ACCOUNT):
        random = Random(f"{seed} {account}")
        provider = Provider.draw(random)
        guard = make_guard(provider)
        for window in range(WINDOWS_PER_ACCOUNT):
            agents = round(MOST_AGENTS ** random.random())
            workers = [Worker(f"{seed} {account} {window} {n}", n == 0, provider.plan) for n in range(agents)]
            drift = skewed(random, 1, 0.2, 2)
            outcomes.append(Window(guard, provider, workers, drift, now=(window + 1) * WINDOW).run())
    return outcomes


def summary(outcomes):
    """Wall hits, and the mean points left in the windows that ended in a pause."""
    return sum(o.used >= 100 for o in outcomes), mean([100 - o.used for o in outcomes if o.paused] or [0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--windows", type=int, default=1200)
    options = parser.parse_args()
    policies = {f"line {line}": lambda provider, line=line: FixedLine(line) for line in FIXED_LINES}
    policies["tideover"] = lambda provider: Tideover(provider.prior)

    print(f"{options.windows} windows, seed {options.seed}. Each cell is wall hits / points stranded at a pause.")
    print(f"{'':10}{'all':>14}", *(f"{plan:>14}" for plan in PLANS), sep="")
    results = {}
    for name, make_guard in policies.items():
        outcomes = results[name] = simulate(make_guard, options.seed, options.windows)
        groups = [outcomes, *([o for o in outcomes if o.plan == plan] for plan in PLANS)]
        print(f"{name:10}", *("{:7} / {:4.1f}".format(*summary(group)) for group in groups), sep="", flush=True)

    (hits, stranded), (line_hits, line_stranded) = summary(results["tideover"]), summary(results["line 93"])
    print(f"Against line 93: {hits / line_hits:.3f} of its wall hits, {stranded / line_stranded:.2f} of its stranded.")
    ours = results["tideover"]
    print(f"Of {sum(o.requests for o in ours)} requests, so many waited although all would have fitted")
    print(f"  had every request been of the largest size: {sum(o.waits_out_of_reach for o in ours)}")
    print(f"  at {PRICE_SPREAD} times what they turned out to cost: {sum(o.waits_in_hindsight for o in ours)}")


if __name__ == "__main__":
    main()
