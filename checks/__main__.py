"""`python -m checks` and `shopagent` both start here."""

import os
import sys


def main() -> None:
    # `-m` puts the current folder first, where a learner's random.py would hide Python's own.
    # Even last it is unsafe among a class's files, since Python tries modules that it may lack.
    if sys.path[0] == os.getcwd():  # noqa: PTH109 (even pathlib has to wait)
        del sys.path[0]
        sys.path.append(os.path.dirname(os.path.dirname(__file__)))  # noqa: PTH120

    from checks.frontends.terminal.cli import run

    run()


if __name__ == "__main__":
    main()
