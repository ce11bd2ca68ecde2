"""End the process when a limit is passed, leaving last words that say why and where."""

import faulthandler
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from checks.engine import limits

exit_now = os._exit


class Guard:
    def __init__(self, folder: Path) -> None:
        self._last_words = os.open(folder / "last-words", os.O_WRONLY | os.O_APPEND)
        self._pid = os.getpid()
        self._spare_memory = bytes(5_000_000)  # Given back, to have room for the last words.
        faulthandler.enable(self._last_words)
        os._exit = self._exit
        _limit_resources()

    @property
    def is_observer(self) -> bool:
        """False in a copy of this process that the learner's code has forked."""
        return os.getpid() == self._pid

    def stop(self, reason: str, where: str = "") -> NoReturn:
        """No exception is raised, so no `except` in the learner's code can carry on."""
        with suppress(BaseException):
            if self.is_observer:
                os.write(self._last_words, f"{reason}\n{where}\n".encode())
                faulthandler.dump_traceback(self._last_words, all_threads=False)
        exit_now(1)

    def stop_if_out_of_memory(self, error: BaseException) -> None:
        if isinstance(error, MemoryError):
            self._spare_memory = b""
            frames, where = error.__traceback__, ""
            while frames:
                file = frames.tb_frame.f_code.co_filename
                where = f'File "{file}", line {frames.tb_lineno}\n{where}'
                frames = frames.tb_next
            self.stop("too-much-memory", where)

    @contextmanager
    def time_limit(self, seconds: float) -> Iterator[None]:
        # A thread outside the interpreter: it fires even inside a long regular expression.
        faulthandler.dump_traceback_later(seconds, exit=True, file=self._last_words)
        yield
        faulthandler.cancel_dump_traceback_later()

    def _exit(self, status: int) -> NoReturn:
        if self.is_observer:
            self.stop("ended-early")
        exit_now(status)


def _limit_resources() -> None:
    if sys.platform == "win32":  # There, the judge's watchdog is the only limit.
        return
    import resource

    for kind, limit in [
        (resource.RLIMIT_DATA, limits.MEMORY_BYTES),
        (resource.RLIMIT_FSIZE, limits.WRITTEN_FILE_BYTES),
        (resource.RLIMIT_CORE, 0),
    ]:
        with suppress(ValueError, OSError):  # Already lower, or not supported.
            resource.setrlimit(kind, (limit, limit))
