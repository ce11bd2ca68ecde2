"""The judge's handle on a learner's file, which is alive in another process."""

import ast
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from checks.engine.endings import ended
from checks.engine.errors import ObserverGone
from checks.engine.explain import crashed
from checks.engine.lesson import Lesson
from checks.engine.observations import Call, Crash, Exchange, Print, Question, Run
from checks.engine.process.link import Link
from checks.engine.snapshot import CommittedShop, Snapshot
from checks.engine.steps import Wrong
from checks.engine.values import decode, encode
from shopagent.shop import Rows


class Program:
    """Steps use `run`, `value`, `call` and `drive`. A target is any expression in the file."""

    run: Run

    def __init__(self, lesson: Lesson, text: str, link: Link) -> None:
        self.lesson, self.text = lesson, text
        self._link = link
        self._filename = f"{lesson.name}.py"
        self._shop = CommittedShop(link.work / "shop.db")

    @cached_property
    def tree(self) -> ast.Module:
        """The file's syntax: for pointing at a line, never for judging."""
        return ast.parse(self.text)

    def start(self) -> None:
        """Run the file from top to bottom."""
        with self._following():
            report = self._link.ask("run", text=self.text, filename=self._filename)
            before = {
                str(table): {int(rowid): dict(row) for rowid, row in rows.items()}
                for table, rows in decode(report["first_rows"]).items()
            }
            prints = [Print(str(t), _line(n), bool(b)) for t, n, b in report["prints"]]
            self.run = Run(**self._observed(report), before=before, prints=prints)

    def value(self, target: str) -> Any:
        """What `target` is once the file has run."""
        return self._probe(target, target, {"target": target}).result

    def call(
        self,
        target: str,
        *arguments: Any,
        shop: Rows | None = None,
        customer_says: bool = True,
        case: str = "",
        may_raise: bool = False,
    ) -> Call:
        """Call a function of the file, in a shop of these rows or else as the last call left it.

        `case` says in words what is being tried. An exception is Wrong, unless `may_raise`.
        """
        code = f"{target}({', '.join(map(repr, arguments))})"
        probe = {"target": target, "arguments": encode(list(arguments)), "answer": customer_says}
        return self._probe(target, code, probe, shop, case, may_raise)

    def drive(
        self,
        driver: str,
        *arguments: Any,
        tried: str,
        shop: Rows | None = None,
        customer_says: bool = True,
        case: str = "",
        may_raise: bool = False,
    ) -> Call:
        """Like `call`, for a function in the lesson's drivers.py, which gets the file first.

        A driver builds what cannot travel as data, such as a client or a tool that raises.
        `tried` tells the learner what it did with their code.
        """
        probe = {
            "target": driver,
            "drivers": self.lesson.drivers,
            "arguments": encode(list(arguments)),
            "answer": customer_says,
        }
        return self._probe(driver, tried, probe, shop, case, may_raise)

    def close(self) -> None:
        self._shop.close()

    def _probe(
        self,
        target: str,
        code: str,
        probe: dict[str, Any],
        shop: Rows | None = None,
        case: str = "",
        may_raise: bool = False,
    ) -> Call:
        with self._following(tried=f"{code}, for {case}" if case else code):
            failure = None if shop is None else self._link.ask("load", rows=shop)["failure"]
            before = self._committed()
            report = self._link.ask("probe", **probe)
            if "missing" in report:
                raise Wrong(
                    "missing-name",
                    f"The check needs `{target}`, and your file does not have it.",
                    got=str(self._crash(report["missing"])),
                    advice="Check the spelling, and that its first line is not indented.",
                )
            if failure:
                raise _unusable_shop(failure)
            call = Call(
                **self._observed(report),
                before=before,
                code=code,
                case=case,
                result=decode(report["result"]),
                line=_line(report["line"]),
                writes=int(report["writes"]),
                write_line=_line(report["write_line"]),
                commits=int(report["commits"]),
            )
            if report["closed_db"]:
                raise Wrong(
                    "closed-db",
                    "Your function closes `db`, and the rest of the program still needs it.",
                    tried=call.tried,
                    advice="Leave it open: saving a change and closing are different things.",
                    line=_line(report["closed_line"]),
                    explains_crash=True,
                )
        if call.crash and (not may_raise or call.crash.type == "SystemExit"):
            raise crashed(call.crash, call)
        return call

    def _observed(self, report: dict[str, Any]) -> dict[str, Any]:
        return {
            "crash": self._crash(report["crash"]) if report["crash"] else None,
            "events": [self._event(event) for event in report["events"]],
            "printed": self._link.stdout.read_new(),
            "stderr": self._link.stderr.read_new(),
            "after": self._committed(),
        }

    def _event(self, data: dict[str, Any]) -> Question | Exchange | Crash:
        if data["kind"] == "question":
            text, writes = decode(data["text"]), int(data["writes"])
            return Question(text, bool(data["answer"]), _line(data["line"]), writes)
        if data["kind"] == "exchange":
            return Exchange(dict(data["request"]), data["reply"], data["refusal"])
        return self._crash(data)

    def _crash(self, data: dict[str, Any]) -> Crash:
        # An error inside a given function comes of what the learner's own line passed to it.
        given, written = self.lesson.starter.split("\n"), self.text.split("\n")
        lines = [int(line) for line in data["lines"] if line and 0 < line <= len(written)]
        own = [line for line in lines if written[line - 1] not in given]
        line = next(iter(own or lines), None)
        return Crash(str(data["type"]), str(data["message"]), line, str(data["hint"]))

    def _committed(self) -> Snapshot:
        try:
            return self._shop.read()
        except (sqlite3.Error, OSError) as error:
            raise _unusable_shop(error) from None

    @contextmanager
    def _following(self, tried: str = "") -> Iterator[None]:
        """Turn the observer's death, or a report that makes no sense, into the file's problem."""
        try:
            yield
        except ObserverGone as gone:
            raise ended(gone, self.text, self._filename, tried) from None
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError):
            raise ended(ObserverGone("disturbed-check"), self.text, self._filename, tried) from None


def _unusable_shop(error: object) -> Wrong:
    return Wrong(
        "unusable-shop",
        "The check cannot use the shop that your file opens.",
        got=str(error),
        advice="Keep the given line that opens `db`, and leave the shop's tables as they are.",
    )


def _line(number: Any) -> int | None:
    return None if number is None else int(number)
