"""Model names and what their tokens cost."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from shopagent.errors import SetupError

if TYPE_CHECKING:
    from anthropic.types import Usage

FAKE_MODEL = "shopagent-fake"


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens."""

    input: float
    output: float

    def cost(self, usage: Usage) -> float:
        return (usage.input_tokens * self.input + usage.output_tokens * self.output) / 1_000_000


PRICES = {FAKE_MODEL: Price(2, 10), "claude-sonnet-5-6": Price(2, 10)}


def price_of(model: str) -> Price:
    if model not in PRICES:
        raise SetupError(f"No price is known for {model}. Pass price=Price(input, output).")
    return PRICES[model]
