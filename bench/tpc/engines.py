"""The two engines under measurement, each in a process of its own that stays up."""

import multiprocessing
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from bench.tpc.answers import Row
from bench.tpc.workload import query_duckdb
from tools.server import Server


@dataclass(frozen=True)
class Run:
    seconds: float
    """From sending the query to holding its last row, as Python values."""
    peak_bytes: int
    """The most resident memory that the engine's process had meanwhile."""
    labels: list[str]
    rows: list[Row]


Engine = Callable[[str], Run]


def measure(cursor: Any, sql: str, process: int | str) -> Run:
    """Runs a query on a DB-API cursor."""
    # See proc_pid_clear_refs(5): this resets the peak to the present size.
    Path(f"/proc/{process}/clear_refs").write_text("5")
    start = time.perf_counter()
    cursor.execute(sql)
    rows = list(cursor.fetchall())
    seconds = time.perf_counter() - start
    (kilobytes,) = re.findall(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{process}/status").read_text())
    return Run(seconds, int(kilobytes) * 1024, [column[0] for column in cursor.description], rows)


def open_catalog(cursor: Any, database: Path) -> None:
    """Makes a warehouse the catalog `lake` of a Tarn server, and this database in it current."""
    cursor.execute(
        "CREATE CATALOG lake PROPERTIES ('type' = 'files', 'warehouse' = %s)",
        [str(database.parent)],
    )
    cursor.execute(f"USE lake.{database.name}")


@contextmanager
def tarn(database: Path, threads: int) -> Iterator[Engine]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), f"--allow-path={database.parent}", f"--threads={threads}") as server,
        server.connect() as connection,
    ):
        cursor = connection.cursor()
        open_catalog(cursor, database)
        yield lambda sql: measure(cursor, sql, server.process.pid)


def serve_duckdb(pipe: Connection, database: Path, threads: int) -> None:
    with query_duckdb(database, threads) as connection:
        for sql in iter(pipe.recv, None):
            pipe.send(measure(connection, sql, "self"))


@contextmanager
def duckdb(database: Path, threads: int) -> Iterator[Engine]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=serve_duckdb, args=(theirs, database, threads), daemon=True)
    process.start()
    theirs.close()

    def run(sql: str) -> Run:
        ours.send(sql)
        answer: Run = ours.recv()
        return answer

    yield run
    ours.send(None)
    process.join()
