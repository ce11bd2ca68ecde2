"""Staged hints for the step that the learner is on."""

from dataclasses import dataclass, replace
from pathlib import Path

from checks.engine.lesson import Lesson
from checks.engine.verdict import Verdict
from checks.workspace import progress


@dataclass(frozen=True)
class Hint:
    step: int
    stage: str  # "A nudge", "The idea" or "The code".
    text: str
    is_code: bool = False

    @property
    def markdown(self) -> str:
        return f"```python\n{self.text}\n```" if self.is_code else self.text


def next_hints(root: Path, lesson: Lesson, verdict: Verdict) -> list[Hint]:
    """Uncover one more hint for the verdict's step, and return all that are uncovered.

    There are none after a pass, or while the file does not run far enough to be on any step.
    """
    if verdict.current_step is None or not verdict.steps_were_tried:
        return []
    number = verdict.current_step.number
    hints = lesson.steps[number - 1].hints
    stages = [
        Hint(number, "A nudge", hints.nudge),
        Hint(number, "The idea", hints.idea),
        Hint(number, "The code", hints.code, is_code=True),
    ]
    old = progress.load(root, lesson)
    shown = min(len(stages), 1 + max(0, old.hints_shown if old.hint_step == number else 0))
    progress.save(root, lesson, replace(old, hint_step=number, hints_shown=shown))
    return stages[:shown]
