"""Made-up agents and accounts for the admission simulation.

Token counts are log-normal, with medians and spreads near those of published request logs.
"""

import math
from dataclasses import dataclass
from random import Random

from tideover.hosts.claude.account import PRO_POINTS_PER_UNIT
from tideover.quota.cost import Tokens

PLANS = {"small": 1, "medium": 5, "large": 20}
LARGEST_CONTEXT = {"small": 200_000, "medium": 600_000, "large": 600_000}
MOST_AGENTS = 100
MOST_GROWTH, MOST_OUTPUT = 50_000, 32_000


def skewed(random: Random, median: float, sigma: float, most: float) -> float:
    return min(most, random.lognormvariate(math.log(median), sigma))


@dataclass
class Provider:
    """Prices requests in a way that the guard does not know, and cannot match exactly."""

    plan: str
    prior: float
    cache_read: float
    output: float
    points_per_token: float

    @classmethod
    def draw(cls, random: Random) -> "Provider":
        plan = random.choice(list(PLANS))
        prior = PRO_POINTS_PER_UNIT / PLANS[plan]
        return cls(plan, prior, random.uniform(0.02, 0.1), random.uniform(4, 6), prior * skewed(random, 0.8, 0.4, 2))

    def points(self, tokens: Tokens) -> float:
        weighed = tokens.input + tokens.cache_write * 1.25 + tokens.cache_read * self.cache_read
        return (weighed + tokens.output * self.output) * self.points_per_token


@dataclass(frozen=True)
class Step:
    tokens: Tokens
    seconds: float
    tool_seconds: float
    price_noise: float
    is_last: bool


class Worker:
    """A long-lived main agent, or a slot that short-lived subagents fill one after another."""

    def __init__(self, seed: str, is_main: bool, plan: str) -> None:
        self.random, self.is_main, self.largest_context = Random(seed), is_main, LARGEST_CONTEXT[plan]
        self.cache_life = 3600 if is_main else 300
        self.cold_at = 0.0
        self.context = self._opening_context()

    def step(self, now: float) -> Step:
        random = self.random
        growth, output = int(skewed(random, 975, 1.0, MOST_GROWTH)), int(skewed(random, 340, 0.9, MOST_OUTPUT))
        tokens = self._tokens(now, growth, output)
        seconds = 2 + output / 60
        self.context, self.cold_at = self.context + growth, now + seconds + self.cache_life
        is_last = self.context > self.largest_context if self.is_main else random.random() < 1 / 30
        if is_last:
            self.context, self.cold_at = self._opening_context(), 0
        return Step(tokens, seconds, skewed(random, 3, 2, 1800), skewed(random, 1, 0.3, 3), is_last)

    def largest(self, now: float) -> Tokens:
        """The most that its next request could take."""
        return self._tokens(now, MOST_GROWTH, MOST_OUTPUT)

    def _tokens(self, now: float, growth: int, output: int) -> Tokens:
        cached = self.context if now < self.cold_at else 0
        return Tokens(3, self.context + growth - cached, cached, output)

    def _opening_context(self) -> int:
        if self.is_main:
            return int(skewed(self.random, 80_000, 0.9, self.largest_context))
        return int(skewed(self.random, 18_000, 0.3, 40_000))
