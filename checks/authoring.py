"""All that a lesson's steps.py needs from the engine. docs/writing-lessons.md teaches it."""

from checks.engine.expectations import expect_no_writes, expect_result
from checks.engine.generated import Generated, Pick
from checks.engine.observations import Call
from checks.engine.offers import (
    expect_description,
    expect_function,
    expect_offered,
    expect_schema,
    expect_tool,
)
from checks.engine.program import Program
from checks.engine.steps import Mistake, Wrong, step
from checks.engine.transcript import expect_transcript

__all__ = [
    "Call",
    "Generated",
    "Mistake",
    "Pick",
    "Program",
    "Wrong",
    "expect_description",
    "expect_function",
    "expect_no_writes",
    "expect_offered",
    "expect_result",
    "expect_schema",
    "expect_tool",
    "expect_transcript",
    "step",
]
