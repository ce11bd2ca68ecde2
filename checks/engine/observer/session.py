"""One observer's life: run the file, then answer the judge's probes until it hangs up."""

import json
import os
import random
import sqlite3
import sys
import tempfile
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FrameType, ModuleType
from typing import IO, Any, NoReturn

from checks.engine import limits
from checks.engine.observer.database import Shop
from checks.engine.observer.frames import MARK, current_line, describe_error, is_learners
from checks.engine.observer.guard import Guard, exit_now
from checks.engine.observer.output import Outputs
from checks.engine.values import decode, encode
from shopagent import set_customer

Report = dict[str, Any]

UNSHADOWED = {
    "callable": callable,
    "globals": globals,
}  # Targets use these; a file may rebind them.
WAITS_FOR_A_PERSON = {
    "builtins.input": "input",
    "builtins.breakpoint": "breakpoint",
    "pdb.Pdb": "breakpoint",
}


def observe(reader: IO[bytes], writer: IO[bytes]) -> NoReturn:
    def send(report: Report) -> None:
        writer.write(json.dumps(report).encode() + b"\n")
        writer.flush()

    session = None
    try:
        session = Session(Path(json.loads(reader.readline())["folder"]))
        if hasattr(os, "register_at_fork"):  # A forked child must not hold the channel open.
            os.register_at_fork(after_in_child=lambda: (reader.close(), writer.close()))
        send({"ready": True})
        for line in reader:
            send(session.answer(json.loads(line)))
    except BaseException as error:
        if session:
            session.guard.stop_if_out_of_memory(error)
            session.guard.stop("disturbed-check")
        traceback.print_exc()
    finally:
        exit_now(0)


class Session:
    def __init__(self, folder: Path) -> None:
        self._work = folder / "work"
        os.chdir(self._work)
        tempfile.tempdir = str(self._work)
        for variable in ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"):
            os.environ[variable] = str(self._work)
        random.seed(0)
        sys.dont_write_bytecode = True
        self.guard = Guard(folder)
        self._outputs = Outputs(folder, self.guard)
        self._shop = Shop(self._work / "shop.db")
        self._file = ModuleType("__main__")
        self._events: list[Report] = []
        sys.addaudithook(self._on_event)

    def answer(self, request: dict[str, Any]) -> Report:
        action, seconds = request.pop("action"), request.pop("seconds")
        if action == "load":  # None of the learner's lines runs, so the judge's watchdog will do.
            return self._load(**request)
        with self.guard.time_limit(seconds):
            return self._run(**request) if action == "run" else self._probe(**request)

    def _run(self, text: str, filename: str) -> Report:
        path = self._work / filename
        path.write_text(text, encoding="utf-8")
        vars(self._file).update({"__file__": str(path), MARK: filename})
        sys.modules["__main__"], sys.argv = self._file, [filename]
        report = self._watched(lambda: exec(compile(text, filename, "exec"), vars(self._file)))
        self._shop.end_run()
        first_rows = encode(self._shop.first_rows)
        return {**report, "prints": self._outputs.stdout.prints, "first_rows": first_rows}

    def _load(self, rows: Any) -> Report:
        try:
            self._shop.load(rows)
        except sqlite3.Error as error:
            return {"failure": str(error)}
        return {"failure": None}

    def _probe(
        self, target: str, arguments: Any = None, answer: bool = True, drivers: str | None = None
    ) -> Report:
        """Look `target` up and, if there are arguments, call it."""
        try:
            found = eval(target, _defined_in(drivers) if drivers else vars(self._file), UNSHADOWED)
        except Exception as error:
            return {"missing": describe_error(error)}
        given = [self._file] if drivers else []
        self._shop.begin_probe()
        set_customer(answer, silent=True)
        returns = ReturnTracer()

        def call() -> Any:
            with returns:
                return found if arguments is None else found(*given, *decode(arguments))

        report, shop = self._watched(call), self._shop
        return {
            **report,
            "line": returns.line,
            "writes": shop.writes,
            "write_line": shop.write_line,
            "commits": shop.commits,
            "closed_db": bool(shop.db and shop.db.is_closed),
            "closed_line": shop.db and shop.db.closed_line,
        }

    def _watched(self, action: Callable[[], Any]) -> Report:
        self._events = []
        result = crash = None
        try:
            result = encode(action())
        except BaseException as error:
            self.guard.stop_if_out_of_memory(error)
            crash = describe_error(error)
        if not self.guard.is_observer:
            exit_now(0)
        self._outputs.flush()
        return {"result": result, "crash": crash, "events": self._events}

    def _on_event(self, event: str, details: tuple[Any, ...]) -> None:
        """Python calls this for each `sys.audit`, its own and the library's."""
        match event:
            case "shopagent.shop":
                self._shop.note_first_rows()
            case "shopagent.question":
                question = {"text": encode(details[0]), "answer": bool(details[1])}
                self._note("question", **question, line=current_line(), writes=self._shop.writes)
            case "shopagent.exchange":
                self._note("exchange", request=details[0], reply=details[1], refusal=None)
            case "shopagent.refused":
                self._note("exchange", request=details[0], reply=None, refusal=details[1])
            case "shopagent.tool_error":
                self.guard.stop_if_out_of_memory(details[0])
                self._note("tool_error", **describe_error(details[0]))
            case _ if event in WAITS_FOR_A_PERSON:
                self.guard.stop(WAITS_FOR_A_PERSON[event])

    def _note(self, kind: str, **details: Any) -> None:
        self._events.append({"kind": kind, **details})
        count = sum(event["kind"] == kind for event in self._events)
        if kind == "question" and count > limits.QUESTIONS:
            self.guard.stop("too-many-questions")
        if kind == "exchange" and count > limits.MODEL_CALLS:
            self.guard.stop("too-many-model-calls")


class ReturnTracer:
    """Notes the last line at which one of the learner's functions returned."""

    line: int | None = None

    def __enter__(self) -> None:
        sys.settrace(self._on_call)

    def __exit__(self, *exception: object) -> None:
        sys.settrace(None)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not is_learners(frame):
            return None
        frame.f_trace_lines = False
        return self._on_return

    def _on_return(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.line = frame.f_lineno
        return self._on_return


@cache
def _defined_in(drivers: str) -> dict[str, Any]:
    module = sys.modules["drivers"] = ModuleType("drivers")
    exec(compile(drivers, "drivers.py", "exec"), vars(module))
    return vars(module)
