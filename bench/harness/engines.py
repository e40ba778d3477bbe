"""The engines under measurement, each in a process of its own that stays up."""

import multiprocessing
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Protocol

from bench.harness.peers import PEERS, Execute, through_cursor, with_escapes
from bench.tpc.answers import Row
from tools.server import Server


@dataclass(frozen=True)
class Run:
    seconds: float
    """From sending the query to holding its last row, as Python values."""
    peak_bytes: int
    """The most resident memory that the engine's process had meanwhile."""
    labels: list[str]
    rows: list[Row]


class Engine(Protocol):
    def run(self, sql: str, patience: float | None = None) -> Run | None:
        """Nothing if a peer fails, or takes more than `patience` seconds."""


def measure(execute: Execute, sql: str, process: int | str) -> Run:
    # See proc_pid_clear_refs(5): this resets the peak to the present size.
    Path(f"/proc/{process}/clear_refs").write_text("5")
    start = time.perf_counter()
    labels, rows = execute(sql)
    seconds = time.perf_counter() - start
    (kilobytes,) = re.findall(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{process}/status").read_text())
    return Run(seconds, int(kilobytes) * 1024, labels, rows)


def open_catalog(cursor: Any, database: Path) -> None:
    """Makes a warehouse the catalog `lake` of a Tarn server, and this database in it current."""
    cursor.execute(
        "CREATE CATALOG IF NOT EXISTS lake PROPERTIES ('type' = 'files', 'warehouse' = %s)",
        [str(database.parent)],
    )
    cursor.execute(f"USE lake.{database.name}")


@contextmanager
def serving(database: Path, *flags: str) -> Iterator[Server]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), f"--allow-path={database.parent}", *flags) as server,
    ):
        yield server


class Tarn:
    """One connection to a server."""

    def __init__(self, server: Server, database: Path, page_cache: bool) -> None:
        self.process = server.process.pid
        cursor = server.connect().cursor()
        open_catalog(cursor, database)
        cursor.execute(f"SET enable_page_cache = {page_cache}")
        self.execute = through_cursor(cursor)

    def run(self, sql: str, patience: float | None = None) -> Run:
        return measure(self.execute, with_escapes(sql), self.process)


def serve_peer(pipe: Connection, name: str, database: Path, threads: int) -> None:
    execute = PEERS[name].open(database, threads)
    pipe.send("ready")
    while True:
        sql = pipe.recv()
        try:
            pipe.send(measure(execute, sql, "self"))
        except Exception:
            pipe.send(None)


class PeerProcess:
    def __init__(self, name: str, database: Path, threads: int) -> None:
        self.arguments = (name, database, threads)
        self.start()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve_peer, args=(theirs, *self.arguments))
        self.process.start()
        theirs.close()
        self.pipe.recv()

    def close(self) -> None:
        self.process.kill()
        self.process.join()

    def run(self, sql: str, patience: float | None = None) -> Run | None:
        self.pipe.send(sql)
        try:
            if self.pipe.poll(patience):
                answer: Run | None = self.pipe.recv()
                return answer
        except EOFError:
            pass  # The peer crashed.
        self.close()
        self.start()
        return None
