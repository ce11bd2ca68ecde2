"""The port. It is opened before anything slow is loaded, so the address can be printed at once."""

import os
import socket
from contextlib import suppress

from checks.engine.errors import CannotRun

HOST = "127.0.0.1"
USUAL_PORT = 8745  # A browser keeps unsaved text by port, so the same one is best each time.


def listen(port: int | None) -> socket.socket:
    if port is None:
        for usual in range(USUAL_PORT, USUAL_PORT + 10):
            with suppress(OSError):
                return socket.create_server((HOST, usual))
    try:
        return socket.create_server((HOST, port or 0))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise CannotRun(
            f"Cannot use port {port}: {cause}. Choose another, or leave --port out."
        ) from None
