"""The engines that run beside Tarn. Each is opened in a process of its own, by engines.py."""

import importlib
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from bench.tpc.answers import Row
from bench.tpc.workload import query_duckdb
from tools.offline_duckdb import connect_duckdb
from tools.places import ROOT, cached_folder

Execute = Callable[[str], tuple[list[str], list[Row]]]
"""Gives a query's labels and rows."""


def packages() -> Path:
    """The folder of the peers' packages, which are too large to install for every test run."""
    requirements = ROOT / "toolchain" / "peers.txt"

    def install(folder: Path) -> None:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--no-deps", "-t", folder, "-r", requirements], check=True)

    return cached_folder(f"peers-{sha256(requirements.read_bytes()).hexdigest()[:12]}", install)


def load(module: str) -> Any:
    sys.path.append(str(packages()))
    return importlib.import_module(module)


def with_escapes(sql: str) -> str:
    """For engines in whose strings a backslash is an escape."""
    return sql.replace("\\", "\\\\")


def through_cursor(cursor: Any) -> Execute:
    def execute(sql: str) -> tuple[list[str], list[Row]]:
        cursor.execute(sql)
        rows = list(cursor.fetchall())
        return [column[0] for column in cursor.description or ()], rows

    return execute


def from_arrow(table: Any) -> tuple[list[str], list[Row]]:
    columns: Sequence[list[object]] = [column.to_pylist() for column in table.columns]
    return table.column_names, list(zip(*columns, strict=True))


def open_duckdb(database: Path, threads: int) -> Execute:
    return through_cursor(query_duckdb(database, threads))


def open_loaded_duckdb(database: Path, threads: int) -> Execute:
    def fill(folder: Path) -> None:
        with query_duckdb(database, threads) as connection:
            connection.execute(f"ATTACH '{folder / 'loaded.duckdb'}'")
            for table in database.iterdir():
                connection.execute(f"CREATE TABLE loaded.{table.name} AS FROM {table.name}")

    folder = cached_folder(f"{database.name}/{database.parent.name}-loaded", fill)
    connection = connect_duckdb()
    connection.execute(f"ATTACH '{folder / 'loaded.duckdb'}' (READ_ONLY); USE loaded")
    connection.execute(f"SET threads = {threads}; SET enable_progress_bar = false")
    return through_cursor(connection)


def open_polars(database: Path, threads: int) -> Execute:
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    polars = load("polars")
    tables = {table.name: polars.scan_parquet(table / "*.parquet") for table in database.iterdir()}

    def execute(sql: str) -> tuple[list[str], list[Row]]:
        frame = polars.SQLContext(tables).execute(sql).collect()
        return frame.columns, frame.rows()

    return execute


def open_datafusion(database: Path, threads: int) -> Execute:
    datafusion = load("datafusion")
    context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(threads))
    for table in database.iterdir():
        context.register_parquet(table.name, str(table))
    return lambda sql: from_arrow(context.sql(sql).to_arrow_table())


def open_chdb(database: Path, threads: int) -> Execute:
    session = load("chdb.session").Session()
    # Without the last three, outer joins, empty aggregates and ROLLUP give zeros for NULLs.
    session.query(
        f"SET max_threads = {threads}, union_default_mode = 'DISTINCT', join_use_nulls = 1,"
        " aggregate_functions_null_for_empty = 1, group_by_use_nulls = 1"
    )
    # This one remembers which rows passed a WHERE, so it is a cache of results.
    session.query("SET use_query_condition_cache = 0")
    for table in database.iterdir():
        session.query(f"CREATE TABLE {table.name} ENGINE = File(Parquet, '{table}/*.parquet')")
    return lambda sql: from_arrow(session.query(with_escapes(sql), "ArrowTable"))


@dataclass(frozen=True)
class Peer:
    title: str
    package: str
    open: Callable[[Path, int], Execute]
    reads_parquet: bool = True


PEERS = {
    "duckdb": Peer("DuckDB", "duckdb", open_duckdb),
    "polars": Peer("Polars", "polars", open_polars),
    "datafusion": Peer("DataFusion", "datafusion", open_datafusion),
    "chdb": Peer("chDB", "chdb", open_chdb),
    "loaded": Peer("DuckDB loaded", "duckdb", open_loaded_duckdb, reads_parquet=False),
}
