"""A lesson is a folder: lesson.md, steps.py and a solution. Nothing lists them by hand."""

import importlib.util
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import TYPE_CHECKING

from checks.engine.errors import CannotRun
from checks.engine.starter import starter_of, without_starter_lines

if TYPE_CHECKING:
    from checks.engine.steps import Step

PACKAGE = Path(__file__).resolve().parent.parent
MORE_LESSONS = "SHOPAGENT_LESSONS"  # Names further folders of lessons, separated as in PATH.
NAME = re.compile(r"lesson(\d+)")


@dataclass(frozen=True)
class Lesson:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def number(self) -> int:
        return int(self.name.removeprefix("lesson"))

    @cached_property
    def text(self) -> str:
        return self._read(self.folder / "lesson.md")

    @property
    def title(self) -> str:
        """The first heading, without its "Lesson N:"."""
        return re.sub(r"^#*\s*(Lesson \d+:)?\s*", "", self.text.strip().partition("\n")[0])

    @cached_property
    def transcript(self) -> str:
        """What the solution prints. The text is its one source, so the two cannot disagree."""
        block = re.search(r"^## Expected output$.*?^```text\n(.*?)^```", self.text, re.S | re.M)
        if block is None:
            raise CannotRun(
                f"{self.folder / 'lesson.md'} needs a ```text block under '## Expected output'."
            )
        return block[1]

    @cached_property
    def solution_path(self) -> Path:
        places = [
            self.folder / "solution.py",
            PACKAGE / "solutions" / f"{self.name}.py",  # In a wheel.
            PACKAGE.parent / "solutions" / f"{self.name}.py",  # In a clone.
        ]
        return next((path for path in places if path.is_file()), places[0])

    @cached_property
    def solution(self) -> str:
        return without_starter_lines(self._read(self.solution_path))

    @cached_property
    def starter(self) -> str:
        return starter_of(self._read(self.solution_path))

    @cached_property
    def drivers(self) -> str:
        """The source of the lesson's functions that run beside the learner's code."""
        return self._read(self.folder / "drivers.py")

    @cached_property
    def module(self) -> ModuleType:
        path = self.folder / "steps.py"
        spec = importlib.util.spec_from_file_location(f"_steps_of_{self.name}", path)
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        with self.blamed_for_errors():
            spec.loader.exec_module(module)
        return module

    @cached_property
    def steps(self) -> "list[Step]":
        """Every step in steps.py, from top to bottom."""
        from checks.engine.steps import Step

        steps = [value for value in vars(self.module).values() if isinstance(value, Step)]
        if not steps:
            raise CannotRun(f"{self.folder / 'steps.py'} has no function marked with @step.")
        return steps

    @contextmanager
    def blamed_for_errors(self) -> Iterator[None]:
        """An exception in a lesson's own code is its author's to mend, and no verdict on a file."""
        try:
            yield
        except CannotRun:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if Path(frame.filename).parent == self.folder]
            place = (
                f"{own[-1].filename}, line {own[-1].lineno}" if own else self.folder / "steps.py"
            )
            cause = f"{type(error).__name__}: {error}"
            raise CannotRun(
                f"The lesson's own check has a fault, in\n  {place}\n{cause}"
            ) from error

    def _read(self, path: Path) -> str:
        try:
            return path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise CannotRun(f"{self.name} needs {path} as UTF-8 text: {error}") from None


def all_lessons() -> list[Lesson]:
    return list(_lessons_with(os.environ.get(MORE_LESSONS, "")))


@cache
def _lessons_with(more: str) -> tuple[Lesson, ...]:
    found: dict[str, Lesson] = {}
    for home in [PACKAGE / "lessons", *(Path(p).resolve() for p in more.split(os.pathsep) if p)]:
        if not home.is_dir():
            raise CannotRun(f"{MORE_LESSONS} names {home}, which is not a folder.")
        if (home / "lesson.md").exists():
            raise CannotRun(
                f"{MORE_LESSONS} names one lesson. Name the folder above, {home.parent}."
            )
        for folder in (text.parent for text in home.glob("lesson*/lesson.md")):
            if not NAME.fullmatch(folder.name):
                continue
            if found.setdefault(folder.name, Lesson(folder)).folder != folder:
                raise CannotRun(f"There is a {folder.name} already. Renumber {folder}.")
    return tuple(sorted(found.values(), key=lambda lesson: lesson.number))


def find_lesson(name: str) -> Lesson:
    """The lesson meant by `lesson45`, `45` or `lessons/lesson45.py`."""
    stem = PureWindowsPath(name).stem.lower()  # Reads both kinds of slash.
    wanted = f"lesson{stem}" if stem.isdigit() else stem
    lessons = {lesson.name: lesson for lesson in all_lessons()}
    if wanted in lessons:
        return lessons[wanted]
    nearest = get_close_matches(wanted, lessons, n=1)
    if numbered := NAME.fullmatch(wanted[:20]):
        nearest = sorted(lessons, key=lambda each: abs(lessons[each].number - int(numbered[1])))
    guess = f" Did you mean {nearest[0]}?" if nearest else ""
    raise CannotRun(f"There is no lesson {name!r}.{guess} The lessons are {', '.join(lessons)}.")


def lesson_after(lesson: Lesson) -> Lesson | None:
    return next((other for other in all_lessons() if other.number > lesson.number), None)
