"""The errors that this package raises on purpose."""


class SetupError(SystemExit, Exception):
    """Something outside the program needs mending, such as a file or a setting.

    It is a SystemExit too, so a script that does not catch it ends with this one message. A
    traceback would send the reader looking for a bug in their code.
    """


class ToolDescriptionError(ValueError):
    """A tool's name, description or schema is one that the API would refuse."""
