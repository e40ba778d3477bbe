"""Times long queries on Tarn and on DuckDB, at a quarter of their size and at all of it.

Time that grows linearly shows as a growth of about 4. The table is tiny, so planning decides.
"""

import os
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bench.harness import engines, peers
from bench.planning.shapes import ROWS, SHAPES, Shape

RUNS = 3
COLUMNS = "{:<17} {:>7} {:>8} {:>7} {:>9} {:>7}"


def seconds(engine: peers.Execute, shape: Shape, size: int) -> float:
    runs = [engines.measure(engine, shape.sql(size), "self") for _ in range(RUNS)]
    if runs[0].rows != [(shape.value(size),)]:
        sys.exit(f"{runs[0].rows} is the wrong answer to {shape.sql(size)[:100]}")
    return min(run.seconds for run in runs)


def main() -> None:
    threads = os.process_cpu_count() or 1
    with tempfile.TemporaryDirectory() as warehouse:
        database = Path(warehouse) / "planning"
        (database / "t").mkdir(parents=True)
        pq.write_table(pa.table({"n": range(ROWS)}), database / "t" / "data.parquet")
        print(COLUMNS.format("query", "size", "Tarn s", "growth", "DuckDB s", "growth"))
        duckdb = peers.open_duckdb(database, threads)
        with engines.serving(database, f"--threads={threads}") as server:
            tarn = engines.Tarn(server, database, page_cache=True).execute
            for name, shape in SHAPES.items():
                figures = []
                for engine in (tarn, duckdb):
                    part, whole = (seconds(engine, shape, shape.size // n) for n in (4, 1))
                    figures += [f"{whole:.3f}", f"{whole / part:.1f}"]
                print(COLUMNS.format(name, shape.size, *figures), flush=True)


if __name__ == "__main__":
    main()
