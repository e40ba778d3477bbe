"""What ANALYZE costs on TPC-H, and what its statistics do for TPC-DS and for a skewed join."""

import argparse
import re
import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from bench.harness import engines
from bench.harness.peers import Execute, through_cursor, with_escapes
from bench.harness.timing import seconds
from bench.tpc.workload import TPCDS, TPCH

JOIN = re.compile(r"\w+Join\b.*\(estimated ([\d,.e+]+), actual ([\d,]+)")
SAMPLE = "WITH SAMPLE ROWS 1000000"
# Made to mislead: user 0 stands for all guests, who have many clicks and orders but no reviews.
SKEWED_TABLES = {
    "clicks": "SELECT if(number % 20 = 0, 0, number) AS user_id, number AS page "
    "FROM numbers('number' = '20000')",
    "orders": "SELECT if(number % 100 = 0, 0, number) AS user_id, number AS order_id "
    "FROM numbers('number' = '1000000')",
    "reviews": "SELECT number % 1000000 AS order_id, number % 5 AS stars "
    "FROM numbers('number' = '4000000') WHERE number % 100 > 0",
}
SKEWED_JOIN = (
    "SELECT sum(page ^ stars) FROM clicks JOIN orders USING (user_id) JOIN reviews USING (order_id)"
)


@contextmanager
def serving(database: Path) -> Iterator[Execute]:
    with engines.serving(database, "--no-auto-analyze") as server, server.connect() as connection:
        cursor = connection.cursor()
        engines.open_catalog(cursor, database)
        yield lambda sql: through_cursor(cursor)(with_escapes(sql))


def explained(execute: Execute, sql: str) -> str:
    return "\n".join(str(line) for (line,) in execute(f"EXPLAIN {sql}")[1])


def q_errors(execute: Execute, sql: str) -> list[float]:
    """Of each join: the estimated rows over the actual ones, or the inverse if that is greater."""
    errors = []
    for figures in JOIN.findall(explained(execute, f"ANALYZE {sql}")):
        low, high = sorted(max(1.0, float(figure.replace(",", ""))) for figure in figures)
        errors.append(high / low)
    return errors


def best_times(execute: Execute, sql: str, runs: int) -> tuple[float, float]:
    """Without and with statistics, in turn."""
    times: dict[bool, list[float]] = {False: [], True: []}
    for _ in range(runs):
        for has_statistics, own in times.items():
            execute(f"SET enable_stats = {has_statistics}")
            own.append(seconds(lambda: execute(sql)))
    return min(times[False]), min(times[True])


def measure_analyze(options: argparse.Namespace) -> None:
    with serving(TPCH.database(options.tpch_sf, "duckdb")) as execute:
        for how in (SAMPLE, "WITH FULL"):
            taken = seconds(partial(execute, f"ANALYZE DATABASE tpch WITH SYNC {how}"))
            print(f"TPC-H SF{options.tpch_sf:g}: ANALYZE DATABASE {how} takes {taken:.2f} s")


def measure_estimates(options: argparse.Namespace) -> None:
    with serving(TPCDS.database(options.tpcds_sf, "duckdb")) as execute:
        execute(f"ANALYZE DATABASE tpcds WITH SYNC {SAMPLE}")
        # Estimates count the rows that there would be without them.
        execute("SET enable_runtime_filter = false")
        for has_statistics in (False, True):
            execute(f"SET enable_stats = {has_statistics}")
            errors = [e for sql in TPCDS.queries().values() for e in q_errors(execute, sql)]
            deciles = statistics.quantiles(errors, n=10)
            print(
                f"TPC-DS SF{options.tpcds_sf:g} {'with' if has_statistics else 'without'} "
                f"statistics: the q-error of {len(errors)} joins has a median of {deciles[4]:.2f} "
                f"and a 90th percentile of {deciles[8]:.1f}"
            )


def measure_queries(options: argparse.Namespace) -> None:
    with serving(TPCDS.database(options.tpcds_sf, "duckdb")) as execute:
        execute(f"ANALYZE DATABASE tpcds WITH SYNC {SAMPLE}")
        times = {n: best_times(execute, sql, options.runs) for n, sql in TPCDS.queries().items()}
    ratios = {number: after / before for number, (before, after) in times.items()}
    print(
        f"TPC-DS SF{options.tpcds_sf:g}: time with statistics over time without has a geometric "
        f"mean of {statistics.geometric_mean(ratios.values()):.2f}. The best and the worst:"
    )
    ranked = sorted(ratios, key=ratios.__getitem__)
    for number in ranked[:3] + ranked[-3:]:
        before, after = times[number]
        print(f"  query {number:>2}: {ratios[number]:.2f}, from {before:.4f} s to {after:.4f} s")


def measure_skew(options: argparse.Namespace) -> None:
    with serving(TPCDS.database(options.tpcds_sf, "duckdb")) as execute:
        execute("CREATE DATABASE internal.skewed")
        execute("USE internal.skewed")
        for table, rows in SKEWED_TABLES.items():
            execute(f"CREATE TABLE {table} AS {rows}")
        execute("ANALYZE DATABASE skewed WITH SYNC")
        before, after = best_times(execute, SKEWED_JOIN, options.runs)
    print(f"A skewed join takes {before:.3f} s without statistics, and {after:.3f} s with them")


PARTS = {
    "analyze": measure_analyze,
    "estimates": measure_estimates,
    "queries": measure_queries,
    "skew": measure_skew,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench statistics", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="(default: all)")
    parser.add_argument("--tpch-sf", type=float, default=10, help="(default: 10)")
    parser.add_argument("--tpcds-sf", type=float, default=1, help="(default: 1)")
    parser.add_argument("--runs", type=int, default=7, help="the best counts (default: 7)")
    options = parser.parse_args()
    for part in options.parts or PARTS:
        PARTS[part](options)
    return 0


if __name__ == "__main__":
    sys.exit(main())
