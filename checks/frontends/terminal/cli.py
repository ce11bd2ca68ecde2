"""The command group. Each module in commands/ holds one command, named `command`."""

import io
import pkgutil
import signal
import sys
from difflib import get_close_matches
from importlib import import_module

import click

from checks.engine.errors import CannotRun
from checks.engine.text import inert
from checks.frontends.terminal import commands


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names = self.list_commands(ctx)
        if args and args[0] not in (*names, *ctx.help_option_names):
            is_a_word = args[0].isalpha()
            if is_a_word and (nearest := get_close_matches(args[0].lower(), names, n=1)):
                raise CannotRun(f"There is no command {args[0]!r}. Did you mean {nearest[0]}?")
            args = ["check", *args]  # `lesson45` is short for `check lesson45`.
        return super().parse_args(ctx, args)


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
def cli() -> None:
    """Learn to give a language model tools that act safely."""


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # An old code page cannot hold every character.
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # So we clean up.
    try:
        cli()
    except (CannotRun, OSError) as error:
        click.echo(inert(str(error)), err=True)
        sys.exit(2)
