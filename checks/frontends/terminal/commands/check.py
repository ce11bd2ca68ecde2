import json
import sys
from pathlib import Path

import click

from checks.engine.lesson import find_lesson


@click.command("check")
@click.argument("name", metavar="LESSON")
@click.option("--file", type=Path, metavar="PATH", help="Check this script or notebook instead.")
@click.option("--solution", is_flag=True, help="Check the reference solution instead.")
@click.option("--step", type=int, metavar="N", help="Judge steps 1 to N only.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
def command(name: str, file: Path | None, solution: bool, step: int | None, as_json: bool) -> None:
    """Check a lesson, and say the one thing to fix next."""
    from checks.engine.checker import Checker

    lesson, root = find_lesson(name), Path.cwd()
    with Checker(once=True) as checker:
        from checks.engine.source import read_file
        from checks.workspace import progress
        from checks.workspace.files import lesson_file

        path = lesson.solution_path if solution else file or lesson_file(root, lesson)
        verdict = checker.check(lesson, read_file(path), step)
    if not (file or solution or step):
        progress.record(root, lesson, verdict)
    if as_json:
        print(json.dumps(verdict.as_json()))
    else:
        print(verdict.transcript, verdict.score, verdict.problem and verdict.problem.message)
    sys.exit(0 if verdict.passed else 1)
