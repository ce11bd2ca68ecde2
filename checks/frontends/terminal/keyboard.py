"""Read single keys without waiting for Enter, and leave the terminal as it was found."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

ReadKey = Callable[[float], str]  # Waits up to that many seconds. "" if no key came.

if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def single_keys() -> Iterator[ReadKey]:
        def read_key(seconds: float) -> str:
            time.sleep(seconds)
            return msvcrt.getwch() if msvcrt.kbhit() else ""

        yield read_key

else:
    import select
    import termios
    import tty

    @contextmanager
    def single_keys() -> Iterator[ReadKey]:
        def read_key(seconds: float) -> str:
            if not select.select([0], [], [], seconds)[0]:
                return ""
            key = os.read(0, 1)
            if not key:  # The input has ended, and would be ready again at once.
                time.sleep(seconds)
            return key.decode("ascii", "ignore")

        settings = termios.tcgetattr(0) if os.isatty(0) else None
        try:
            if settings:
                tty.setcbreak(0)
            yield read_key
        finally:
            if settings:
                termios.tcsetattr(0, termios.TCSAFLUSH, settings)
