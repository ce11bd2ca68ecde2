"""Pass requests on to a real model, and keep what went each way."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import anthropic
import httpx2

from shopagent.clients import PASSED_ON, ServedModel
from shopagent.connection import SETTING, parse_model, real_model
from shopagent.errors import SetupError
from shopagent.live import live_client
from shopagent.meter import Meter
from shopagent.prices import known_price
from shopagent.recording.file import Recording, as_response, request_entry, response_entry, save


class Recorder(ServedModel):
    def __init__(self, path: Path, choice: str | None) -> None:
        model = real_model() if choice is None else parse_model(choice)
        if model is None:
            raise SetupError(f"Recording needs a real model. Choose one with {SETTING}.")
        super().__init__(model.name)
        self._path = path
        self._recording = Recording(model.name, [])
        hooks = {"request": [_mark], "response": [Meter(known_price(model.name))]}
        self._server = live_client(model.address, event_hooks=hooks)
        _make_room(path)  # Before any money is spent.

    def answer(self, request: httpx2.Request) -> httpx2.Response:
        sent = request_entry(request)
        if sent["method"] != "POST":
            raise SetupError(f"Only POST requests can be recorded, and {sent['path']} is not one.")
        betas = {name: value for name, value in request.headers.items() if name == "anthropic-beta"}
        # The live client does the retrying, so only a request's final outcome is kept.
        try:
            response = self._server.post(
                sent["path"], body=sent["body"], cast_to=httpx2.Response, options={"headers": betas}
            )
        except anthropic.APIStatusError as error:
            response = error.response
        received = response_entry(response)
        self._recording.exchanges.append({"request": sent, "response": received})
        return as_response(received)  # The run gets just what a replay will.

    def finish(self) -> None:
        super().finish()
        if not self._recording.exchanges:
            raise SetupError(f"The run made no request, so {self._path} was left as it was.")
        save(self._recording, self._path)

    def close(self) -> None:
        self._server.close()


@contextmanager
def record(path: str | Path, model: str | None = None) -> Iterator[ServedModel]:
    """Run against a real model, and save the run if the block ends without an error.

    `model` is written as SHOPAGENT_MODEL is, and defaults to that setting.
    """
    recorder = Recorder(Path(path), model)
    try:
        yield recorder
        recorder.finish()
    finally:
        recorder.close()


def _mark(request: httpx2.Request) -> None:
    request.extensions[PASSED_ON] = True


def _make_room(path: Path) -> None:
    if path.is_dir():
        raise SetupError(f"Cannot write the recording {path}: it is a folder.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"Cannot write the recording {path}: {error.strerror}.") from None
