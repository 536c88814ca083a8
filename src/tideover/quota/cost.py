"""From tokens to points of a window.

Tokens are first weighed into *units*, as the vendors' price lists weigh them. No formula for a unit's
share of a window is public, so that rate is learned for each window and model.
"""

from typing import NamedTuple

CACHE_READ = 0.05  # price lists say 0.1, and measurements of the meter say anything down to 0
CACHE_WRITE = 1.25
OUTPUT = 5.0
OUTPUT_PER_SECOND = 60

NEW_AGENT_UNITS = 30_000  # a system prompt and tool definitions, uncached
MEMORY_POINTS = 25  # a point's cost drifts, so older evidence fades
CAUTION = 0.25  # points added to every lesson, which matters only while there are few


class Tokens(NamedTuple):
    input: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0

    @property
    def units(self) -> float:
        return self.input + self.cache_write * CACHE_WRITE + self.cache_read * CACHE_READ + self.output * OUTPUT

    @property
    def context(self) -> int:
        return self.input + self.cache_write + self.cache_read


class Conversation(NamedTuple):
    """What an agent's past requests say about its next one."""

    context: int = 0
    cached: int = 0
    step_units: float = 0  # what a step usually adds to the cached part
    cold_at: float = 0

    def after(self, tokens: Tokens, at: float, cache_life: float) -> "Conversation":
        # A cold request writes the whole context again; only the growth will recur.
        growth = min(tokens.cache_write, max(0, tokens.context - self.context)) if self.context else 0
        step = tokens._replace(cache_write=growth, cache_read=0).units
        usual = (3 * self.step_units + step) / 4 if self.context else step
        return Conversation(tokens.context, tokens.cache_read + tokens.cache_write, usual, at + cache_life)

    def next_units(self, now: float) -> float:
        if not self.context:
            return NEW_AGENT_UNITS
        return self.cached * (CACHE_READ if now < self.cold_at else CACHE_WRITE) + self.step_units

    def offspring_units(self) -> float:
        """A subagent starts cold, with little of its parent's context."""
        return min(NEW_AGENT_UNITS, self.next_units(self.cold_at))


class Rate(NamedTuple):
    """The points that a meter rose while so many units were spent, in so many requests."""

    points: float = 0
    units: float = 0
    requests: float = 0

    @property
    def learned(self) -> bool:
        return self.points >= 1 and self.units > 0

    def plus(self, points: float, units: float, requests: float) -> "Rate":
        kept = MEMORY_POINTS / max(MEMORY_POINTS, self.points)
        return Rate(self.points * kept + points, self.units * kept + units, self.requests * kept + requests)

    def cost(self, units: float, requests: float, prior: float, used: float) -> float:
        """Points for some spending, on a meter that shows `used`."""
        if self.learned:
            return units * (self.points + CAUTION) / self.units
        still_meter_bound = 1 / self.units if self.units else prior
        # The prior may be far off, which matters more as the window fills: at last, any request might move the meter.
        each = min(1, NEW_AGENT_UNITS * prior + used / 100)
        return max(units * min(prior, still_meter_bound), requests * each / (1 + self.requests))
