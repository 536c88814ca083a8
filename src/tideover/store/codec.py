"""A budget as JSON. Tuples are stored by position, so a new field goes last and has a default."""

import json
from typing import Any

from tideover.quota.budget import Answer, Budget, Lease, Request, Seat, Waiter
from tideover.quota.cost import Rate
from tideover.quota.meter import Booking, Meter, Spend
from tideover.quota.readings import Reading


def encode(record: object) -> str:
    return json.dumps(record, default=vars, separators=(",", ":"))


def decode_budget(text: str) -> Budget:
    stored = json.loads(text)
    budget = Budget()
    vars(budget).update(stored)
    budget.meters = {name: _meter(meter) for name, meter in stored["meters"].items()}
    budget.seats = {key: Seat(Spend(*spend), *rest) for key, (spend, *rest) in stored["seats"].items()}
    budget.answers = {key: Answer(Spend(*spend), *rest) for key, (spend, *rest) in stored["answers"].items()}
    budget.waiters = {key: Waiter(Request(*request), *rest) for key, (request, *rest) in stored["waiters"].items()}
    budget.leases = {key: Lease(*lease) for key, lease in stored["leases"].items()}
    return budget


def _meter(stored: dict[str, Any]) -> Meter:
    reading = Reading(*stored.pop("reading"))
    meter = Meter(reading, stored["prior"])
    vars(meter).update(stored)
    meter.rates = {model: Rate(*rate) for model, rate in stored["rates"].items()}
    meter.pending = [Booking(Spend(*spend), *rest) for spend, *rest in stored["pending"]]
    return meter
