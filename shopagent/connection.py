"""Which model a lesson file talks to."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shopagent.fake import Model, fake_client
from shopagent.prices import FAKE_MODEL

if TYPE_CHECKING:
    from anthropic import Anthropic


def connect(fake_model: Model) -> Anthropic:
    """A real SDK client, served by `fake_model`."""
    return fake_client(fake_model)


def model_name() -> str:
    """The name to pass as `model=` with the client that `connect` gives."""
    return FAKE_MODEL
