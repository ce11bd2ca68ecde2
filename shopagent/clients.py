"""SDK clients that take nothing from the environment. Importing this module imports the SDK."""

import os
from collections.abc import Callable
from typing import Any

import anthropic
import httpx2

from shopagent.errors import SetupError

Handler = Callable[[httpx2.Request], httpx2.Response]

NO_KEY = "no-key-needed"
NOWHERE = "http://offline.invalid"


class HandlerError(SetupError, anthropic.AnthropicError):
    """A SetupError raised behind a client. The SDK retries and hides any error but its own."""


def offline_client(handler: Handler) -> anthropic.Anthropic:
    http = httpx2.Client(transport=httpx2.MockTransport(handler), trust_env=False)
    return anthropic.Anthropic(http_client=http, **sealed_options(NOWHERE))


def offline_async_client(handler: Handler) -> anthropic.AsyncAnthropic:
    http = httpx2.AsyncClient(transport=httpx2.MockTransport(handler), trust_env=False)
    return anthropic.AsyncAnthropic(http_client=http, **sealed_options(NOWHERE))


def sealed_options(address: str) -> dict[str, Any]:
    """Options for a server that must not get the keys or headers that are meant for Anthropic."""
    # The SDK reads this variable whatever it is passed, so each header is taken out by name.
    lines = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").split("\n")
    unwanted = [line.partition(":")[0].strip() for line in lines if ":" in line]
    return {
        "api_key": NO_KEY,
        "base_url": address,
        "webhook_key": "",
        "open_telemetry": False,
        "default_headers": dict.fromkeys(unwanted, anthropic.omit),
    }
