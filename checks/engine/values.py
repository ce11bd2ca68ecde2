"""Carry a learner's values between processes as JSON, keeping what `==` would tell apart."""

import re
from dataclasses import dataclass
from typing import Any

from checks.engine.text import shorten

MAX_DEPTH = 40


@dataclass(frozen=True)
class Opaque:
    """A value that is not plain data, such as a `sqlite3.Row`. It equals no expected value."""

    type: str
    text: str

    def __repr__(self) -> str:
        return self.text


def encode(value: Any, inside: tuple[int, ...] = ()) -> Any:
    if isinstance(value, int) and value.bit_length() > 1000:  # Python may refuse to write it out.
        return {"opaque": ["int", "a huge number"]}
    if value is None or isinstance(value, str | int | float):
        return value
    if id(value) in inside or len(inside) > MAX_DEPTH:
        return {"opaque": [type(value).__name__, "..."]}
    inside = (*inside, id(value))
    if isinstance(value, dict):
        return {"dict": [[encode(k, inside), encode(v, inside)] for k, v in value.items()]}
    if isinstance(value, list | tuple):
        items = [encode(item, inside) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    # Without its address, so that the same file always gets the same message.
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
    return {"opaque": [type(value).__name__, shorten(text)]}


def decode(data: Any) -> Any:
    match data:
        case list():
            return [decode(item) for item in data]
        case {"dict": pairs}:
            return {decode(key): decode(value) for key, value in pairs}
        case {"tuple": items}:
            return tuple(decode(item) for item in items)
        case {"opaque": [kind, text]}:
            return Opaque(str(kind), str(text))
    return data
