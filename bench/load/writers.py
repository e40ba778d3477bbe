"""The two engines, each with an empty database of its own in a temporary folder."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.harness import engines
from bench.harness.timing import seconds
from tools.offline_duckdb import connect_duckdb
from tools.places import cache_folder


@dataclass(frozen=True)
class Writer:
    connect: Callable[[], Any]
    """Gives a cursor of a session of its own, whose statements each commit."""

    def run(self, *statements: str) -> list[Any]:
        cursor = self.connect()
        for sql in statements:
            cursor.execute(sql)
        return list(cursor.fetchall())

    def time(self, *statements: str) -> float:
        return seconds(lambda: self.run(*statements))


@contextmanager
def tarn(database: Path, threads: int) -> Iterator[Writer]:
    flags = ["--data-dir=state", f"--threads={threads}", f"--allow-path={cache_folder()}"]
    with engines.serving(database, *flags) as server:
        server.connect().cursor().execute("CREATE DATABASE d")
        start = "SET enable_page_cache = false"
        yield Writer(lambda: server.connect(database="d", init_command=start).cursor())


@contextmanager
def duckdb(threads: int) -> Iterator[Writer]:
    with tempfile.TemporaryDirectory() as folder, connect_duckdb() as connection:
        connection.execute(f"ATTACH '{folder}/own.duckdb'; SET threads = {threads}")
        start = "USE own; SET enable_progress_bar = false"
        yield Writer(lambda: connection.cursor().execute(start))


def compare(title: str, own: float, peer: float) -> None:
    print(f"{title}: Tarn {own:.2f} s, DuckDB {peer:.2f} s: {own / peer:.2f} of its time")
