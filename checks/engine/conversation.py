"""Retell a run as the turns of a conversation."""

from collections.abc import Iterator
from typing import Any

from checks.engine.observations import Exchange, Question, Run
from checks.engine.text import shorten
from checks.engine.verdict import Turn
from shopagent.fake.replies import blocks_of


def conversation_of(run: Run) -> list[Turn]:
    turns: list[Turn] = []
    told: list[Any] = []  # Each request repeats the messages of the one before.
    for event in run.events:
        if isinstance(event, Question):
            answer = "yes" if event.answer else "no"
            turns += [Turn("question", str(event.text)), Turn("answer", answer)]
        elif isinstance(event, Exchange):
            try:
                messages = event.request["messages"]
                carries_on = messages[: len(told)] == told
                for message in messages[len(told) if carries_on else 0 :]:
                    if message["role"] == "user":
                        turns += _sent(message)
                turns += _received(event)
                told = messages
            except (LookupError, TypeError, AttributeError, ValueError):
                turns.append(Turn("error", event.refusal or "A request that is not well formed."))
    return [Turn(turn.kind, shorten(str(turn.text))) for turn in turns]


def _sent(message: dict[str, Any]) -> Iterator[Turn]:
    blocks = blocks_of(message)
    has_results = any(block["type"] == "tool_result" for block in blocks)
    for block in blocks:
        if block["type"] == "tool_result":
            text = "".join(part.get("text", "") for part in blocks_of(block))
            yield Turn("error" if block.get("is_error") else "result", text)
        elif block["type"] == "text":
            yield Turn("program" if has_results else "customer", block["text"])


def _received(exchange: Exchange) -> Iterator[Turn]:
    if exchange.reply is None:
        yield Turn("error", f"The API refused the request: {exchange.refusal}")
        return
    for block in exchange.reply["content"]:
        if block["type"] == "tool_use":
            yield Turn("call", f"{block['name']} {block['input']}")
        elif block["type"] == "text":
            yield Turn("model", block["text"])
