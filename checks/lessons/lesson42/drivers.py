"""Runs beside the learner's code."""

from typing import Any

from anthropic.types import Message

from checks.lessons.lending import count_stock, watched_tools
from shopagent.fake import fake_client, reply


def text_of(file: Any, blocks: list[dict[str, Any]]) -> Any:
    content: Any = blocks
    return file.text_of(Message.model_construct(role="assistant", content=content))


def converse(file: Any, question: str, script: list[Any], last_stop: str) -> Any:
    """Returns the file's answer, and the calls that it ran."""
    replies = iter(
        [*(reply(*blocks) for blocks in script[:-1]), reply(*script[-1], stop_reason=last_stop)]
    )
    client = fake_client(lambda request: next(replies, reply("I have already answered.")))
    with watched_tools(file, {"count_stock": count_stock}) as ran:
        return file.answer(client, question), ran
