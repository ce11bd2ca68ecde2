"""Claims about any shop: cases that Hypothesis generates, and shrinks when one fails.

Hypothesis is imported only when cases are needed, so that listing the course stays quick.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import Any, Generic, TypeVar

from checks.engine.endings import Ended
from checks.engine.steps import Wrong

Case = TypeVar("Case")
Item = TypeVar("Item")

SHRINK_TRIES = 150
_one_search_at_a_time = threading.Lock()


class Pick:
    """Makes the choices for one case. They shrink towards the low end and the first item."""

    def __init__(self, draw: Callable[[Any], Any]) -> None:
        self._draw = draw

    def integer(self, low: int, high: int) -> int:
        from hypothesis.strategies import integers

        return int(self._draw(integers(low, high)))

    def one_of(self, items: Sequence[Item]) -> Item:
        return items[self.integer(0, len(items) - 1)]

    def several(self, items: Sequence[Item], least: int, most: int) -> list[Item]:
        """Different items, in any order."""
        left = list(items)
        count = self.integer(least, min(most, len(left)))
        return [left.pop(self.integer(0, len(left) - 1)) for _ in range(count)]


class Generated(Generic[Case]):
    """Seeded cases. One at the top level of steps.py is made while the SDK is still loading."""

    def __init__(self, make_case: Callable[[Pick], Case], count: int = 40) -> None:
        self._make_case, self._count = make_case, count

    @cached_property
    def cases(self) -> list[Case]:
        cases: list[Case] = []
        self._search(lambda case: bool(cases.append(case)))  # type: ignore[func-returns-value]
        return cases

    def check(self, claim: Callable[[Case], None]) -> None:
        """Try the claim on every case. If one is Wrong, raise that for the smallest case found."""
        try:
            for case in self.cases:
                claim(case)
        except Ended:
            raise
        except Wrong as first:
            raise self._smallest(claim, first) from None

    def _smallest(self, claim: Callable[[Case], None], first: Wrong) -> Wrong:
        # An answer that keeps state may not fail again. It has failed all the same.
        smallest, tries_left = first, self._count + SHRINK_TRIES

        def fails(case: Case) -> bool:
            nonlocal smallest, tries_left
            tries_left -= 1
            try:
                claim(case)
            except Ended:
                raise _Enough from None
            except Wrong as wrong:
                smallest = wrong
                return True
            finally:
                if tries_left <= 0:
                    raise _Enough
            return False

        self._search(fails)
        return smallest

    def _search(self, is_found: Callable[[Case], bool]) -> None:
        from unittest.mock import patch

        from hypothesis import HealthCheck, Phase, Verbosity, errors, find, settings, strategies

        # Every setting is stated, because Hypothesis picks other defaults when it sees CI.
        options = settings(
            max_examples=self._count,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[Phase.generate, Phase.shrink],
            print_blob=False,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        cases = strategies.composite(lambda draw: self._make_case(Pick(draw)))()
        # Hypothesis mixes in constants from whichever local modules happen to be imported. The
        # cases must not depend on that, or two front ends could give one file two verdicts.
        no_local_constants = patch(
            "hypothesis.internal.conjecture.providers.is_local_module_file",
            lambda path: False,
            create=True,
        )
        outcomes = suppress(errors.NoSuchExample, errors.Flaky, _Enough)
        with _one_search_at_a_time, no_local_constants, outcomes:
            find(cases, is_found, settings=options, random=Random(0))


class _Enough(BaseException):
    """Ends a search. Hypothesis would take an ordinary exception for one more failure."""
