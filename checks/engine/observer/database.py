"""Watch every connection that the learner's file opens to the shop."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from checks.engine.observer.connections import Connection, closings
from checks.engine.observer.frames import current_line
from checks.engine.snapshot import Snapshot, take_snapshot
from shopagent.shop import Rows, insert_rows, quoted

WRITES = ("INSERT", "UPDATE", "DELETE", "REPLAC")
CONNECT_PARAMETERS = (
    "database",
    "timeout",
    "detect_types",
    "isolation_level",
    "check_same_thread",
    "factory",
    "cached_statements",
    "uri",
)
connect = sqlite3.connect


class Shop:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._connections: list[Connection] = []
        self.db: Connection | None = None  # The one that the lesson calls `db`.
        self.first_rows: Snapshot = {}
        self.write_line: int | None = None
        self.commits = 0
        self._writes_at_start = self._writes_at_commit = 0
        sqlite3.connect = self._connect  # type: ignore[assignment]

    @property
    def writes(self) -> int:
        """Rows written since the probe began."""
        return sum(each.writes for each in self._connections) - self._writes_at_start

    def note_first_rows(self) -> None:
        if self._connections:
            self.db = self._connections[-1]  # A notebook opens the shop again for its run.
            self.first_rows = take_snapshot(self.db)

    def end_run(self) -> None:
        closings.take_back()
        with suppress(sqlite3.Error):
            if self.db:
                self.db.execute("PRAGMA query_only = OFF")  # The probes' rows go in through it.

    def begin_probe(self) -> None:
        """Drop whatever was not committed, and count writes from here."""
        self._connections = [each for each in self._connections if not each.is_closed]
        for connection in self._connections:
            with suppress(sqlite3.ProgrammingError):  # It belongs to another thread.
                connection.rollback()
        self._writes_at_start = sum(each.writes for each in self._connections)
        self.write_line, self.commits, self._writes_at_commit = None, 0, 0

    def load(self, rows: Rows) -> None:
        """Put these rows in place of the shop's."""
        self.begin_probe()
        if self.db is None:
            raise sqlite3.OperationalError("shop.db was never opened")
        # Through the learner's own connection: another writer would wait on its locks.
        self.db.set_trace_callback(None)
        if not self.db.in_transaction:
            self.db.execute("BEGIN")
        self.db.execute("PRAGMA defer_foreign_keys = ON")
        for table in {**self.first_rows, **rows}:
            self.db.execute(f"DELETE FROM {quoted(table)}")
        insert_rows(self.db, rows)
        self.db.commit()
        self.db.set_trace_callback(self._on_statement)

    def _connect(self, *arguments: Any, **options: Any) -> sqlite3.Connection:
        options |= dict(zip(CONNECT_PARAMETERS, arguments, strict=False))
        database, factory = options.pop("database"), options.get("factory", sqlite3.Connection)
        if self._path.name not in os.fsdecode(database):
            return connect(database, **options)  # type: ignore[no-any-return]
        is_plain = factory is sqlite3.Connection
        options["factory"] = (
            Connection if is_plain else type("Connection", (factory, Connection), {})
        )
        options["timeout"] = 0.5  # A wait for a lock would be a wait for itself.
        connection: Connection = connect(database, **options)
        self._connections.append(connection)
        self.db = self.db or connection
        self._watch(connection)
        return connection

    def _watch(self, connection: Connection) -> None:
        with suppress(sqlite3.Error):  # The file is temporary, so waiting for the disk is waste.
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute("PRAGMA journal_mode = MEMORY")
        connection.set_trace_callback(self._on_statement)

    def _on_statement(self, sql: str) -> None:
        verb = sql.lstrip()[:6].upper()
        if verb in WRITES and self.writes == 0:
            self.write_line = current_line()
        elif verb == "COMMIT" and self.writes > self._writes_at_commit:
            self.commits, self._writes_at_commit = self.commits + 1, self.writes
