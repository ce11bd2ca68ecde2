"""Connections and cursors whose closing can wait.

A file may close them after its run, and the probes that follow still need them. So during the run,
closing only makes them refuse to work, as closed ones do, until `Closings.take_back`.
"""

import sqlite3
from typing import Any, NoReturn

from checks.engine.observer.frames import current_line

USES = ("execute", "executemany", "executescript", "cursor", "commit", "fetchone", "fetchall")


class Closings:
    def __init__(self) -> None:
        self._waiting: list[Connection | Cursor] | None = []

    def put_off(self, thing: "Connection | Cursor") -> bool:
        """Returns False once the run is over, when closing means closing."""
        if self._waiting is None:
            return False
        vars(thing).update(dict.fromkeys(USES, _refuse))
        self._waiting.append(thing)
        return True

    def take_back(self) -> None:
        for thing in self._waiting or []:
            for use in USES:
                vars(thing).pop(use, None)
        self._waiting = None


closings = Closings()


class Cursor(sqlite3.Cursor):
    def close(self) -> None:
        if not closings.put_off(self):
            super().close()


class Connection(sqlite3.Connection):
    """It also remembers where it was really closed, and what it had written by then."""

    is_closed = False
    closed_line: int | None = None
    _writes_when_closed = 0

    @property
    def writes(self) -> int:
        return self._writes_when_closed if self.is_closed else self.total_changes

    def cursor(self, factory: Any = Cursor) -> Any:
        return super().cursor(factory)

    def close(self) -> None:
        if self.is_closed:
            return
        self.rollback()
        if not closings.put_off(self):
            self._writes_when_closed, self.closed_line = self.total_changes, current_line()
            self.is_closed = True
            super().close()


def _refuse(*arguments: object) -> NoReturn:
    raise sqlite3.ProgrammingError("Cannot operate on a closed database.")
