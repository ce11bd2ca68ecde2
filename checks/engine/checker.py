"""The one way in to the engine.

file's bytes -> observer (the learner's process) -> observations -> judge -> Verdict
"""

from typing import Self

from checks.engine.errors import CannotRun
from checks.engine.lesson import Lesson
from checks.engine.process.launchers import Wrap, new_launcher
from checks.engine.verdict import Verdict


class Checker:
    """Checks files one at a time. It starts loading the SDK at once, so make it early and keep it.

    `wrap` puts the observers' command inside a sandbox. `once` spares the work of getting ready
    for a second check.
    """

    def __init__(self, *, wrap: Wrap | None = None, once: bool = False) -> None:
        self._launcher = new_launcher(wrap, once)

    def check(self, lesson: Lesson, source: bytes, last_step: int | None = None) -> Verdict:
        # Imported here, so that the judge loads while the observer does.
        from checks.engine.judge import judge, verdict_of
        from checks.engine.source import program_text
        from checks.engine.steps import Wrong

        if last_step is not None and not 1 <= last_step <= len(lesson.steps):
            raise CannotRun(f"{lesson.name} has steps 1 to {len(lesson.steps)}, not {last_step}.")
        steps = lesson.steps[:last_step]
        try:
            text = program_text(source)
        except Wrong as wrong:
            return verdict_of(lesson, steps, 0, wrong)
        self.prepare(lesson)
        with self._launcher.observer() as link, lesson.blamed_for_errors():
            return judge(lesson, steps, text, link)

    def prepare(self, lesson: Lesson) -> None:
        """Do the work that every check of this lesson shares."""
        from checks.engine.generated import Generated

        for value in vars(lesson.module).values():
            if isinstance(value, Generated):
                with lesson.blamed_for_errors():
                    _ = value.cases

    def close(self) -> None:
        self._launcher.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
