"""The requests that each account has sent today, for hosts that report no usage."""

from typing import NamedTuple

from tideover.store.database import Store


class Day(NamedTuple):
    ends: float
    requests: int


def today(store: Store, account: str, now: float) -> Day | None:
    row = store.sql.execute(
        "SELECT ends, requests FROM tally WHERE account = ? AND ends > ?", (account, now)
    ).fetchone()
    return Day(*row) if row else None


def save(store: Store, account: str, day: Day) -> None:
    store.sql.execute("REPLACE INTO tally VALUES (?, ?, ?)", (account, *day))
