"""Send the learner's output to files, and note which line printed what."""

import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from checks.engine import limits
from checks.engine.observer.frames import whereabouts
from checks.engine.observer.guard import Guard

MAX_PRINTS = 2000  # Beyond these, output is kept but no longer traced to its line.


class Stream(io.RawIOBase):
    def __init__(self, descriptor: int, path: Path, guard: Guard) -> None:
        self._descriptor, self._guard = descriptor, guard
        self._size = self._pieces = 0
        self.prints: list[list[Any]] = []  # Each is [text, line, by_library].
        _put_in_place(descriptor, path, os.O_WRONLY | os.O_APPEND)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def write(self, data: Any) -> int:
        data = bytes(data)
        try:
            os.write(self._descriptor, data[: limits.OUTPUT_BYTES])
        except OSError:
            self.close()
        self._size, self._pieces = self._size + len(data), self._pieces + 1
        if self._size > limits.OUTPUT_BYTES or self._pieces > limits.OUTPUT_PIECES:
            self._guard.stop("too-much-output")
        if len(self.prints) < MAX_PRINTS:
            self._note(data.decode(errors="backslashreplace").replace("\r\n", "\n"))
        return len(data)

    def close(self) -> None:
        self._guard.stop("closed-output")

    def _note(self, text: str) -> None:
        place = list(whereabouts())
        last = self.prints[-1] if self.prints else None
        if last and last[1:] == place and not last[0].endswith("\n"):  # print writes in pieces.
            last[0] += text
        elif text:
            self.prints.append([text, *place])


class Outputs:
    def __init__(self, folder: Path, guard: Guard) -> None:
        self._guard = guard
        _put_in_place(0, Path(os.devnull), os.O_RDONLY)
        self.stdout = Stream(1, folder / "stdout", guard)
        # Kept here, so that a file that replaces sys.stdout does not thereby close it.
        self._texts = [_as_text(self.stdout), _as_text(Stream(2, folder / "stderr", guard))]
        sys.stdout, sys.stderr = self._texts
        sys.__stdout__, sys.__stderr__ = self._texts  # type: ignore[misc]

    def flush(self) -> None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        try:
            os.fstat(1)
        except OSError:
            self._guard.stop("closed-output")


def _put_in_place(descriptor: int, path: Path, flags: int) -> None:
    opened = os.open(path, flags | getattr(os, "O_BINARY", 0))
    os.dup2(opened, descriptor)
    os.close(opened)


def _as_text(stream: Any) -> io.TextIOWrapper:
    return io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="\n", write_through=True)
