"""The lesson files in a workspace. Nothing here ever loses a learner's work."""

import os
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile

from checks.engine.lesson import Lesson


def lesson_file(root: Path, lesson: Lesson) -> Path:
    return root / "lessons" / f"{lesson.name}.py"


def write_new(path: Path, data: bytes) -> bool:
    """Write a file unless it exists. Returns whether it was written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(data)
    except FileExistsError:
        return False
    return True


def write_atomically(path: Path, data: bytes) -> None:
    """A reader, or a crash, meets the old content or the new, never a part of either."""
    path = path.resolve()  # A link keeps leading to the same file.
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
        draft = Path(file.name)
    try:
        with draft.open("wb") as output:
            output.write(data)
            output.flush()
            os.fsync(output.fileno())
        draft.chmod(path.stat().st_mode if path.exists() else 0o644)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def keep_copy(root: Path, lesson: Lesson, data: bytes) -> Path:
    """Keep a version that is about to be replaced, under a name of its own."""
    names = (root / "lessons" / "saved" / f"{lesson.name}-{number}.py" for number in count(1))
    return next(path for path in names if write_new(path, data))


def reset(root: Path, lesson: Lesson) -> Path | None:
    """Bring the starter back. Returns where the replaced file is kept, if it held any work."""
    path, starter = lesson_file(root, lesson), lesson.starter.encode()
    old = path.read_bytes() if path.exists() else starter
    kept = None if old == starter else keep_copy(root, lesson, old)
    write_atomically(path, starter)
    return kept


def workspace_files(lesson: Lesson) -> dict[str, str]:
    """What `init` writes for a lesson, by path."""
    return {f"lessons/{lesson.name}.py": lesson.starter, f"lessons/{lesson.name}.md": lesson.text}
