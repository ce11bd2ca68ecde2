"""Prints what each reply of a real model used. It reads the wire, so it sees any loop's calls."""

import json
import sys
from collections.abc import Callable, Iterator
from typing import Any

import httpx2
from anthropic import Stream
from anthropic.types import Usage

from shopagent.prices import Price, tokens_in


class Meter:
    """A response hook for the SDK's HTTP client."""

    def __init__(self, price: Price | None) -> None:
        self.price = price
        self.tokens_in = self.tokens_out = 0
        self.cost = 0.0

    def __call__(self, response: httpx2.Response) -> None:
        if not response.is_success or not response.request.url.path.endswith("/v1/messages"):
            return

        def count(body: bytes) -> None:
            if usage := _usage(body, response.headers):
                self.add(usage)

        response.stream = _Tap(response.stream, count)

    def add(self, usage: Usage) -> None:
        self.tokens_in += tokens_in(usage)
        self.tokens_out += usage.output_tokens
        total = f"{self.tokens_in} in, {self.tokens_out} out"
        if self.price:
            self.cost += self.price.cost(usage)
            total += f", ${self.cost:.4f}"
        # Standard error, so that the transcript keeps its form.
        line = f"Tokens: {tokens_in(usage)} in, {usage.output_tokens} out (so far: {total})"
        print(line, file=sys.stderr)


class _Tap(httpx2.SyncByteStream):
    """Passes a body on as it arrives, so that a stream still streams, and keeps a copy."""

    def __init__(self, source: Any, when_closed: Callable[[bytes], None]) -> None:
        self._source, self._when_closed = source, when_closed
        self._chunks: list[bytes] = []

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._source:
            self._chunks.append(chunk)
            yield chunk

    def close(self) -> None:
        self._source.close()
        self._when_closed(b"".join(self._chunks))


def _usage(body: bytes, headers: httpx2.Headers) -> Usage | None:
    """The usage in a reply or a stream of events. A broken body is for the SDK to report."""
    try:
        response = httpx2.Response(200, content=body, headers=headers)
        if "text/event-stream" in headers.get("content-type", ""):
            parts = [json.loads(event.data) for event in Stream.raw_events(response) if event.data]
        else:
            parts = [response.json()]
        counts: dict[str, Any] = {}
        for part in parts:
            match part:
                case {"usage": dict(usage)} | {"message": {"usage": dict(usage)}}:
                    counts |= {name: value for name, value in usage.items() if value is not None}
        # Only the counts: another field may hold a value that is newer than this SDK.
        return Usage(**{k: v for k, v in counts.items() if k.endswith(("_tokens", "_creation"))})
    except (ValueError, httpx2.DecodingError):
        return None
