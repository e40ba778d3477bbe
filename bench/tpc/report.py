"""Runs a workload on Tarn and DuckDB in turn, on the same Parquet files with the same threads."""

import argparse
import os
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

from bench.tpc import answers, engines
from bench.tpc.engines import Engine, Run
from bench.tpc.workload import WRITERS, Workload

MEGABYTE = 1024 * 1024
COLUMNS = "{:>5} {:>9} {:>9} {:>6} {:>9} {:>10}  {}"


@dataclass(frozen=True)
class Score:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Comparison:
    tarn: Score
    duckdb: Score
    fault: str | None

    def ratio(self) -> float:
        return self.tarn.seconds / self.duckdb.seconds


def score(runs: Sequence[Run]) -> Score:
    """The first run only warms up."""
    timed = runs[1:]
    return Score(statistics.median(r.seconds for r in timed), max(r.peak_bytes for r in timed))


def total(scores: Sequence[Score]) -> Score:
    return Score(sum(s.seconds for s in scores), max(s.peak_bytes for s in scores))


def compare(sql: str, slack: float, tarn: Engine, duckdb: Engine, runs: int) -> Comparison:
    ours, theirs = zip(*[(tarn(sql), duckdb(sql)) for _ in range(1 + runs)], strict=True)
    order = answers.order_columns(sql, theirs[0].labels)
    faults = (answers.difference(run.rows, theirs[0].rows, order, slack) for run in ours)
    return Comparison(score(ours), score(theirs), next(filter(None, faults), None))


def print_row(name: object, result: Comparison) -> None:
    seconds = [f"{side.seconds:.3f}" for side in (result.tarn, result.duckdb)]
    peaks = [side.peak_bytes // MEGABYTE for side in (result.tarn, result.duckdb)]
    verdict = f"WRONG: {result.fault}" if result.fault else "same"
    print(COLUMNS.format(name, *seconds, f"{result.ratio():.2f}", *peaks, verdict), flush=True)


def parse_options(workload: Workload) -> argparse.Namespace:
    def query_numbers(text: str) -> list[int]:
        numbers = [int(number) for number in text.split(",")]
        if not set(numbers) <= set(workload.query_numbers):
            raise argparse.ArgumentTypeError(f"the queries are 1 to {workload.query_numbers[-1]}")
        return numbers

    parser = argparse.ArgumentParser(prog=f"./dev bench {workload.name}", description=__doc__)
    parser.add_argument("--sf", type=float, default=1, help="scale factor (default: 1)")
    parser.add_argument(
        "--queries", type=query_numbers, default=workload.query_numbers, help="such as 1,6,18"
    )
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each (default: 3)")
    parser.add_argument("--threads", type=int, default=os.process_cpu_count())
    parser.add_argument(
        "--writer",
        choices=WRITERS,
        default="duckdb",
        help="who writes the files: duckdb, with Snappy (default), or pyarrow, with ZSTD",
    )
    options = parser.parse_args()
    if min(options.sf, options.runs, options.threads) <= 0:
        parser.error("--sf, --runs and --threads must be above zero")
    return options


def main(workload: Workload) -> int:
    options = parse_options(workload)
    queries = workload.queries()
    database = workload.database(options.sf, options.writer)
    print(
        f"{workload.title} SF{options.sf:g}, files by {options.writer}, {options.threads} threads, "
        f"DuckDB {version('duckdb')}; the median of {options.runs} after one warm-up run\n"
    )
    print(COLUMNS.format("query", "Tarn s", "DuckDB s", "ratio", "Tarn MB", "DuckDB MB", "answer"))
    results = []
    with (
        engines.tarn(database, options.threads) as tarn,
        engines.duckdb(database, options.threads) as duckdb,
    ):
        for number in options.queries:
            slack = workload.slack.get(number, 0)
            results.append(compare(queries[number], slack, tarn, duckdb, options.runs))
            print_row(number, results[-1])

    wrong = sum(result.fault is not None for result in results)
    totals = total([r.tarn for r in results]), total([r.duckdb for r in results])
    print_row("all", Comparison(*totals, f"{wrong} of {len(results)}" if wrong else None))
    mean = statistics.geometric_mean(result.ratio() for result in results)
    print(f"\nGeometric mean of the ratios, Tarn's time to DuckDB's: {mean:.2f}")
    return 1 if wrong else 0
