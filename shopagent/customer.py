"""The customer, who has the last word on any action."""

import sys
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class _Customer:
    answer: bool | Callable[[str], bool] | None = None
    silent: bool = False


_customer = _Customer()


def set_customer(answer: bool | Callable[[str], bool] | None, *, silent: bool = False) -> None:
    """Script the answer to every later question: True, False, or a function of the question.

    None hands the questions back to the keyboard. A silent customer prints nothing.
    """
    _customer.answer, _customer.silent = answer, silent


def customer_confirms(question: str) -> bool:
    """Ask the customer a yes-or-no question. The model can neither see nor answer it."""
    if not _customer.silent:
        print(f"Customer is asked: {question}")
    if _customer.answer is None:
        agreed = _ask_at_keyboard()
    else:
        agreed = _customer.answer(question) if callable(_customer.answer) else _customer.answer
    sys.audit("shopagent.question", question, agreed)  # Lets a check see what was asked.
    if not _customer.silent:
        print(f"Customer answers: {'yes' if agreed else 'no'}")
    return agreed


def _ask_at_keyboard() -> bool:
    try:
        return input("Type yes or no: ").strip().lower() in ("y", "yes")
    except EOFError:  # Nobody is there, and only a yes is a yes.
        return False
