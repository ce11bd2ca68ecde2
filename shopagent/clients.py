"""SDK clients that take nothing from the environment. Importing this module imports the SDK."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import anthropic
import httpx2

from shopagent.errors import SetupError

Handler = Callable[[httpx2.Request], httpx2.Response]

NO_KEY = "no-key-needed"
NOWHERE = "http://offline.invalid"
PASSED_ON = "shopagent.passed_on"  # Marks a request that a recorder sends to the real server.


class HandlerError(SetupError, anthropic.AnthropicError):
    """A SetupError raised behind a client. The SDK retries and hides any error but its own."""


class ServedModel(ABC):
    """A script, a recorder or a replay: something in this process that answers SDK clients."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._failure: str | None = None
        self._one_at_a_time = threading.Lock()

    def client(self) -> anthropic.Anthropic:
        return offline_client(self.handle)

    def async_client(self) -> anthropic.AsyncAnthropic:
        return offline_async_client(self.handle)

    def handle(self, request: httpx2.Request) -> httpx2.Response:
        try:
            with self._one_at_a_time:
                return self.answer(request)
        except SetupError as error:
            self._failure = self._failure or str(error)
            raise HandlerError(str(error)) from None

    def finish(self) -> None:
        """Raise if the run went wrong, even where the program caught the error and went on."""
        if self._failure:
            raise SetupError(self._failure)

    @abstractmethod
    def answer(self, request: httpx2.Request) -> httpx2.Response: ...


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
