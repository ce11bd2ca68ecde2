"""Why an observer's process ended before its time, read from its last words."""

import ast
import re

from checks.engine import limits
from checks.engine.errors import ObserverGone
from checks.engine.steps import Wrong

# A reason is a problem id. The observer or the watchdog names it.
ENDINGS = {
    "timeout": (
        f"Your program was still running after {limits.SECONDS_EACH} seconds, "
        "so the check stopped it.",
        "If it was in an endless loop, what should end that loop?",
    ),
    "too-slow": (
        f"Your program used up the check's {limits.SECONDS_IN_ALL} seconds in all.",
        "The check calls your code many times. Does it sleep or wait for something?",
    ),
    "too-much-output": (
        "Your program printed too much, so the check stopped it. The limit is "
        f"{limits.OUTPUT_BYTES:,} bytes, in {limits.OUTPUT_PIECES:,} pieces.",
        "Is a print inside a loop that never ends? What must change in each round to end it?",
    ),
    "too-much-memory": (
        f"Your program needed more than {limits.MEMORY_BYTES // 10**6} MB of memory, "
        "so the check stopped it.",
        "Does a list or a text keep growing?",
    ),
    "too-many-questions": (
        f"Your program asked the customer more than {limits.QUESTIONS} times, "
        "so the check stopped it.",
        "What ends that loop if the answer stays the same?",
    ),
    "too-many-model-calls": (
        f"Your program called the model more than {limits.MODEL_CALLS} times, "
        "so the check stopped it.",
        "What ends that loop, and does each request carry what is new?",
    ),
    "too-many-processes": (
        f"Your program started more than {limits.PROCESSES} processes, so the check stopped it.",
        "No lesson needs another process.",
    ),
    "result-too-large": (
        f"Your program gave more than {limits.REPORT_BYTES // 10**6} MB of results.",
        "Does a list or a text keep growing?",
    ),
    "input": (
        "Your program waits for the keyboard with input(), and nobody types during a check.",
        "Take it out.",
    ),
    "breakpoint": (
        "Your program stops at a breakpoint(), and nobody is at the debugger during a check.",
        "Take it out.",
    ),
    "closed-output": (
        "Your program closed standard output or standard error, so nothing more can be printed.",
        "Leave them open.",
    ),
    "interpreter-crash": (
        "Python itself crashed, with a segmentation fault or a fatal error like it.",
        "That comes from low-level code such as ctypes, which no lesson needs.",
    ),
    "ended-early": (
        "Your program ended early: its process exited before the check had finished.",
        "os._exit() and the like end the whole program. A function answers with `return`.",
    ),
    "disturbed-check": (
        "Your program disturbed the check itself, which can no longer follow it.",
        "Take out anything that changes Python's own files, streams or modules.",
    ),
}


class Ended(Wrong):
    """The learner's process is gone, so nothing more can be tried."""


def ended(gone: ObserverGone, text: str, filename: str, tried: str) -> Ended:
    reason = gone.reason or _reason_in(gone.last_words)
    if reason == "timeout" and gone.had_less_time:
        reason = "too-slow"
    summary, advice = ENDINGS[reason]
    if reason == "input" and "customer_confirms" in text:
        advice = "To ask the customer something, use customer_confirms."
    frames = re.findall(rf'File "{re.escape(filename)}", line (\d{{1,7}})', gone.last_words)
    lines = [int(line) for line in frames]  # Innermost first.
    if reason in ("timeout", "too-much-output", "too-many-model-calls"):
        lines = _enclosing_loops(text, lines) or lines
    line = lines[0] if lines and reason != "too-slow" else None
    return Ended(reason, summary, tried=tried, advice=advice, line=line)


def _reason_in(last_words: str) -> str:
    first_line = last_words.partition("\n")[0]
    if first_line in ENDINGS:
        return first_line
    if first_line.startswith("Timeout"):  # This and the next are faulthandler's own words.
        return "timeout"
    return "interpreter-crash" if "fatal" in first_line.lower() else "ended-early"


def _enclosing_loops(text: str, lines: list[int]) -> list[int]:
    """A loop is caught on any of its lines. Its `while` line is the same every time."""
    loops = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.While)]
    return [
        loop.lineno
        for line in lines
        for loop in loops
        if loop.lineno <= line <= (loop.end_lineno or 0)
    ]
