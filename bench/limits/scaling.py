"""How the time of TPC-H goes with the threads and with the data."""

from pathlib import Path

import pyarrow.parquet as pq

from bench.limits.passes import seconds, timed_pass
from bench.tpc.workload import TPCH
from tools.places import cached_folder


def in_one_row_group(database: Path) -> Path:
    def rewrite(folder: Path) -> None:
        for source in database.glob("*/*.parquet"):
            target = folder / source.relative_to(database.parent)
            target.parent.mkdir(parents=True)
            table = pq.read_table(source)
            pq.write_table(table, target, row_group_size=table.num_rows)

    return cached_folder(f"tpch/{database.parent.name}-one-group", rewrite) / database.name


def report(threads: int) -> None:
    small, large = TPCH.database(1, "duckdb"), TPCH.database(10, "duckdb")
    parallel = {}
    for title, database in (("SF10", large), ("SF10 in one row group", in_one_row_group(large))):
        alone = seconds(timed_pass(database, "--threads=1"))
        together = parallel[database] = seconds(timed_pass(database, f"--threads={threads}"))
        print(
            f"TPC-H {title}: {alone:.2f} s on 1 thread, {together:.2f} s on {threads}: "
            f"{alone / together:.2f} times as fast"
        )
    base = seconds(timed_pass(small, f"--threads={threads}"))
    print(f"TPC-H SF1: {base:.2f} s, so SF10 takes {parallel[large] / base:.1f} times as long")
