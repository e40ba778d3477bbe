"""Running all of TPC-H once on one connection."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from bench.harness import engines
from bench.harness.engines import Run
from bench.tpc.workload import TPCH


def timed_pass(database: Path, *flags: str, numbers: Sequence[int] = ()) -> Mapping[int, Run]:
    """Each query's better of two runs with the page cache off, and its higher peak of memory."""
    queries = TPCH.queries()
    runs = {}
    with engines.serving(database, *flags) as server:
        tarn = engines.Tarn(server, database, page_cache=False)
        for number in numbers or queries:
            first, last = tarn.run(queries[number]), tarn.run(queries[number])
            peak = max(first.peak_bytes, last.peak_bytes)
            runs[number] = Run(min(first.seconds, last.seconds), peak, last.labels, last.rows)
    return runs


def seconds(runs: Mapping[int, Run]) -> float:
    return sum(run.seconds for run in runs.values())
