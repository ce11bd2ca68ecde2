"""What a lesson's steps.py is made of."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import cleandoc
from typing import TYPE_CHECKING

from checks.engine.text import shorten
from checks.engine.verdict import Problem

if TYPE_CHECKING:
    from checks.engine.observations import Call
    from checks.engine.program import Program

Fault = tuple[str, str, str]  # A problem's id, summary and advice.


@dataclass(frozen=True)
class Hints:
    """Shown one at a time: a nudge, then the idea, then this step's lines of the solution."""

    nudge: str
    idea: str
    code: str


class Mistake:
    """A known mistake: the problem id that the solution gets once each `old` becomes its `new`."""

    def __init__(self, id: str, edits: dict[str, str]) -> None:
        if not isinstance(edits, dict):
            raise TypeError('a Mistake takes an id and a dict, as in Mistake("id", {"old": "new"})')
        self.id, self.edits = id, edits

    def made_in(self, solution: str) -> str:
        for old, new in self.edits.items():
            if solution.count(old) != 1:
                raise ValueError(
                    f"{old!r} is in the solution {solution.count(old)} times, not once"
                )
            solution = solution.replace(old, new)
        return solution


@dataclass(frozen=True)
class Step:
    title: str
    claim: Callable[[Program], None]  # Raises Wrong if the program does not bear it out.
    hints: Hints
    mistakes: Sequence[Mistake]


def step(
    title: str, *, nudge: str, idea: str, code: str, mistakes: Sequence[Mistake]
) -> Callable[[Callable[[Program], None]], Step]:
    """Make a function the lesson's next step."""
    hints = Hints(nudge, idea, cleandoc(code))
    return lambda claim: Step(title, claim, hints, mistakes)


class Wrong(Exception):
    """A step's claim does not hold. A `call` supplies what was tried, its answer and its line.

    A crash in the program's own run is shown in place of this, as the likelier cause, unless
    `explains_crash` says that this is the better account of it.
    """

    def __init__(
        self,
        id: str,
        summary: str,
        call: Call | None = None,
        *,
        tried: str = "",
        expected: str = "",
        got: str = "",
        difference: str = "",
        advice: str = "",
        line: int | None = None,
        explains_crash: bool = False,
    ) -> None:
        super().__init__(summary)
        if call is not None:
            tried, got = tried or call.tried, got or call.answer
            line = line or (call.crash.line if call.crash else call.line)
        self.call, self.explains_crash = call, explains_crash
        self.problem = Problem(
            id, shorten(summary), shorten(tried), shorten(expected), shorten(got),
            difference, shorten(advice), line,
        )  # fmt: skip
