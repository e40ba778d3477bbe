"""How long some work takes, by the clock on the wall."""

import statistics
import time
from collections.abc import Callable


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def milliseconds(work: Callable[[], object], runs: int) -> float:
    """The median of the runs."""
    return statistics.median(seconds(work) for _ in range(runs)) * 1000
