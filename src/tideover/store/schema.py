"""The store's format. Its version is the number of migrations applied, so a released one is never edited."""

import sqlite3

from tideover.errors import UserError

MIGRATIONS = (
    """
    CREATE TABLE budget (account TEXT PRIMARY KEY, data TEXT NOT NULL);
    CREATE TABLE session (id TEXT PRIMARY KEY, project TEXT NOT NULL, seen_at REAL NOT NULL, data TEXT NOT NULL);
    CREATE INDEX session_by_time ON session (seen_at);
    CREATE TABLE agent (key TEXT PRIMARY KEY, account TEXT NOT NULL, seen_at REAL NOT NULL, data TEXT NOT NULL);
    CREATE INDEX agent_by_time ON agent (account, seen_at);
    CREATE TABLE skip (project TEXT PRIMARY KEY, until REAL NOT NULL);
    CREATE TABLE tally (account TEXT PRIMARY KEY, ends REAL NOT NULL, requests INTEGER NOT NULL);
    CREATE TABLE sample (
        account TEXT, window TEXT, at REAL, used REAL NOT NULL, PRIMARY KEY (account, window, at)
    ) WITHOUT ROWID;
    CREATE TABLE spend (
        account TEXT, at INTEGER, session TEXT, units REAL NOT NULL, PRIMARY KEY (account, at, session)
    ) WITHOUT ROWID;
    CREATE TABLE event (
        key TEXT PRIMARY KEY, at REAL NOT NULL, kind TEXT NOT NULL, account TEXT NOT NULL,
        session TEXT NOT NULL, window TEXT NOT NULL, text TEXT NOT NULL
    );
    CREATE INDEX event_by_time ON event (at)
    """,
)


def is_current(connection: sqlite3.Connection) -> bool:
    return _version(connection) == len(MIGRATIONS)


def migrate(connection: sqlite3.Connection, path: str) -> None:
    """Call it inside a transaction: another process may be doing the same."""
    version = _version(connection)
    if version > len(MIGRATIONS):
        raise UserError(f"{path} was written by a newer tideover (format {version}). Upgrade tideover.")
    for migration in MIGRATIONS[version:]:
        for statement in migration.split(";"):
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
