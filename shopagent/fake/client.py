"""Real SDK clients with a fake model behind them. The SDK is imported when one is made."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shopagent.fake.replies import Model

if TYPE_CHECKING:
    from anthropic import Anthropic, AsyncAnthropic


def fake_client(model: Model) -> Anthropic:
    """A real SDK client whose requests never leave this process."""
    from shopagent.clients import offline_client
    from shopagent.fake.server import FakeServer

    return offline_client(FakeServer(model))


def fake_async_client(model: Model) -> AsyncAnthropic:
    from shopagent.clients import offline_async_client
    from shopagent.fake.server import FakeServer

    return offline_async_client(FakeServer(model))
