"""What the scripted model is to do, written into a prompt as a line like `RIG steps=10 fanout=4`."""

import re
from typing import NamedTuple

DIRECTIVE = re.compile(r"RIG((?: \w+=[\w.-]+)+)")


class Script(NamedTuple):
    name: str = "main"
    steps: int = 0
    done: int = 0  # steps taken before a compaction
    cost: int = 1000  # tokens a request: one point of the 5-hour window
    context: int = 0  # cached tokens that each step adds to the context, at no cost
    wrap_up: str = "obey"  # or "ignore"
    # Who takes the steps, if not this agent: foreground, background or workflow subagents, a cron or
    # wakeup prompt, or a background shell.
    via: str = ""
    fanout: int = 1
    model: str = ""  # of the subagents
    tool: str = ""  # one that it calls, with no arguments, before its steps
    lingers: int = 0  # 1: once it has delegated, it runs a command that lasts until the project has a file `enough`
    rallies: int = 0  # 1: when tideover names subagents that were cut short, it sends each a message
    uneven: int = 0  # 1: the subagents' costs range from a quarter of `cost` to twice it

    def __str__(self):
        changed = [f"{key}={value}" for key, value in self._asdict().items() if value != self._field_defaults[key]]
        return " ".join(["RIG", *(changed or ["steps=0"])])

    @classmethod
    def find(cls, text):
        if not (directive := DIRECTIVE.search(text)):
            return None
        pairs = (pair.split("=") for pair in directive[1].split())
        return cls(**{key: type(cls._field_defaults[key])(value) for key, value in pairs})

    def for_subagents(self):
        return [
            Script(f"sub{n}", self.steps, cost=self._cost_of_subagent(n), wrap_up=self.wrap_up)
            for n in range(1, self.fanout + 1)
        ]

    def _cost_of_subagent(self, number):
        return self.cost * 2 ** (number % 4) // 4 if self.uneven else self.cost
