"""Where an account stands, for those who ask from outside a hook. It also works in a read-only sandbox."""

import sqlite3
import subprocess
import time
from contextlib import suppress
from typing import NamedTuple

from tideover import hosts, spinner, wording
from tideover.guard import sensing, signals
from tideover.hosts.client import Usage
from tideover.hosts.wire import Account, Env
from tideover.paths import Paths
from tideover.quota.budget import Budget
from tideover.quota.readings import Reading, plausible
from tideover.store.database import peek, transaction

FRESH_FOR = 60


class Standing(NamedTuple):
    account: Account
    budget: Budget
    metered: bool
    confirmed: bool  # the client has shown a subscription's limits. A login with an API key may show nothing at all

    def readings(self, now: float) -> list[Reading]:
        current = self.budget.current(now) if self.metered else []
        return sorted((meter.reading for meter in current), key=lambda reading: (reading.length, reading.model))

    def describe(self, now: float) -> str:
        return ", ".join(
            f"{wording.window(reading)} {reading.used:.0f}% (resets in {wording.duration(reading.resets_at - now)})"
            for reading in self.readings(now)
        )


def look(paths: Paths, host: str, env: Env) -> Standing:
    """What the store knows, or if that is old, what the client says."""
    account = hosts.wire_of(host).account(env)
    with peek(paths) as store:
        budget, now = store.budget(account.id), time.time()
    if not account.metered or any(meter.reading.age(now) < FRESH_FOR for meter in budget.current(now)):
        return Standing(account, budget, account.metered, account.metered)
    usage = ask(host, env)
    if usage:
        for reading in usage.readings:
            budget.observe(reading, account.prior, time.time())
        with suppress(OSError, sqlite3.OperationalError):
            record(paths, account, usage)
    return Standing(account, budget, usage.subscribed if usage else True, bool(usage and usage.subscribed))


def ask(host: str, env: Env) -> Usage | None:
    try:
        with spinner.showing(f"Asking {hosts.TITLES[host]} for its usage"):
            return hosts.client_of(host).probe(env)
    except (OSError, subprocess.SubprocessError):
        return None


def record(paths: Paths, account: Account, usage: Usage | None) -> None:
    with transaction(paths) as store:
        budget, now = store.budget(account.id), time.time()
        budget.probe_failures = 0 if usage else budget.probe_failures + 1
        if usage:
            sensing.observe(paths, store, account.id, budget, usage.readings, account.prior, now)
            _end_withdrawn_windows(budget, usage, now)
            budget.paid_extra = usage.paid_extra
            if not usage.subscribed:
                budget.meters = {}
        store.save_budget(account.id, budget)
    signals.wake_holders(paths)


def _end_withdrawn_windows(budget: Budget, usage: Usage, now: float) -> None:
    """After an early reset, a window has no reset time until it is used again."""
    asked_at = min((reading.at for reading in usage.readings if reading.fresh), default=0)
    running = {reading.name for reading in usage.readings if plausible(reading, now)}
    for meter in budget.current(now):
        if meter.reading.name not in running and meter.reading.length and meter.reading.at < asked_at:
            meter.reading = meter.reading._replace(resets_at=now)
