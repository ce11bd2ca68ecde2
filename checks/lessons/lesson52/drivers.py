"""Scripted agents for the learner's code to test, made inside the learner's process."""

from copy import deepcopy
from types import ModuleType
from typing import Any

Work = tuple[dict[int, str | None], str]  # The statuses that one try sets, and its answer.


def run_with_agent(
    file: ModuleType, function: str, arguments: list[Any], script: dict[str, list[Work]]
) -> dict[str, Any]:
    """Call `function` with an agent that follows the script, and note what each try found."""
    tries: list[tuple[Any, dict[int, str]]] = []

    def agent(question: Any) -> str:
        statuses = {row[0]: row[1] for row in file.db.execute("SELECT id, status FROM orders")}
        number = sum(asked == question for asked, _ in tries)
        tries.append((question, statuses))
        works = script.get(str(question), [({}, "I don't understand.")])
        changes, answer = works[number % len(works)]
        for order_id, status in changes.items():
            _set_status(file, order_id, status)
        return answer

    given = deepcopy(arguments)
    result = getattr(file, function)(agent, *given)
    return {"result": result, "tries": tries, "tasks_before": arguments[0], "tasks_after": given[0]}


def _set_status(file: ModuleType, order_id: int, status: str | None) -> None:
    """None removes the order, and an id that the shop lacks adds one."""
    with file.db as db:
        if status is None:
            db.execute("DELETE FROM orders WHERE id = ?", (order_id,))
        elif not db.execute(
            "UPDATE orders SET status = ? WHERE id = ?", (status, order_id)
        ).rowcount:
            db.execute("INSERT INTO orders VALUES (?, 3, '2026-06-10', ?)", (order_id, status))
