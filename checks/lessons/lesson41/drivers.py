"""Runs beside the learner's code, where a schema that never ends meets the time limit."""

from typing import Any

from shopagent.schemas import input_problem, schema_problem


def why_refused(file: Any) -> str | None:
    return schema_problem(_schema(file))


def why_turned_down(file: Any, tool_input: dict[str, Any]) -> str | None:
    return input_problem(tool_input, _schema(file))


def _schema(file: Any) -> Any:
    return next(tool["input_schema"] for tool in file.tools if tool["name"] == "lookup_order")
