"""Measure, and clear away, whatever a learner's program has started or written."""

import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from checks.engine import limits


def resource_overused(pid: int) -> str | None:
    """The backstop for what a limit on one process misses, and for systems that have none."""
    import psutil

    with suppress(psutil.Error):
        top = psutil.Process(pid)
        processes = [top, *top.children(recursive=True)]
        if len(processes) > limits.PROCESSES:
            return "too-many-processes"
        if sum(process.memory_info().rss for process in processes) > 2 * limits.MEMORY_BYTES:
            return "too-much-memory"
    return None


def kill_descendants(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                process.kill()


def kill_processes_in(folder: Path) -> None:
    """An orphan has left the process tree, but is still at work in the check's folder."""
    import psutil

    killed = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if Path(process.cwd()).is_relative_to(folder):
                process.kill()
                killed.append(process)
    psutil.wait_procs(killed, timeout=1)


def remove(folder: TemporaryDirectory[str]) -> None:
    try:
        folder.cleanup()
    except RecursionError:  # Folders within folders, deeper than Python can follow.
        with suppress(OSError):
            subprocess.run(["rm", "-rf", "--", folder.name], check=False)
