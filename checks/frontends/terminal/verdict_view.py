"""Draw a Verdict. The one thing to do comes last, where the eye already is."""

from rich.console import Console

from checks.engine.lesson import Lesson
from checks.engine.text import inert, plural, shorten
from checks.engine.verdict import DirectCall, Problem, Verdict
from checks.frontends.terminal.console import say

MAX_LINES = 40
LINE_LENGTH = 600


def show_verdict(
    console: Console, lesson: Lesson, verdict: Verdict, filename: str, source: bytes = b""
) -> None:
    say(console, f"{lesson.name}: {lesson.title}", "bold")
    _show_output(console, "The program printed", verdict.transcript)
    _show_output(console, "Also printed, and never compared", verdict.stderr)
    _show_calls(console, verdict.calls)
    _show_steps(console, verdict)
    say(console)
    if verdict.problem:
        say(console, f"Not passed yet: {verdict.score} of {verdict.max_score} steps.", "bold red")
        show_problem(console, verdict.problem, filename, source)
    elif verdict.max_score < len(lesson.steps):
        say(console, f"Passed up to step {verdict.score} of {len(lesson.steps)}.", "bold green")
    else:
        say(console, f"Passed: {verdict.score} of {verdict.max_score} steps.", "bold green")


def show_problem(console: Console, problem: Problem, filename: str, source: bytes) -> None:
    say(console, problem.summary, "bold")
    for label, text in problem.evidence:
        say(console, text, indent=2, lead=f"{label + ':':<11}")
    for line in problem.difference.splitlines():
        console.print(f"  {inert(line)}", style="yellow", soft_wrap=True)
    if problem.line:
        say(console, f"Look at {filename}, line {problem.line}:")
        for code in source.splitlines()[problem.line - 1 : problem.line]:
            text = code.decode("utf-8-sig", "replace").strip()
            say(console, shorten(text, LINE_LENGTH), "cyan", indent=4)
    if problem.advice:
        say(console, problem.advice)


def _heading(console: Console, text: str) -> None:
    say(console)
    say(console, text, "bold")


def _show_output(console: Console, heading: str, text: str) -> None:
    if not text:
        return
    _heading(console, heading)
    lines = text.removesuffix("\n").split("\n")
    for line in lines[:MAX_LINES]:
        say(console, shorten(line, LINE_LENGTH), indent=2, hang=4)
    if len(lines) > MAX_LINES:
        say(console, f"[... and at least {plural(len(lines) - MAX_LINES, 'more line')}]", "dim", 2)


def _show_calls(console: Console, calls: list[DirectCall]) -> None:
    if calls:
        _heading(console, "The check's own calls")
    for call in calls:
        say(console, f"{call.call}, for {call.case}" if call.case else call.call, indent=2, hang=4)
        for question in call.questions:
            say(console, shorten(question, LINE_LENGTH), indent=4, lead="asked: ")
        for line in call.printed.splitlines()[:3]:
            say(console, shorten(line, LINE_LENGTH), indent=4, lead="printed: ")
        say(console, shorten(call.answer, LINE_LENGTH), "cyan", indent=4, lead="-> ")


def _show_steps(console: Console, verdict: Verdict) -> None:
    _heading(console, "Steps")
    for step in verdict.steps:
        is_next = step == verdict.current_step and verdict.steps_were_tried
        mark, style = (
            ("done", "green") if step.passed else ("next", "bold") if is_next else ("", "dim")
        )
        say(console, f"{mark:<4} {step.number:>2}. {step.title}", style, indent=2, hang=9)
