"""The past: readings, spending and what the guard did about them."""

from typing import NamedTuple

from tideover.quota.readings import DAY, Reading
from tideover.store.database import Store

SPEND_BUCKET = 300
KEPT_DAYS = 35


class Happening(NamedTuple):
    at: float
    kind: str
    account: str
    session: str
    window: str
    text: str


def add_sample(store: Store, account: str, reading: Reading) -> None:
    store.sql.execute("REPLACE INTO sample VALUES (?, ?, ?, ?)", (account, reading.name, reading.at, reading.used))


def add_reset(store: Store, account: str, last: Reading) -> None:
    """Nobody may be there to read the meter when it falls."""
    add_sample(store, account, last._replace(at=last.resets_at, used=0))


def samples(store: Store, account: str, window: str, since: float) -> list[tuple[float, float]]:
    query = "SELECT at, used FROM sample WHERE account = ? AND window = ? AND at >= ? ORDER BY at"
    return store.sql.execute(query, (account, window, since)).fetchall()


def add_spend(store: Store, account: str, session: str, units: float, at: float) -> None:
    query = "INSERT INTO spend VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET units = units + excluded.units"
    store.sql.execute(query, (account, int(at - at % SPEND_BUCKET), session, units))


def spend_by_session(store: Store, account: str, since: float) -> dict[str, float]:
    query = "SELECT session, sum(units) FROM spend WHERE account = ? AND at > ? GROUP BY session"
    return dict(store.sql.execute(query, (account, since - SPEND_BUCKET)))


def spend_by_project(store: Store, account: str, since: float) -> dict[str, float]:
    query = """
        SELECT project, sum(units) AS total FROM spend JOIN session ON session.id = spend.session
        WHERE account = ? AND at > ? GROUP BY project ORDER BY total DESC
    """
    return dict(store.sql.execute(query, (account, since - SPEND_BUCKET)))


def record(store: Store, key: str, happening: Happening) -> bool:
    """Record what happened, unless something with this key already has. True if it is news."""
    return store.sql.execute("INSERT OR IGNORE INTO event VALUES (?, ?, ?, ?, ?, ?, ?)", (key, *happening)).rowcount > 0


def forget(store: Store, key: str) -> None:
    store.sql.execute("DELETE FROM event WHERE key = ?", (key,))


def keys_after(store: Store, prefix: str) -> list[str]:
    """What follows the prefix in each key that starts with it."""
    rows = store.sql.execute("SELECT key FROM event WHERE key BETWEEN ? AND ?", (prefix, f"{prefix}~"))
    return [key.removeprefix(prefix) for (key,) in rows]


def happenings(store: Store, since: float) -> list[Happening]:
    query = "SELECT at, kind, account, session, window, text FROM event WHERE at >= ? ORDER BY at"
    return [Happening(*row) for row in store.sql.execute(query, (since,))]


def prune(store: Store, now: float) -> list[tuple[str, str]]:
    """Forget the distant past, except jobs that wait to be resumed. Returns (host, id) of the sessions dropped."""
    cutoff = now - KEPT_DAYS * DAY
    for table, column in (("sample", "at"), ("spend", "at"), ("event", "at"), ("skip", "until")):
        store.sql.execute(f"DELETE FROM {table} WHERE {column} < ?", (cutoff,))
    # Only a main agent is needed later, to price the resuming of its session.
    store.sql.execute("DELETE FROM agent WHERE seen_at < iif(key LIKE '%/', ?, ?)", (cutoff, now - 8 * DAY))
    finished = "FROM session WHERE seen_at < ? AND NOT coalesce(json_extract(data, '$.unfinished'), 0)"
    dropped = store.sql.execute(f"SELECT json_extract(data, '$.host'), id {finished}", (cutoff,)).fetchall()
    store.sql.execute(f"DELETE {finished}", (cutoff,))
    return dropped
