"""The log of model requests that a mock service received."""

import time
from typing import NamedTuple


class Request(NamedTuple):
    at: float
    agent: str | None  # None for what a client asks on its own account: titles, summaries, probes
    model: str
    served: bool
    used: float  # the 5-hour meter afterwards
    body: str
    reply: str

    def __repr__(self):
        clock = time.strftime("%H:%M:%S", time.localtime(self.at))
        outcome = self.reply[:100] if self.served else "REFUSED"
        return f"{clock} {self.used:5.1f}% {self.agent or '-':8} {self.model} {outcome}"


class Traffic(list):
    @property
    def refused(self):
        return [request for request in self if not request.served]

    def of_agents(self, after=0, before=float("inf")):
        return [request for request in self if request.agent and after <= request.at < before]

    def of(self, agent):
        return [request for request in self if request.agent == agent]

    def containing(self, text):
        return [request for request in self if text in request.body]

    def finished(self, agent):
        return any(request.served and request.reply == f"{agent} finished" for request in self)

    def __str__(self):
        return "\n".join(map(repr, self))
