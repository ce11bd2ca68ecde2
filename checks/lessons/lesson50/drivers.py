"""Mishaps that befall a refund, staged inside the learner's process."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from types import ModuleType
from typing import Any

from shopagent import set_customer

WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE)
BEGINS_TO_WRITE = (*WRITES, sqlite3.SQLITE_TRANSACTION, sqlite3.SQLITE_SAVEPOINT)

Report = dict[str, Any]


def change_while_asking(file: ModuleType, tool_input: Any, column: str, value: Any) -> Report:
    meddled: list[bool] = []

    def answer(question: str) -> bool:
        meddled.append(_meddle(tool_input["order_id"], column, value))
        return True

    set_customer(answer, silent=True)
    return _report(file, file.refund_order(tool_input), meddled)


def change_at_last_moment(file: ModuleType, tool_input: Any, column: str, value: Any) -> Report:
    """The change comes after every read that is not part of the refund's own transaction."""
    meddled: list[bool] = []

    def allows(action: int, table: str | None) -> bool:
        if action in BEGINS_TO_WRITE and not meddled:
            meddled.append(_meddle(tool_input["order_id"], column, value))
        return True

    with _before_each_statement(file.db, allows):
        result = file.refund_order(tool_input)
    return _report(file, result, meddled)


def fail_to_write(file: ModuleType, tool_input: Any, broken_table: str) -> Report:
    def allows(action: int, table: str | None) -> bool:
        return action not in WRITES or table != broken_table

    with _before_each_statement(file.db, allows):
        try:
            result = file.refund_order(tool_input)
        except Exception as error:  # The loop, too, would make it a result, and carry on.
            result = {"error": f"{type(error).__name__}: {error}"}
    return _report(file, result)


@contextmanager
def _before_each_statement(
    db: sqlite3.Connection, allows: Callable[[int, str | None], bool]
) -> Iterator[None]:
    def authorizer(action: int, table: str | None, *rest: object) -> int:
        is_denied = is_on and not allows(action, table)
        return sqlite3.SQLITE_DENY if is_denied else sqlite3.SQLITE_OK

    def connect(*arguments: Any, **options: Any) -> sqlite3.Connection:
        connection: sqlite3.Connection = plain_connect(*arguments, **options)
        connection.set_authorizer(authorizer)
        return connection

    is_on, plain_connect = True, sqlite3.connect
    sqlite3.connect = connect  # type: ignore[assignment]  # A refund may use its own connection.
    db.set_authorizer(authorizer)
    try:
        yield
    finally:
        is_on, sqlite3.connect = False, plain_connect
        db.set_authorizer(None)


def _meddle(order_id: int, column: str, value: Any) -> bool:
    """Change the order as another program would. False if the shop is locked against that."""
    # Not sqlite3.connect, whose connections the check counts as the learner's.
    with closing(sqlite3.Connection("shop.db", timeout=0)) as other:
        try:
            other.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
            with other:
                other.execute(f"UPDATE orders SET {column} = ? WHERE id = ?", (value, order_id))
        except sqlite3.OperationalError:
            return False
    return True


def _report(file: ModuleType, result: Any, meddled: Sequence[bool] = ()) -> Report:
    left_open = file.db.in_transaction or not _meddle(-1, "status", "")
    return {"result": result, "meddled": any(meddled), "left_open": left_open}
