"""Opening the store, and the queries on its live state. `history` has those on the past."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tideover import contention, faults
from tideover.paths import Paths
from tideover.quota.budget import Budget
from tideover.store import codec, schema
from tideover.store.records import Agent, Session

LOCK_TIMEOUT = 20


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.sql = connection

    def budget(self, account: str) -> Budget:
        row = self.sql.execute("SELECT data FROM budget WHERE account = ?", (account,)).fetchone()
        return codec.decode_budget(row[0]) if row else Budget()

    def budgets(self) -> dict[str, Budget]:
        rows = self.sql.execute("SELECT account, data FROM budget ORDER BY account")
        return {account: codec.decode_budget(data) for account, data in rows}

    def save_budget(self, account: str, budget: Budget) -> None:
        self.sql.execute("REPLACE INTO budget VALUES (?, ?)", (account, codec.encode(budget)))

    def session(self, session_id: str) -> Session | None:
        return next(self._sessions("id = ?", session_id), None)

    def sessions(self, since: float = 0) -> Iterator[Session]:
        """Newest first, as are all lists of sessions."""
        return self._sessions("seen_at >= ?", since)

    def sessions_in(self, project: str) -> Iterator[Session]:
        return self._sessions("project = ?", project)

    def sessions_starting(self, prefix: str) -> Iterator[Session]:
        return self._sessions("instr(id, ?) = 1", prefix)

    def watched_sessions(self) -> Iterator[Session]:
        return self._sessions("json_extract(data, '$.revival') = ? OR json_array_length(data, '$.attempt')", "armed")

    def save_session(self, session: Session) -> None:
        row = (session.id, session.project, session.seen_at, codec.encode(session))
        self.sql.execute("REPLACE INTO session VALUES (?, ?, ?, ?)", row)

    def agent(self, session_id: str, agent_id: str) -> Agent:
        blank = Agent(session=session_id, id=agent_id)
        row = self.sql.execute("SELECT data FROM agent WHERE key = ?", (blank.key,)).fetchone()
        return Agent(**json.loads(row[0])) if row else blank

    def agents(self, account: str, since: float) -> list[Agent]:
        rows = self.sql.execute("SELECT data FROM agent WHERE account = ? AND seen_at >= ?", (account, since))
        return [Agent(**json.loads(data)) for (data,) in rows]

    def save_agent(self, agent: Agent) -> None:
        row = (agent.key, agent.account, agent.seen_at, codec.encode(agent))
        self.sql.execute("REPLACE INTO agent VALUES (?, ?, ?, ?)", row)

    def skipped_until(self, project: str) -> float:
        row = self.sql.execute("SELECT until FROM skip WHERE project = ?", (project,)).fetchone()
        return float(row[0]) if row else 0

    def skip(self, project: str, until: float) -> None:
        self.sql.execute("REPLACE INTO skip VALUES (?, ?)", (project, until))

    def _sessions(self, condition: str, value: str | float) -> Iterator[Session]:
        rows = self.sql.execute(f"SELECT data FROM session WHERE {condition} ORDER BY seen_at DESC", (value,))
        return (Session(**json.loads(data)) for (data,) in rows.fetchall())


@contextmanager
def transaction(paths: Paths) -> Iterator[Store]:
    """The store, locked against every other writer. Nothing is kept if the block raises."""
    try:
        connection = _begin(paths)
    except sqlite3.DatabaseError as error:
        if not _set_aside_if_corrupt(paths, error):
            raise
        connection = _begin(paths)
    try:
        yield Store(connection)
        connection.commit()
    except sqlite3.DatabaseError as error:
        connection.close()
        _set_aside_if_corrupt(paths, error)
        raise
    finally:
        connection.close()


@contextmanager
def peek(paths: Paths) -> Iterator[Store]:
    """The store for reading, where its folder may be read-only. One that does not exist yet is empty."""
    from pathlib import Path

    exists = os.path.exists(paths.store) and os.path.getsize(paths.store)
    address = f"{Path(paths.store).as_uri()}?mode=ro" if exists else ":memory:"
    connection = sqlite3.connect(address, timeout=LOCK_TIMEOUT, uri=True)
    try:
        if not exists:
            schema.migrate(connection, paths.store)
        yield Store(connection)
    finally:
        connection.close()


def _begin(paths: Paths) -> sqlite3.Connection:
    if not os.path.exists(paths.store):
        paths.create()
        os.close(os.open(paths.store, os.O_CREAT | os.O_WRONLY, 0o600))
    connection = sqlite3.connect(paths.store, timeout=LOCK_TIMEOUT, isolation_level=None)
    try:
        # Every use is one short write, for which a kept journal is cheaper than opening and closing a WAL.
        # Not waiting for the disk risks the store only in a power cut, and a damaged store is replaced.
        connection.executescript("PRAGMA journal_mode = PERSIST; PRAGMA synchronous = OFF; BEGIN IMMEDIATE")
        if not schema.is_current(connection):
            schema.migrate(connection, paths.store)
    except BaseException:
        connection.close()
        raise
    return connection


def _set_aside_if_corrupt(paths: Paths, error: sqlite3.DatabaseError) -> bool:
    """Start afresh, keeping the damaged file. The next reading arms the guard again."""
    if getattr(error, "sqlite_errorcode", 0) & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return False
    faults.log(paths, "the store was damaged, and has been started afresh")
    try:
        contention.outwait(lambda: os.replace(paths.store, f"{paths.store}.damaged-{time.time():.0f}"))
    except FileNotFoundError:
        pass  # another hook got there first
    return True
