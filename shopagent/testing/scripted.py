"""The model behind the scripted_model fixture. Importing this imports the SDK."""

import httpx2

from shopagent.clients import ServedModel
from shopagent.errors import SetupError
from shopagent.fake.replies import Failure, Reply, Request
from shopagent.fake.server import FakeServer, checked_step
from shopagent.prices import FAKE_MODEL


class ScriptedModel(ServedModel):
    """Gives its replies in order, whichever conversation asks, and keeps the requests."""

    def __init__(self) -> None:
        super().__init__(FAKE_MODEL)
        self.requests: list[Request] = []
        self._script: list[Reply | Failure] = []
        self._server = FakeServer(self._next_step)

    def script(self, *steps: Reply | Failure) -> None:
        """Add replies and failures to the end of the script."""
        self._script += map(checked_step, steps)

    def answer(self, request: httpx2.Request) -> httpx2.Response:
        return self._server(request)

    def finish(self) -> None:
        super().finish()
        if unused := self._script[len(self.requests) :]:
            raise SetupError(
                f"The script was not used up: {len(unused)} of its {len(self._script)} steps "
                f"were never asked for. The next was {unused[0]}."
            )

    def _next_step(self, request: Request) -> Reply | Failure:
        self.requests.append(request)
        if len(self.requests) > len(self._script):
            raise SetupError(
                f"The script ran out: it has no step for request {len(self.requests)}, "
                f"which ends with {request.messages[-1]!r:.300}"
            )
        return self._script[len(self.requests) - 1]
