"""Times writes to Tarn's own tables beside DuckDB's to its own format, both durable on one disk."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.harness import engines
from bench.tpc import workload
from tools.server import Server

CLIENTS = 16
INSERTS_OF_A_CLIENT = 200
SYNCS = 500
COLUMNS = "{:<52} {:>9} {:>9} {:>6}"
CHECK = "SELECT count(*), sum(l_quantity), max(l_comment) FROM lineitem"


@dataclass(frozen=True)
class Writer:
    connect: Callable[[], Any]
    """Gives a cursor of a session of its own, whose statements each commit."""
    keyed_orders: Sequence[str]
    """Makes the table `keyed`, with one row for each o_orderkey, from `{orders}`."""
    upsert: str

    def run(self, *statements: str) -> list[Any]:
        cursor = self.connect()
        for sql in statements:
            cursor.execute(sql)
        return list(cursor.fetchall())


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def insert_rows(writer: Writer, clients: int) -> None:
    def insert(client: int) -> None:
        rows = range(INSERTS_OF_A_CLIENT)
        writer.run(*(f"INSERT INTO events VALUES ({client}, {row}, 'click')" for row in rows))

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(insert, range(clients)))


def measure(writer: Writer, database: Path) -> tuple[dict[str, float], list[Any]]:
    """The seconds of each step, and answers that show what was written."""
    files = {table.name: f"'{table}/*.parquet'" for table in database.iterdir()}
    load = [f"CREATE TABLE {name} AS SELECT * FROM {path}" for name, path in files.items()]
    keyed = [sql.format(orders=files["orders"]) for sql in writer.keyed_orders]
    upsert = (
        f"{writer.upsert} keyed SELECT * REPLACE (0 AS o_totalprice) FROM {files['orders']}"
        " WHERE o_custkey % 100 = 1"
    )
    writer.run("CREATE TABLE events (client INT, n INT, kind VARCHAR(10))")
    steps: dict[str, Callable[[], object]] = {
        "load all tables from Parquet": lambda: writer.run(*load),
        "load orders under a unique key": lambda: writer.run(*keyed),
        "upsert 1% of those": lambda: writer.run(upsert),
        f"{INSERTS_OF_A_CLIENT} single-row INSERTs": lambda: insert_rows(writer, 1),
        f"as many from each of {CLIENTS} clients": lambda: insert_rows(writer, CLIENTS),
    }
    times = {name: seconds(step) for name, step in steps.items()}
    checks = [CHECK, "SELECT count(*), sum(o_totalprice) FROM keyed", "SELECT sum(n) FROM events"]
    return times, [writer.run(sql) for sql in checks]


def time_queries(server: Server, database: Path) -> str:
    """TPC-H on the loaded tables and on their source, best of three runs, with no page cache."""
    queries = workload.TPCH.queries().values()
    cursor = server.connect().cursor()
    cursor.execute("SET enable_page_cache = false")
    engines.open_catalog(cursor, database)
    times = []
    for place in ("internal.d", f"lake.{database.name}"):
        cursor.execute(f"USE {place}")
        times.append(min(seconds(lambda: list(map(cursor.execute, queries))) for _ in range(3)))
    return "TPC-H takes Tarn {:.2f} s on its tables, and {:.2f} s on the files.".format(*times)


def measure_tarn(database: Path, folder: Path, threads: int) -> tuple[dict[str, float], list[Any]]:
    with engines.serving(database, f"--data-dir={folder}/tarn", f"--threads={threads}") as server:
        server.connect().cursor().execute("CREATE DATABASE d")
        keyed = ["CREATE TABLE keyed UNIQUE KEY(o_orderkey) AS SELECT * FROM {orders}"]
        tarn = Writer(lambda: server.connect(database="d").cursor(), keyed, "INSERT INTO")
        measured = measure(tarn, database)
        print(time_queries(server, database))
        return measured


def measure_duckdb(
    database: Path, folder: Path, threads: int
) -> tuple[dict[str, float], list[Any]]:
    with workload.connect_duckdb() as connection:
        connection.execute(f"ATTACH '{folder}/own.duckdb'; SET threads = {threads}")
        keyed = [
            "CREATE TABLE keyed AS FROM {orders} LIMIT 0",
            "ALTER TABLE keyed ADD PRIMARY KEY (o_orderkey)",
            "INSERT INTO keyed FROM {orders}",
        ]
        start = "USE own; SET enable_progress_bar = false"
        duckdb = Writer(lambda: connection.cursor().execute(start), keyed, "INSERT OR REPLACE INTO")
        return measure(duckdb, database)


def syncs_a_second(folder: Path) -> float:
    with (folder / "synced").open("wb", buffering=0) as file:

        def append_and_sync() -> None:
            for _ in range(SYNCS):
                file.write(bytes(4096))
                os.fdatasync(file)

        return SYNCS / seconds(append_and_sync)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench load", description=__doc__)
    parser.add_argument("--sf", type=float, default=1, help="TPC-H's scale factor")
    parser.add_argument("--threads", type=int, default=os.process_cpu_count() or 1)
    options = parser.parse_args()
    database = workload.TPCH.database(options.sf, "duckdb")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tarn, answers = measure_tarn(database, folder, options.threads)
        duckdb, expected = measure_duckdb(database, folder, options.threads)
        print(COLUMNS.format("step", "Tarn s", "DuckDB s", "ratio"))
        for step, own in tarn.items():
            figures = f"{own:.2f}", f"{duckdb[step]:.2f}", f"{own / duckdb[step]:.2f}"
            print(COLUMNS.format(step, *figures))
        print(f"The disk takes {syncs_a_second(folder):.0f} synced appends a second.")
    if answers != expected:
        print(f"Tarn's tables give {answers}, and DuckDB's {expected}")
    return int(answers != expected)


if __name__ == "__main__":
    sys.exit(main())
