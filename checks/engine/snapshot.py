"""What the shop holds at one moment, and how two such moments differ."""

import sqlite3
from typing import Any

from checks.engine.verdict import Change
from shopagent.shop import quoted

Snapshot = dict[str, dict[int, dict[str, Any]]]  # Table, then rowid, then column.

MAX_ROWS = 5000  # A table; far more than any lesson has.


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
