"""The fake's side of the wire: a mock transport that speaks the Messages API."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Any

from shopagent.fake.replies import Model, Reply, Request

if TYPE_CHECKING:
    from anthropic import Anthropic


def fake_client(model: Model) -> Anthropic:
    """A real SDK client whose requests never leave this process."""
    import anthropic
    import httpx2

    def serve(http_request: httpx2.Request) -> httpx2.Response:
        request = Request(json.loads(http_request.content))
        message = _message(request, model(request) if callable(model) else model[request.turn])
        sys.audit("shopagent.exchange", request.body, message)  # Lets a check see the traffic.
        return httpx2.Response(200, json=message)

    return anthropic.Anthropic(
        api_key="no-key-needed",
        base_url="http://fake.invalid",
        webhook_key="",
        open_telemetry=False,
        http_client=httpx2.Client(transport=httpx2.MockTransport(serve), trust_env=False),
    )


def _message(request: Request, reply: Reply) -> dict[str, Any]:
    turn = request.turn + 1
    content = [
        {"id": f"toolu_{turn:02}_{number:02}", **block} if block["type"] == "tool_use" else block
        for number, block in enumerate(reply.blocks, start=1)
    ]
    estimate = (len(json.dumps(request.body)) // 4, len(json.dumps(content)) // 4)
    input_tokens, output_tokens = reply.usage or estimate
    return {
        "id": f"msg_{turn:02}",
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "content": content,
        "stop_reason": reply.stop_reason,
        "stop_sequence": None,
        "usage": {"input_tokens": input_tokens, "output_tokens": output_tokens},
    }
