"""What the shop holds at one moment, and how two such moments differ."""

import sqlite3
from pathlib import Path
from typing import Any

from checks.engine.verdict import Change
from shopagent.shop import quoted

Snapshot = dict[str, dict[int, dict[str, Any]]]  # Table, then rowid, then column.

MAX_ROWS = 5000  # A table; far more than any lesson has.
MAX_VALUE_BYTES = 20_000


class CommittedShop:
    """The judge's own connection to shop.db, which sees only what was committed."""

    def __init__(self, path: Path) -> None:
        self._path, self._journal = path, path.with_name(f"{path.name}-journal")
        self._db: sqlite3.Connection | None = None
        self._version: int | None = None
        self._snapshot: Snapshot = {}

    def read(self) -> Snapshot:
        if self._journal.is_fifo():  # SQLite would wait on it for ever.
            raise OSError(f"{self._journal.name} is not a file")
        if self._db is None:
            if self._path.resolve() != self._path or not self._path.is_file():
                return {}  # It is missing, or a link, which could lead anywhere.
            self._db = sqlite3.connect(f"{self._path.as_uri()}?mode=ro", uri=True, timeout=0.2)
            self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        version = self._db.execute("PRAGMA data_version").fetchone()[0]  # Moves on each commit.
        if version != self._version:
            self._snapshot, self._version = take_snapshot(self._db), version
        return self._snapshot

    def close(self) -> None:
        if self._db:
            self._db.close()


def take_snapshot(db: sqlite3.Connection) -> Snapshot:
    cursor = db.cursor()
    cursor.row_factory = None
    tables = cursor.execute(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%' LIMIT 50"
    ).fetchall()
    snapshot: Snapshot = {}
    for (table,) in tables:
        rows = cursor.execute(f"SELECT rowid, * FROM {quoted(table)} LIMIT {MAX_ROWS}").fetchall()
        columns = [column[0] for column in cursor.description[1:]]
        snapshot[table] = {row[0]: dict(zip(columns, row[1:], strict=True)) for row in rows}
    return snapshot


def changes_between(before: Snapshot, after: Snapshot) -> list[Change]:
    changes = []
    for table in {**before, **after}:
        old, new = before.get(table, {}), after.get(table, {})
        changes += [
            Change(table, old.get(rowid), new.get(rowid))
            for rowid in {**old, **new}
            if old.get(rowid) != new.get(rowid)
        ]
    return changes
