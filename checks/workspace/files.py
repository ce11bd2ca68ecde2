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


def keep_copy(root: Path, lesson: Lesson, data: bytes, suffix: str = ".py") -> Path:
    """Keep a version that is about to be replaced, under a name of its own."""
    names = (root / "lessons" / "saved" / f"{lesson.name}-{number}{suffix}" for number in count(1))
    return next(path for path in names if write_new(path, data))


def reset(root: Path, lesson: Lesson, notebook: str | None = None) -> Path | None:
    """Bring back the starter, or this fresh notebook. Returns where any work was kept."""
    path = lesson_file(root, lesson).with_suffix(".ipynb" if notebook else ".py")
    fresh = (notebook or lesson.starter).encode()
    old = path.read_bytes() if path.exists() else fresh
    kept = None if old == fresh else keep_copy(root, lesson, old, path.suffix)
    write_atomically(path, fresh)
    return kept
