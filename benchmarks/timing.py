"""Time work in imports: multiples of `python -c "import anthropic"`, measured in the same run."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def import_sdk() -> None:
    subprocess.run([sys.executable, "-c", "import anthropic"], check=True)


def import_seconds(runs: int = 5) -> float:
    import_sdk()  # The first fills the disk cache.
    return statistics.median(seconds_of(import_sdk) for _ in range(runs))


def report(work: str, seconds: float, unit: float, target: float | None = None) -> None:
    imports = seconds / unit
    outcome = "" if target is None else f"{'met' if imports <= target else 'MISSED'}: {target}"
    print(f"{work:<46} {seconds:7.3f} s {imports:7.3f} imports  {outcome}".rstrip(), flush=True)
