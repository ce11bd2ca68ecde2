import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from shopagent import SetupError, open_shop

ROWS = {
    "customers": [(1, "Łucja O'Brien", "l@example.com")],
    "orders": [(4, 1, "2026-04-18", "shipped")],
}


def statuses(db):
    return [row[0] for row in db.execute("SELECT status FROM orders")]


def test_the_rows_are_committed_to_a_real_file():
    with closing(open_shop(ROWS)) as db, closing(sqlite3.connect("shop.db")) as viewer:
        assert db.execute("SELECT name FROM customers").fetchone()["name"] == "Łucja O'Brien"
        assert statuses(viewer) == ["shipped"]


def test_a_second_run_refills_the_file_under_an_open_viewer():
    with closing(open_shop(ROWS, extra_tables="CREATE TABLE notes (text);")) as db:
        db.execute("UPDATE orders SET status = 'returning'")
        db.commit()
    with closing(sqlite3.connect("shop.db")) as viewer:
        assert statuses(viewer) == ["returning"]
        open_shop(ROWS).close()
        assert statuses(viewer) == ["shipped"]
        assert not viewer.execute("SELECT 1 FROM sqlite_master WHERE name = 'notes'").fetchall()


def test_someone_elses_database_is_left_alone():
    with closing(sqlite3.connect("shop.db")) as theirs:
        theirs.execute("CREATE TABLE orders (precious)")
    before = Path("shop.db").read_bytes()
    with pytest.raises(SetupError, match="did not make this file"):
        open_shop(ROWS)
    assert Path("shop.db").read_bytes() == before


def test_a_file_that_is_no_database_is_left_alone():
    Path("shop.db").write_text("my shopping list")
    with pytest.raises(SetupError, match="Nothing was overwritten"):
        open_shop(ROWS)
    assert Path("shop.db").read_text() == "my shopping list"


def test_a_missing_folder_is_named():
    with pytest.raises(SetupError, match="nowhere"):
        open_shop(ROWS, path="nowhere/shop.db")


def test_rows_that_do_not_fit_leave_the_earlier_shop_whole():
    open_shop(ROWS).close()
    with pytest.raises(SetupError, match="4 columns but 2 values"):
        open_shop({"orders": [(1, 2)]})
    with closing(sqlite3.connect("shop.db")) as viewer:
        assert statuses(viewer) == ["shipped"]
