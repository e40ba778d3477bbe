"""Aggregates a generated CSV file beside DuckDB, once without quotes and once with them."""

import argparse
import os
import sys
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from bench.harness import contest, engines
from bench.tpc import answers
from tools.offline_duckdb import connect_duckdb
from tools.places import cached_folder

ROWS_OF_GIGABYTE = 8_700_000
COLUMNS = "{:<10} {:>7} {:<13} {:>8} {:>9} {:>6}"

# What stands within a note, and how the file is written.
FILES = {
    "unquoted": ([" and ", " or ", " - ", " / "], ""),
    "quoted": ([", and ", ' "or" ', ".\n", " / "], ", FORCE_QUOTE (mode, status, note)"),
}

QUERIES = {
    "count": "SELECT count(*) FROM '{}'",
    "group": "SELECT mode, count(*), sum(quantity), avg(price) FROM '{}' GROUP BY 1 ORDER BY 1",
    "filter": """
        SELECT status, count(*), max(price * discount) FROM '{}'
        WHERE ordered_on >= '2024-01-01' AND quantity < 10 GROUP BY 1 ORDER BY 1""",
    "every column": """
        SELECT mode, status, sum(id), max(customer), sum(quantity), avg(price), avg(discount),
               count(weight), min(ordered_on), max(shipped_at), sum(length(note))
        FROM '{}' GROUP BY 1, 2 ORDER BY 1, 2""",
}


def generated_files(gigabytes: float) -> Path:
    recipe = (Path(__file__).parent / "table.sql").read_text()

    def generate(folder: Path) -> None:
        print(f"Generating two files of {gigabytes:g} GB (once)", file=sys.stderr)
        (folder / "no_tables").mkdir()
        with connect_duckdb() as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.execute(f"SET VARIABLE rows = {round(gigabytes * ROWS_OF_GIGABYTE)}")
            for name, (joints, options) in FILES.items():
                connection.execute("SET VARIABLE joints = ?", [joints])
                connection.execute(f"COPY ({recipe}) TO '{folder / name}.csv' (HEADER{options})")

    digest = sha256(f"{recipe}{FILES}{ROWS_OF_GIGABYTE}".encode()).hexdigest()[:12]
    return cached_folder(f"csv/{gigabytes:g}-{digest}", generate)


def compare(
    file: Path, name: str, tarn: engines.Tarn, duckdb: engines.PeerProcess, timed_runs: int
) -> bool:
    """Prints one line, and returns whether Tarn's answers were DuckDB's."""
    sql = QUERIES[name].format(file)
    ours, theirs = [], []
    for _ in range(1 + timed_runs):
        # A new version of the file, so that Tarn detects its layout each time, as DuckDB does.
        os.utime(file)
        ours.append(tarn.run(sql))
        expected = duckdb.run(sql)
        if expected is None:
            raise RuntimeError(f"DuckDB failed on:\n{sql}")
        theirs.append(expected)
    own, peer = contest.score(ours).seconds, contest.score(theirs).seconds
    size = f"{file.stat().st_size / 1e9:.2f} GB"
    print(COLUMNS.format(file.stem, size, name, f"{own:.2f}", f"{peer:.2f}", f"{own / peer:.2f}"))
    order = answers.order_columns(sql, theirs[0].labels)
    faults = {answers.difference(run.rows, theirs[0].rows, order) for run in ours} - {None}
    for fault in faults:
        print(fault)
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench csv", description=__doc__)
    parser.add_argument("--gb", type=float, default=1, help="the size of a file (default: 1)")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each (default: 3)")
    parser.add_argument("--threads", type=int, default=os.process_cpu_count() or 1)
    options = parser.parse_args()
    folder = generated_files(options.gb)
    database = folder / "no_tables"
    with (
        engines.serving(database, f"--threads={options.threads}") as server,
        closing(engines.PeerProcess("duckdb", database, options.threads)) as duckdb,
    ):
        tarn = engines.Tarn(server, database, page_cache=False)
        print(COLUMNS.format("file", "size", "query", "Tarn s", "DuckDB s", "ratio"))
        verdicts = [
            compare(folder / f"{file}.csv", query, tarn, duckdb, options.runs)
            for file in FILES
            for query in QUERIES
        ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
