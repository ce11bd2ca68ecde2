import click

from checks.engine.lesson import find_lesson
from checks.frontends.terminal.shell import command_line, python_line


@click.command("show")
@click.argument("name", metavar="LESSON")
def command(name: str) -> None:
    """Show a lesson's text.

    \b
    python -m checks show lesson45
    """
    from checks.frontends.terminal.console import new_console, say, say_command
    from checks.frontends.terminal.markdown_view import show_markdown

    lesson, console = find_lesson(name), new_console()
    file = f"lessons/{lesson.name}.py"
    show_markdown(console, lesson.text)
    say(console)
    say(console, f"The file to edit is {file}.")
    say_command(console, "Run it:", python_line(file))
    say_command(console, "Check it:", command_line(lesson.name))
