"""A lesson's last claim: the program prints exactly what the text says."""

from itertools import zip_longest

from checks.engine.explain import crashed
from checks.engine.observations import Print, Run
from checks.engine.program import Program
from checks.engine.steps import Wrong
from checks.engine.text import mark_difference
from checks.engine.verdict import EXTRA_PRINT


def expect_transcript(program: Program) -> None:
    run, expected = program.run, program.lesson.transcript
    if not run.exchanges:
        raise Wrong(
            "model-not-called",
            "Your program never sent the model a request.",
            advice="The output must come from a real run. Keep the given lines at the file's end.",
        )
    if run.printed.removesuffix("\n") == expected.removesuffix("\n"):
        return
    prints = _prints_of(run)
    if extra := _first_extra(prints, expected):
        raise Wrong(
            EXTRA_PRINT,
            "Your code works. All that is left is an extra print, which adds to the output.",
            expected="only the lines that the lesson shows",
            got=repr(extra.text.removesuffix("\n")),
            advice="Take that print out, or give it file=sys.stderr, which is never compared.",
            line=extra.line,
        )
    if run.tool_errors:  # The cause, where the output is only its symptom.
        raise crashed(run.tool_errors[0])
    raise _first_difference(prints, run.printed, expected)


def _prints_of(run: Run) -> list[Print]:
    if "".join(each.text for each in run.prints) == run.printed:
        return run.prints
    # Something wrote past sys.stdout, so no line of the file can be named.
    return [Print(line, None, False) for line in run.printed.splitlines(keepends=True)]


def _first_extra(prints: list[Print], expected: str) -> Print | None:
    """The first print too many, if leaving out the file's own prints can give `expected`."""
    place, extras = 0, []
    for each in prints:
        if expected.startswith(each.text, place):
            place += len(each.text)
        elif each.by_library:
            return None
        else:
            extras.append(each)
    return extras[0] if extras and place == len(expected) else None


def _first_difference(prints: list[Print], printed: str, expected: str) -> Wrong:
    pairs = zip_longest(*(text.removesuffix("\n").split("\n") for text in (expected, printed)))
    number, wanted, got = next((n, a, b) for n, (a, b) in enumerate(pairs, start=1) if a != b)
    source_lines = [
        None if each.by_library else each.line
        for each in prints
        for _ in range(each.text.count("\n"))
    ]
    return Wrong(
        "transcript-differs",
        f"Line {number} of your program's output is not the one that the lesson shows.",
        expected="no more lines" if wanted is None else wanted or "an empty line",
        got="no more lines" if got is None else got or "an empty line",
        difference=mark_difference(wanted, got) if wanted and got else "",
        advice="The output is compared exactly, the order of a dict's keys or a list's items too.",
        line=source_lines[number - 1] if number <= len(source_lines) else None,
    )
