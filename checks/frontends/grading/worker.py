"""A process that judges one file at a time, so that no file can take the batch down with it."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from checks.engine import limits
from checks.engine.checker import Checker
from checks.engine.errors import CannotRun
from checks.engine.lesson import PACKAGE, Lesson, find_lesson
from checks.engine.text import shorten
from checks.engine.verdict import Problem, Verdict
from checks.frontends.grading.sandbox import Sandbox
from checks.frontends.grading.uploads import Upload
from checks.frontends.notebooks.reading import UnreadableNotebook, check_notebook

PATIENCE_SECONDS = 3 * limits.SECONDS_IN_ALL  # Well past every limit of the check's own.
KEPT_CHARACTERS = 4000  # Of what a file printed.
# With -P, a student's random.py in the current folder is never imported.
BOOTSTRAP = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"


@dataclass(frozen=True)
class Answer:
    outcome: Verdict | Problem
    busy_seconds: float = 0  # The processor's time that the file got.


class Worker:
    """The batch's handle on one such process. It starts another whenever that one is lost."""

    def __init__(self, sandbox: Sandbox | None, scratch: Path) -> None:
        self._sandbox, self._scratch = sandbox, scratch
        self._patience: float
        self._process = self._start()
        self._is_dismissed = False

    def check(self, lesson: str, upload: Upload) -> Answer:
        if self._process.poll() is not None and not self._is_dismissed:
            self.close()
            self._process = self._start()
        process = self._process
        assert process.stdin and process.stdout
        deadline = threading.Timer(self._patience, process.kill)
        self._patience = PATIENCE_SECONDS
        deadline.start()
        try:
            pickle.dump((self._sandbox, lesson, upload), process.stdin)
            process.stdin.flush()
            answer: Answer = pickle.load(process.stdout)  # From our judge, never from a student.
        except (OSError, EOFError, pickle.UnpicklingError):
            process.kill()
            process.wait()
            return Answer(Problem("check-failed", "The check died or hung on this file."))
        finally:
            deadline.cancel()
        return answer

    def dismiss(self) -> None:
        """Make a running `check` return. Any thread may call this."""
        self._is_dismissed = True
        self._process.terminate()

    def close(self) -> None:
        with suppress(subprocess.TimeoutExpired, ValueError):
            self._process.communicate(timeout=5)  # The end of its input is its cue to clean up.
        self._process.kill()
        self._process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        self._patience = PATIENCE_SECONDS + limits.STARTUP_SECONDS
        return subprocess.Popen(
            [sys.executable, "-P", "-c", BOOTSTRAP, str(PACKAGE.parent)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "TMPDIR": str(self._scratch)},
            start_new_session=True,  # Ctrl+C is for the batch.
        )


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit())
    jobs, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # A lesson's steps may print.
    with suppress(EOFError, BrokenPipeError):
        sandbox, lesson, upload = pickle.load(jobs)
        with Checker(wrap=sandbox) as checker:
            while True:
                pickle.dump(_answer(checker, lesson, upload), answers)
                answers.flush()
                _, lesson, upload = pickle.load(jobs)


def _answer(checker: Checker, lesson: str, upload: Upload) -> Answer:
    before = _busy_seconds()
    return Answer(outcome_of(checker, find_lesson(lesson), upload), _busy_seconds() - before)


def outcome_of(checker: Checker, lesson: Lesson, upload: Upload) -> Verdict | Problem:
    assert upload.path
    try:
        data = upload.path.read_bytes()
        if upload.is_notebook:
            verdict = check_notebook(checker, lesson, data)
        else:
            verdict = checker.check(lesson, data)
    except UnreadableNotebook as error:
        return Problem("unreadable-upload", str(error))
    except Exception as error:
        kind = "" if isinstance(error, CannotRun) else f"{type(error).__name__}: "
        return Problem("check-failed", shorten(f"The check itself failed. {kind}{error}"))
    # Thousands of verdicts stay in memory, so only what the report shows is kept.
    transcript = shorten(verdict.transcript, KEPT_CHARACTERS)
    return Verdict(lesson.name, verdict.steps, verdict.problem, transcript)


def _busy_seconds() -> float:
    """What the finished observers have used. The warm process collects it as it buries them."""
    with suppress(psutil.Error):
        times = [process.cpu_times() for process in psutil.Process().children(recursive=True)]
        return sum(used.children_user + used.children_system for used in times)
    return 0
