"""`python -m checks` and `shopagent` both start here."""

import os
import sys


def main() -> None:
    # `-m` puts the current folder first, where a learner's random.py would hide Python's own.
    if sys.path[0] == os.getcwd():  # noqa: PTH109 (even pathlib has to wait)
        sys.path.append(sys.path.pop(0))

    from checks.frontends.terminal.cli import run

    run()


if __name__ == "__main__":
    main()
