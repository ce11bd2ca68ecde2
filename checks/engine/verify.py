"""Prove a lesson against its own check."""

from collections.abc import Iterator

from checks.engine.checker import Checker
from checks.engine.lesson import Lesson
from checks.engine.starter import CLOSES, OPENS
from checks.engine.steps import Step
from checks.engine.verdict import Verdict


def faults_of(lesson: Lesson, checker: Checker) -> Iterator[str]:
    """Each thing that the lesson's author must mend."""
    if "\n## Your task\n" not in lesson.text:
        yield "lesson.md needs a section '## Your task'."
    if not 0 < lesson.solution.count(OPENS) == lesson.solution.count(CLOSES):
        yield f"In the solution, each place to write needs {OPENS!r} above and {CLOSES!r} below."
        return
    solved = checker.check(lesson, lesson.solution.encode())
    if solved.problem:
        yield f"The solution does not pass. {_outcome(solved)}"
        if solved.problem.id == "unusable-shop":
            yield "Do the rows that steps.py gives as `shop` fit the shop's tables?"
        return  # Every mistake is made in the solution, so each would fail for this reason.

    started = checker.check(lesson, lesson.starter.encode())
    if started.score:
        yield f"The starter scores {started.score}, not 0. Step 1 must ask for something new."
    if not started.transcript or not started.ran_to_end or "Traceback" in started.stderr:
        yield f"The starter must run without a traceback, and print. {_outcome(started)}"

    for number, step in enumerate(lesson.steps, start=1):
        for fault in _faults_of_step(lesson, number, step, checker):
            yield f"Step {number} ({step.title}): {fault}"


def _faults_of_step(lesson: Lesson, number: int, step: Step, checker: Checker) -> Iterator[str]:
    if not all(hint.strip() for hint in (step.hints.nudge, step.hints.idea, step.hints.code)):
        yield "a hint is empty."
    for line in step.hints.code.splitlines():
        if line.strip() not in lesson.solution:
            yield f"the hint's code is not the solution's: {line.strip()!r}."
    if not step.mistakes:
        yield "it has no known mistake, so nothing shows that it can fail."
    for mistake in step.mistakes:
        try:
            verdict = checker.check(lesson, mistake.made_in(lesson.solution).encode())
        except ValueError as error:
            yield f"the mistake {mistake.id} cannot be made: {error}."
            continue
        if (verdict.problem and verdict.problem.id, verdict.score + 1) != (mistake.id, number):
            yield f"the mistake {mistake.id} should fail here with that id. {_outcome(verdict)}"


def _outcome(verdict: Verdict) -> str:
    if verdict.problem is None:
        return "It passes."
    problem = verdict.problem
    return f"It fails at step {verdict.score + 1} with {problem.id}:\n{problem.message}"
