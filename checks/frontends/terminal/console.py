"""Where terminal output goes: at most 80 columns, coloured only where colour is wanted."""

import os
import shutil
import sys

from rich.console import Console
from rich.text import Text

from checks.engine.text import inert

WIDTH = 80


def new_console(*, stderr: bool = False) -> Console:
    """A console that reads nothing as markup, since much of what we print is a learner's."""
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    is_plain = not is_terminal or bool(os.environ.get("NO_COLOR"))
    return Console(
        stderr=stderr,
        width=min(WIDTH, shutil.get_terminal_size().columns) if is_terminal else WIDTH,
        force_terminal=is_terminal,
        color_system=None if is_plain else "auto",
        markup=False,
        emoji=False,
        highlight=False,
    )


def say(
    console: Console,
    text: str = "",
    style: str = "",
    indent: int = 0,
    lead: str = "",
    hang: int = 0,
) -> None:
    """Print wrapped text. Lines after the first start below the end of `lead`, or at `hang`."""
    margin = " " * (hang or indent + len(lead))
    lines = Text(inert(text), style).wrap(console, max(20, console.width - len(margin)))
    for number, line in enumerate(lines):
        start = Text(" " * indent + lead, "dim") if number == 0 else Text(margin)
        whole = Text.assemble(start, line)
        whole.rstrip()
        console.print(whole, soft_wrap=True)


def say_command(console: Console, label: str, command: str) -> None:
    """Print a command unbroken, however long, so that it can be pasted."""
    fits = len(label) + 1 + len(command) <= console.width
    line = Text.assemble(label, " " if fits else "\n  ", (inert(command), "bold cyan"))
    console.print(line, soft_wrap=True)
