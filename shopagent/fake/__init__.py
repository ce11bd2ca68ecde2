"""A fake model behind the real SDK. Its replies are authored; no model wrote them at run time."""

from shopagent.fake.replies import Model, Reply, Request, call, reply
from shopagent.fake.server import fake_client

__all__ = ["Model", "Reply", "Request", "call", "fake_client", "reply"]
