"""Many small writes. Each report returns whether the table then holds what was written."""

import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from bench.harness.timing import seconds
from bench.load import writers
from bench.load.writers import Writer

CLIENTS = 16
INSERTS_OF_A_CLIENT = 500
SYNCS = 500
LOADS, ROWS_OF_A_LOAD = 10_000, 500
SCANS = 15
# Longer than a table rests before its last compaction.
SETTLING_SECONDS = 5

ROWS = """SELECT id, id * 7919 % 100003 AS customer, CAST(id % 9973 AS DECIMAL(9, 2)) AS price,
    concat('kind ', id % 7) AS kind
    FROM (SELECT number + {first} AS id FROM numbers('number' = '{rows}')) n"""
SCAN = "SELECT kind, count(*), sum(price), max(id + customer) FROM {} GROUP BY 1 ORDER BY 1"


def syncs_a_second() -> float:
    with tempfile.TemporaryFile(buffering=0) as file:

        def append_and_sync() -> None:
            for _ in range(SYNCS):
                file.write(bytes(4096))
                os.fdatasync(file)

        return SYNCS / seconds(append_and_sync)


def rate(writer: Writer, table: str, clients: int) -> float:
    """Of single-row INSERTs, in a second."""

    def insert(client: int) -> None:
        ids = range(client * INSERTS_OF_A_CLIENT, (client + 1) * INSERTS_OF_A_CLIENT)
        writer.run(*(f"INSERT INTO {table} VALUES ({id_}, 'click')" for id_ in ids))

    with ThreadPoolExecutor(clients) as pool:
        taken = seconds(lambda: list(pool.map(insert, range(clients))))
    return clients * INSERTS_OF_A_CLIENT / taken


def inserts(database: Path, threads: int) -> bool:
    columns = "(id INT, kind VARCHAR(10))"
    right = True
    with writers.tarn(database, threads) as tarn, writers.duckdb(threads) as duckdb:
        for title, writer, clauses in [
            ("Tarn", tarn, ""),
            ("Tarn under a unique key", tarn, "UNIQUE KEY(id)"),
            ("DuckDB in the clients' process", duckdb, ""),
        ]:
            rates = []
            for clients in (1, CLIENTS):
                writer.run("DROP TABLE IF EXISTS t", f"CREATE TABLE t {columns} {clauses}")
                rates.append(rate(writer, "t", clients))
                rows = clients * INSERTS_OF_A_CLIENT
                right &= writer.run("SELECT count(*), count(DISTINCT id) FROM t") == [(rows, rows)]
            print(
                f"{title}: {rates[0]:,.0f} single-row INSERTs a second from one client, "
                f"{rates[1]:,.0f} from {CLIENTS}"
            )
    print(f"The disk takes {syncs_a_second():,.0f} synced appends a second.")
    return right


def settled_files(tarn: Writer, table: str) -> int:
    """Waits for the background compaction."""
    before = None
    while (files := tarn.run(f"SHOW PARTITIONS FROM {table}")[0][-1]) != before:
        before = files
        time.sleep(SETTLING_SECONDS)
    return int(files)


def compaction(database: Path, threads: int) -> bool:
    with writers.tarn(database, threads) as tarn:
        whole = ROWS.format(first=0, rows=LOADS * ROWS_OF_A_LOAD)
        tarn.run(f"CREATE TABLE bulk AS {whole}", "CREATE TABLE small LIKE bulk")
        loads = [
            "INSERT INTO small " + ROWS.format(first=load * ROWS_OF_A_LOAD, rows=ROWS_OF_A_LOAD)
            for load in range(LOADS)
        ]
        taken = tarn.time(*loads)
        files = settled_files(tarn, "small")
        cursor = tarn.connect()
        runs = [
            [seconds(partial(cursor.execute, SCAN.format(table))) for table in ("small", "bulk")]
            for _ in range(SCANS)
        ]
        small, bulk = map(statistics.median, zip(*runs, strict=True))
        print(
            f"{LOADS:,} loads of {ROWS_OF_A_LOAD} rows take {taken:.0f} s and leave {files} files. "
            f"A scan takes {small * 1000:.1f} ms, and {bulk * 1000:.1f} ms on one load: "
            f"{small / bulk:.2f} times as long"
        )
        return tarn.run(SCAN.format("small")) == tarn.run(SCAN.format("bulk"))
