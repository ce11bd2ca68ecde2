"""Two ways to have an observer ready, with the SDK already imported."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from checks.engine.errors import CannotRun
from checks.engine.lesson import PACKAGE
from checks.engine.process.leftovers import kill_descendants, kill_processes_in, remove
from checks.engine.process.link import Link

# Takes the observer's command and the one folder that it must be able to write to.
Wrap = Callable[[list[str], Path], list[str]]

# What Python needs in order to start. No key, proxy or model setting reaches a checked file.
KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
SET_VARIABLES = {
    "PYTHONHASHSEED": "0",  # A set comes out in the same order each time.
    "OPENBLAS_NUM_THREADS": "1",  # Importing numpy stays within the memory limit.
    "PYDANTIC_DISABLE_PLUGINS": "__all__",  # The SDK loads faster.
}
# It finds modules where the judge does, and above all this very copy of `checks`.
BOOTSTRAP = """import gc; gc.disable()
import json, sys
mode, home, paths = sys.argv[1:]
sys.path.insert(0, home); import checks
sys.path[:1] = json.loads(paths)
from checks.engine.observer.start import main; main(mode)"""


class WarmProcess:
    """A Python that imports the SDK in a scratch folder of its own, then waits."""

    def __init__(self, mode: str, wrap: Wrap | None, stdin: Any, stdout: Any) -> None:
        self._scratch = TemporaryDirectory(prefix="shopagent-", ignore_cleanup_errors=True)
        self.folder = Path(self._scratch.name).resolve()
        self._errors = TemporaryFile()  # noqa: SIM115 (it lives as long as the process)
        home, here = str(PACKAGE.parent), Path.cwd()
        # Never the current folder early on, where a learner's random.py would hide the real one.
        paths = [str(path.absolute()) for path in map(Path, sys.path) if path.resolve() != here] + [
            home
        ]
        command = [
            sys.executable,
            "-P",
            "-X",
            "utf8",
            "-c",
            BOOTSTRAP,
            mode,
            home,
            json.dumps(paths),
        ]
        environment = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        environment |= dict.fromkeys(["HOME", "USERPROFILE"], str(self.folder))
        self.process = subprocess.Popen(
            wrap(command, self.folder) if wrap else command,
            stdin=stdin,
            stdout=stdout,
            stderr=self._errors,
            cwd=self.folder,
            env={**environment, **SET_VARIABLES},
            start_new_session=True,  # Ctrl+C is for the judge, which then cleans up.
        )

    @contextmanager
    def ready(self, link: Link) -> Iterator[Link]:
        with closing(link):
            if not link.wait_until_ready():
                self._errors.seek(0)
                errors = self._errors.read().decode(errors="replace").strip()
                cause = errors.rpartition("\n")[2] or "it did not answer"
                raise CannotRun(f"The check could not start Python and the SDK: {cause}")
            yield link

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def discard(self) -> None:
        self._errors.close()
        remove(self._scratch)


class ForkingLauncher:
    """On Linux: one warm process forks an observer for each check, and clears up after it."""

    def __init__(self, wrap: Wrap | None) -> None:
        self._wrap = wrap
        self._start()

    def _start(self) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            self._warm = WarmProcess("fork", self._wrap, theirs, subprocess.DEVNULL)
        self._is_spoilt = False

    @contextmanager
    def observer(self) -> Iterator[Link]:
        if self._is_spoilt or self._warm.process.poll() is not None:
            self.close()
            self._start()
        # A socket for each check, so that nothing one file sends can reach the next.
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):
            socket.send_fds(self._control, [b"s"], [theirs.fileno()])

        def hang_up() -> None:
            with suppress(OSError):
                ours.shutdown(socket.SHUT_RDWR)

        home = self._warm.folder
        mode = home.stat().st_mode
        scratch = TemporaryDirectory(dir=home, ignore_cleanup_errors=True)
        reader, writer = ours.makefile("rb"), ours.makefile("wb")
        try:
            link = Link(reader, writer, Path(scratch.name), self._warm.process.pid, hang_up)
            with self._warm.ready(link):
                yield link
        finally:
            is_clear = self._end_observer()
            for stream in (reader, writer, ours):
                with suppress(OSError):
                    stream.close()
            remove(scratch)
            self._is_spoilt = not (is_clear and _is_untouched(home, mode))

    def _end_observer(self) -> bool:
        """Have the warm process kill everything that it forked. False if it cannot."""
        with suppress(OSError):
            self._control.settimeout(2)
            self._control.sendall(b"e")
            if self._control.recv(1):
                return True
        kill_descendants(self._warm.process.pid)
        self._warm.kill()
        kill_processes_in(self._warm.folder)
        return False

    def close(self) -> None:
        self._warm.kill()
        self._control.close()
        self._warm.discard()


class SpawningLauncher:
    """On any system: each check has a process of its own, started ahead of time."""

    def __init__(self, wrap: Wrap | None, once: bool) -> None:
        self._wrap, self._once = wrap, once
        self._next: WarmProcess | None = self._spawn()

    def _spawn(self) -> WarmProcess:
        return WarmProcess("single", self._wrap, subprocess.PIPE, subprocess.PIPE)

    @contextmanager
    def observer(self) -> Iterator[Link]:
        warm, self._next = self._next or self._spawn(), None
        process = warm.process
        assert process.stdout and process.stdin

        def hang_up() -> None:
            kill_descendants(process.pid)
            process.kill()

        try:
            link = Link(process.stdout, process.stdin, warm.folder, process.pid, hang_up)
            with warm.ready(link):
                yield link
        finally:
            self._end(warm)
            self._next = None if self._once else self._spawn()

    def close(self) -> None:
        if self._next:
            self._end(self._next)
            self._next = None

    def _end(self, warm: WarmProcess) -> None:
        if warm.process.poll() is None:
            kill_descendants(warm.process.pid)
        warm.kill()
        kill_processes_in(warm.folder)
        with suppress(OSError), warm.process:  # Closes its pipes.
            pass
        warm.discard()


def new_launcher(wrap: Wrap | None, once: bool) -> ForkingLauncher | SpawningLauncher:
    return ForkingLauncher(wrap) if sys.platform == "linux" else SpawningLauncher(wrap, once)


def _is_untouched(folder: Path, mode: int) -> bool:
    try:
        return folder.stat().st_mode == mode and not any(folder.iterdir())
    except OSError:
        return False
