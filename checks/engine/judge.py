"""Try a lesson's steps on a running program, and choose the one problem to show."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from checks.engine import limits
from checks.engine.conversation import conversation_of
from checks.engine.explain import crashed
from checks.engine.lesson import Lesson
from checks.engine.observations import Call, Crash
from checks.engine.process.link import Link
from checks.engine.program import Program
from checks.engine.steps import Step, Wrong
from checks.engine.text import shorten
from checks.engine.verdict import DirectCall, StepResult, Verdict


def judge(lesson: Lesson, steps: Sequence[Step], text: str, link: Link) -> Verdict:
    with closing(Program(lesson, text, link)) as program:
        try:
            program.start()
        except Wrong as wrong:
            printed, stderr = link.stdout.text, link.stderr.text
            return verdict_of(lesson, steps, 0, wrong, printed, stderr)
        score, wrong_step = _first_failure(program, steps)
        calls = _listed_calls(program)

    run = program.run
    failing_call = wrong_step and wrong_step.call
    stderr = run.stderr
    if failing_call and (failing_call.printed or failing_call.stderr):
        stderr += f"During {failing_call.code}:\n{failing_call.printed}{failing_call.stderr}"
    verdict = verdict_of(lesson, steps, score, wrong_step, run.printed, stderr)
    return replace(
        verdict,
        calls=calls,
        conversation=conversation_of(run),
        changes=run.changes,
        steps_were_tried=True,
        ran_to_end=not run.crash,
    )


def verdict_of(
    lesson: Lesson,
    steps: Sequence[Step],
    score: int,
    wrong: Wrong | None,
    printed: str = "",
    stderr: str = "",
) -> Verdict:
    return Verdict(
        lesson.name,
        [StepResult(n, step.title, n <= score) for n, step in enumerate(steps, start=1)],
        wrong.problem if wrong else None,
        transcript=shorten(printed, limits.SHOWN_CHARACTERS),
        expected_transcript=lesson.transcript,
        stderr=shorten(stderr, limits.SHOWN_CHARACTERS),
    )


def _first_failure(program: Program, steps: Sequence[Step]) -> tuple[int, Wrong | None]:
    """How many steps hold, and what to fix first."""
    crash = _crash_of_run(program)
    for score, step in enumerate(steps):
        if crash and step is program.lesson.steps[-1]:
            return score, crashed(crash)
        try:
            step.claim(program)
        except Wrong as wrong:
            return score, crashed(crash) if crash and not _explains(wrong, crash) else wrong
    return len(steps), None


def _crash_of_run(program: Program) -> Crash | None:
    crash, printed = program.run.crash, program.run.printed
    exits_cleanly = crash and crash.type == "SystemExit" and crash.message in ("", "0", "None")
    is_finished = printed.count("\n") >= program.lesson.transcript.count("\n")
    return None if exits_cleanly and is_finished else crash


def _explains(wrong: Wrong, crash: Crash) -> bool:
    """A direct call that meets the same error is the better report: it names the case."""
    again = wrong.call and wrong.call.crash
    return wrong.explains_crash or bool(
        again and (again.type, again.line) == (crash.type, crash.line)
    )


def _listed_calls(program: Program) -> list[DirectCall]:
    """The calls that the lesson shows. They come after the steps, and change no verdict."""
    calls: list[Call] = []
    if direct_calls := getattr(program.lesson.module, "direct_calls", None):
        try:
            for call in direct_calls(program):
                calls.append(call)
        except Wrong as wrong:
            if wrong.call:
                calls.append(wrong.call)
    return [
        DirectCall(
            call.case,
            call.code,
            shorten(call.answer),
            [shorten(str(question.text)) for question in call.questions[:5]],
            shorten(call.printed + call.stderr),
        )
        for call in calls
    ]
