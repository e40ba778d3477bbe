"""Large writes. Each report returns whether both engines' tables then hold the same."""

import sys
import time
from functools import partial
from pathlib import Path

from bench.harness import engines
from bench.harness.timing import seconds
from bench.load import writers
from bench.load.writers import Writer, compare
from bench.tpc import workload
from tools.offline_duckdb import connect_duckdb
from tools.places import cached_folder

LINEITEM = "SELECT count(*), sum(l_quantity), max(l_shipdate), max(l_comment) FROM lineitem"
QUERY_RUNS = 3


def source(database: Path, table: str) -> str:
    return f"'{database / table}/*.parquet'"


def time_queries(tarn: Writer, database: Path) -> None:
    """Sums each query's best run. The two places take turns, with no page cache."""
    own, files = tarn.connect(), tarn.connect()
    engines.open_catalog(files, database)
    totals = [0.0, 0.0]
    for sql in workload.TPCH.queries().values():
        runs = [
            [seconds(partial(cursor.execute, sql)) for cursor in (own, files)]
            for _ in range(QUERY_RUNS)
        ]
        totals = [total + min(times) for total, *times in zip(totals, *runs, strict=True)]
    print(
        f"TPC-H: {totals[0]:.2f} s on Tarn's tables, {totals[1]:.2f} s on the files: "
        f"{totals[0] / totals[1]:.2f} of the time"
    )


def tables(database: Path, threads: int) -> bool:
    names = [table.name for table in database.iterdir()]
    load = [f"CREATE TABLE {name} AS SELECT * FROM {source(database, name)}" for name in names]
    with writers.tarn(database, threads) as tarn:
        own, answer = tarn.time(*load), tarn.run(LINEITEM)
        time_queries(tarn, database)
    with writers.duckdb(threads) as duckdb:
        compare("All tables from Parquet", own, duckdb.time(*load))
        return answer == duckdb.run(LINEITEM)


def lineitem_csv(database: Path) -> Path:
    def write(folder: Path) -> None:
        print("Writing lineitem as CSV (once)", file=sys.stderr)
        with connect_duckdb() as connection:
            connection.execute(
                "SET enable_progress_bar = false; SET preserve_insertion_order = false; "
                f"COPY (FROM {source(database, 'lineitem')}) TO '{folder}/lineitem.csv' "
                "(DELIMITER '|', HEADER false)"
            )

    return cached_folder(f"tpch/{database.parent.name}-csv", write) / "lineitem.csv"


def load_label(tarn: Writer, file: Path) -> None:
    tarn.run(
        f"LOAD LABEL d.lineitem (DATA INFILE('{file}') INTO TABLE lineitem "
        "COLUMNS TERMINATED BY '|')"
    )
    cursor = tarn.connect()
    while cursor.execute("SHOW LOAD") and cursor.fetchone()[2] not in ("FINISHED", "CANCELLED"):
        time.sleep(0.05)


def csv(database: Path, threads: int) -> bool:
    file = lineitem_csv(database)
    create = f"CREATE TABLE lineitem AS SELECT * FROM {source(database, 'lineitem')} LIMIT 0"
    with writers.tarn(database, threads) as tarn:
        tarn.run(create)
        own, answer = seconds(lambda: load_label(tarn, file)), tarn.run(LINEITEM)
    with writers.duckdb(threads) as duckdb:
        duckdb.run(create)
        peer = duckdb.time(f"COPY lineitem FROM '{file}' (DELIMITER '|', HEADER false)")
        compare("lineitem from CSV", own, peer)
        return answer == duckdb.run(LINEITEM)


def upsert(database: Path, threads: int) -> bool:
    orders = source(database, "orders")
    changes = f"SELECT * REPLACE (0 AS o_totalprice) FROM {orders} WHERE o_custkey % 100 = 1"
    with writers.tarn(database, threads) as tarn:
        load = tarn.time(f"CREATE TABLE t UNIQUE KEY(o_orderkey) AS SELECT * FROM {orders}")
        tarn.run(f"CREATE TABLE changes AS {changes}")
        merge = tarn.time("INSERT INTO t SELECT * FROM changes")
        answer = tarn.run("SELECT count(*), sum(o_totalprice) FROM t")
    print(
        f"orders under a unique key: {load:.2f} s to load, {merge:.2f} s to upsert a scattered 1%: "
        f"{merge / load:.2f} of the time"
    )
    with writers.duckdb(threads) as duckdb:
        kept = "sum(o_totalprice) FILTER (o_custkey % 100 <> 1)"
        return answer == duckdb.run(f"SELECT count(*), {kept} FROM {orders}")
