"""A reply as the server-sent events that a streaming request gets."""

import json
import re
from collections.abc import Iterator
from typing import Any

from shopagent.fake.replies import Block

Event = dict[str, Any]


def as_events(message: dict[str, Any]) -> str:
    return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _events(message))


def _events(message: dict[str, Any]) -> Iterator[Event]:
    usage = message["usage"]
    start: Event = {
        **message,
        "content": [],
        "stop_reason": None,
        "usage": {**usage, "output_tokens": 0},
    }
    yield {"type": "message_start", "message": start}
    for index, block in enumerate(message["content"]):
        opening, deltas = _in_pieces(block)
        yield {"type": "content_block_start", "index": index, "content_block": opening}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": message["stop_sequence"]}
    yield {"type": "message_delta", "delta": ending, "usage": usage}
    yield {"type": "message_stop"}


def _in_pieces(block: Block) -> tuple[Block, list[Event]]:
    """A block as it opens, and the pieces that then fill it."""

    def words(kind: str, field: str, text: str) -> list[Event]:
        return [{"type": kind, field: word} for word in re.findall(r"\S+\s*|\s+", text)]

    match block["type"]:
        case "text":
            return {**block, "text": ""}, words("text_delta", "text", block["text"])
        case "tool_use":
            text = json.dumps(block["input"])
            return {**block, "input": {}}, words("input_json_delta", "partial_json", text)
        case "thinking":
            signature = {"type": "signature_delta", "signature": block["signature"]}
            pieces = words("thinking_delta", "thinking", block["thinking"])
            return {**block, "thinking": "", "signature": ""}, [*pieces, signature]
        case _:
            return block, []
