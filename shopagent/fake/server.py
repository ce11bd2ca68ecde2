"""The fake's side of the wire: it speaks the Messages API. Importing this imports the SDK."""

import json
import sys
from collections.abc import Callable, Sequence
from typing import Any

import anthropic
import httpx2

from shopagent.clients import HandlerError
from shopagent.errors import SetupError
from shopagent.fake.replies import Block, Failure, Model, Reply, Request
from shopagent.fake.rules import refusal
from shopagent.fake.signatures import sign_thinking
from shopagent.fake.streaming import as_events

ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


class FakeServer:
    """Answers HTTP requests as the API would, with a fake model's replies."""

    def __init__(self, model: Model) -> None:
        self._model = model if callable(model) else _by_turn(model)
        self._paused_replies: list[list[Block]] = []

    def __call__(self, http_request: httpx2.Request) -> httpx2.Response:
        if http_request.method != "POST" or not http_request.url.path.endswith("/v1/messages"):
            return _error(404, "The fake model serves only POST /v1/messages.")
        body = json.loads(http_request.content)
        if body.get("thread"):  # On this code, the SDK's tool runner resends the whole history.
            return _error(400, "The fake keeps no threads.", "thread_unsupported_request")
        if problem := refusal(body, self._paused_replies):
            sys.audit("shopagent.refused", body, problem)  # Lets a check see the traffic.
            return _error(400, problem)

        request = Request(body)
        answer = self._ask(request)
        if isinstance(answer, Failure):
            if answer.status is None:
                raise httpx2.RemoteProtocolError("The script dropped the connection.")
            return _error(answer.status, "The script fails this request.")

        message = _message(request, answer)
        if answer.stop_reason == "pause_turn":
            self._paused_replies.append(message["content"])
        sys.audit("shopagent.exchange", body, message)
        if body.get("stream"):
            headers = {"content-type": "text/event-stream"}
            return httpx2.Response(200, text=as_events(message), headers=headers)
        return httpx2.Response(200, json=message)

    def _ask(self, request: Request) -> Reply | Failure:
        try:
            return checked_step(self._model(request))
        except SetupError as error:
            raise HandlerError(str(error)) from None
        except Exception as error:  # The SDK would retry it, then call it a connection error.
            raise anthropic.AnthropicError(f"The fake model failed: {error!r}") from error


def checked_step(step: object) -> Reply | Failure:
    if not isinstance(step, Reply | Failure):
        raise TypeError(f"A fake model answers with reply(...), not with {step!r}.")
    return step


def _by_turn(script: Sequence[Reply | Failure]) -> Callable[[Request], Reply | Failure]:
    """Turn N of any conversation gets reply N. A failure written before it happens once."""
    replies: list[Reply] = []
    failures: dict[int, list[Failure]] = {}
    for step in map(checked_step, script):
        if isinstance(step, Reply):
            replies.append(step)
        else:
            failures.setdefault(len(replies), []).append(step)

    def model(request: Request) -> Reply | Failure:
        if failures.get(request.turn):
            return failures[request.turn].pop(0)
        if request.turn >= len(replies):
            raise SetupError(f"The script ran out: it has no reply number {request.turn + 1}.")
        return replies[request.turn]

    return model


def _message(request: Request, reply: Reply) -> dict[str, Any]:
    turn = request.turn + 1
    content = [
        {"id": f"toolu_{turn:02}_{number:02}", **block}
        if block["type"] == "tool_use"
        else {**block}
        for number, block in enumerate(reply.blocks, start=1)
    ]
    try:
        reply_length = len(json.dumps(content, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise HandlerError(f"A reply in the script cannot become JSON: {error}") from None
    sign_thinking(request.body, content)
    estimate = (len(json.dumps(request.body)) // 4, reply_length // 4)
    input_tokens, output_tokens = reply.usage or estimate
    stop_sequences = request.body.get("stop_sequences") or [None]
    return {
        "id": f"msg_{turn:02}",
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "content": content,
        "stop_reason": reply.stop_reason,
        "stop_sequence": stop_sequences[0] if reply.stop_reason == "stop_sequence" else None,
        "usage": {"input_tokens": input_tokens, "output_tokens": output_tokens},
    }


def _error(status: int, message: str, code: str | None = None) -> httpx2.Response:
    kind = ERROR_TYPES.get(status, "invalid_request_error" if status < 500 else "api_error")
    error: dict[str, Any] = {"type": kind, "message": message}
    if code:
        error["details"] = {"error_code": code}
    headers = {"retry-after-ms": "1"}  # The SDK's retries need not keep a test waiting.
    return httpx2.Response(status, json={"type": "error", "error": error}, headers=headers)
