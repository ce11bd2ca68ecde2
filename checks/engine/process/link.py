"""The judge's line to one observer: JSON lines each way, with a watchdog on the clock."""

import json
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from checks.engine import limits
from checks.engine.errors import ObserverGone
from checks.engine.process.leftovers import resource_overused

GRACE_SECONDS = 1.0  # The observer stops itself first, because it can name the line.


class Output:
    """A file that the observer writes to. It outlives the observer, however that ends."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("x+b", buffering=0)
        self._read = ""
        self._bytes_left = limits.OUTPUT_BYTES + 1

    def read_new(self) -> str:
        data = self._file.read(self._bytes_left) if self._bytes_left else b""
        self._bytes_left -= len(data)
        new = data.decode(errors="backslashreplace").replace("\r\n", "\n")
        self._read += new
        return new

    @property
    def text(self) -> str:
        self.read_new()
        return self._read

    @property
    def is_overfull(self) -> bool:
        return os.fstat(self._file.fileno()).st_size > limits.OUTPUT_BYTES

    def close(self) -> None:
        self._file.close()


class Link:
    """`pid` is the top of the observer's process tree; `hang_up` makes a waiting read return."""

    def __init__(
        self,
        reader: IO[bytes],
        writer: IO[bytes],
        folder: Path,
        pid: int,
        hang_up: Callable[[], None],
    ) -> None:
        self._reader, self._writer, self._pid, self._hang_up = reader, writer, pid, hang_up
        self._folder = folder
        self.work = folder / "work"
        self.work.mkdir()
        self.stdout, self.stderr = Output(folder / "stdout"), Output(folder / "stderr")
        self._last_words = Output(folder / "last-words")

        self._seconds_left = float(limits.SECONDS_IN_ALL)
        self._waiting: tuple[float, float] | None = None  # Since when, and for how long.
        self._is_ready = False
        self._stopped_for: str | None = None
        self._closed = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, name="watchdog", daemon=True)
        self._watchdog.start()

    def wait_until_ready(self) -> bool:
        self._is_ready = bool(self._exchange({"folder": str(self._folder)}, limits.STARTUP_SECONDS))
        return self._is_ready

    def ask(self, action: str, **details: Any) -> dict[str, Any]:
        """One request and its report. Raises ObserverGone if there is none."""
        if self._seconds_left <= 0:
            raise ObserverGone("too-slow")
        seconds = min(self._seconds_left, limits.SECONDS_EACH)
        started = time.monotonic()
        line = self._exchange({"action": action, "seconds": seconds, **details}, seconds)
        self._seconds_left -= time.monotonic() - started

        if self.stdout.is_overfull or self.stderr.is_overfull:
            raise ObserverGone("too-much-output", self._last_words.text)
        if len(line) >= limits.REPORT_BYTES:
            self._hang_up()
            raise ObserverGone("result-too-large")
        if not line.endswith(b"\n"):
            had_less_time = seconds < limits.SECONDS_EACH
            raise ObserverGone(self._stopped_for, self._last_words.text, had_less_time)
        return dict(json.loads(line))

    def close(self) -> None:
        self._closed.set()
        self._watchdog.join()
        for output in (self.stdout, self.stderr, self._last_words):
            output.close()

    def _exchange(self, request: dict[str, Any], seconds: float) -> bytes:
        self._waiting = (time.monotonic(), seconds)
        try:
            self._writer.write(json.dumps(request).encode() + b"\n")
            self._writer.flush()
            return self._reader.readline(limits.REPORT_BYTES)
        except OSError:
            return b""
        finally:
            self._waiting = None

    def _watch(self) -> None:
        while not self._closed.wait(0.1):
            if reason := self._limit_passed():
                self._stopped_for = reason
                self._hang_up()
                return

    def _limit_passed(self) -> str | None:
        if not (waiting := self._waiting):
            return None
        since, seconds = waiting
        waited = time.monotonic() - since
        if waited > seconds + GRACE_SECONDS:
            return "timeout"
        if not self._is_ready or waited < 0.1:  # A quick answer is not worth measuring.
            return None
        if self.stdout.is_overfull or self.stderr.is_overfull:
            return "too-much-output"
        return resource_overused(self._pid)
