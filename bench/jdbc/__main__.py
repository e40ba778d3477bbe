"""Scans a PostgreSQL table, beside psql's binary COPY of it into /dev/null."""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.harness import engines
from bench.harness.peers import through_cursor
from bench.harness.timing import seconds
from tools.postgres import Postgres
from tools.server import Server

MEGABYTE = 1024 * 1024
COLUMNS = "{:>12} {:>8} {:>8} {:>6} {:>16} {:>13}"
TABLE = """
    CREATE UNLOGGED TABLE {} AS
    SELECT i::int8 AS id, nullif(i % 1000, 0) AS customer, (i % 99991 / 100.0)::numeric(12,2) price,
           i / 7.0::float8 AS weight, date '2020-01-01' + i % 2000 AS ordered_on,
           timestamp '2020-01-01' + i * interval '1.5 seconds' AS shipped_at,
           'state ' || i % 5 AS status, md5(i::text) AS note
    FROM generate_series(1, {}) i"""
# Both engines give the same text for these.
TOTALS = """
    SELECT count(*), sum(id), count(customer), sum(price), count(weight), max(ordered_on),
           min(extract(year FROM shipped_at)), max(status), sum(length(note))
    FROM {}"""


def copy_seconds(postgres: Postgres, table: str) -> float:
    copy = f"COPY {table} TO STDOUT (FORMAT binary)"
    psql = ["psql", "--no-psqlrc", "--command", copy, postgres.url]
    return seconds(lambda: subprocess.run(psql, stdout=subprocess.DEVNULL, check=True))


def compare(postgres: Postgres, server: Server, rows: int, runs: int) -> bool:
    """Prints one line, and returns whether Tarn's answers were PostgreSQL's."""
    table = f"orders_{rows}"
    postgres.sql(TABLE.format(table, rows))
    postgres.sql(f"VACUUM (FREEZE, ANALYZE) {table}")
    expected = postgres.sql(TOTALS.format(table))
    cursor = server.connect().cursor()
    cursor.execute("SET enable_aggregate_pushdown = false")
    sql = TOTALS.format(f"pg.public.{table}")
    ours, theirs = [], []
    for _ in range(runs):
        theirs.append(copy_seconds(postgres, table))
        ours.append(engines.measure(through_cursor(cursor), sql, server.process.pid))
    own, peer = statistics.median(run.seconds for run in ours), statistics.median(theirs)
    ratios = [run.seconds / copy for run, copy in zip(ours, theirs, strict=True)]
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    peak = max(run.peak_bytes for run in ours) // MEGABYTE
    print(
        COLUMNS.format(f"{rows:,}", f"{own:.2f}", f"{peer:.2f}", f"{own / peer:.2f}", spread, peak)
    )
    return all(["|".join(map(str, run.rows[0]))] == expected for run in ours)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench jdbc", description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="(default: 10000000)")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each (default: 5)")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(Path(folder)) as postgres,
        Server(Path(folder)) as server,
    ):
        server.connect().query(postgres.create_catalog("pg"))
        print(COLUMNS.format("rows", "Tarn s", "COPY s", "ratio", "ratio by run", "Tarn peak MB"))
        # The smaller table shows whether memory grows with the rows.
        sizes = (options.rows // 10, options.rows)
        verdicts = [compare(postgres, server, rows, options.runs) for rows in sizes]
    if not all(verdicts):
        print("Tarn's answer differs from PostgreSQL's")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
