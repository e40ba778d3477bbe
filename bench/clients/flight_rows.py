"""Sends a table's rows to a Flight client, and exports them to Parquet, in turn."""

import argparse
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bench.clients.mysql_rows import fill_tarn
from bench.clients.ratios import report
from bench.harness.timing import seconds
from tools.flight import FlightSession
from tools.server import Server

QUERY = "SELECT * FROM d.orders"
MOST_RATIO = 2


def in_order(tables: Iterable[pa.Table]) -> list[pa.ChunkedArray]:
    table = pa.concat_tables(tables)
    return list(table.take(pc.sort_indices(table["id"])).columns)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=int, default=10_000_000, help="(default: 10000000)")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each (default: 3)")


def run(options: argparse.Namespace) -> int:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        FlightSession(server) as session,
    ):
        fill_tarn(server, options.rows)
        files = Path(folder) / "exported"

        def export() -> float:
            shutil.rmtree(files, ignore_errors=True)
            files.mkdir()
            sql = f"{QUERY} INTO OUTFILE 'file://{files}/' FORMAT AS PARQUET"
            return seconds(lambda: session.query(sql))

        def fetch() -> float:
            return seconds(lambda: sum(1 for _ in session.fetch(session.start(QUERY))))

        # This also warms both.
        export()
        fetched = in_order([session.query(QUERY)])
        exported = in_order(map(pq.read_table, files.iterdir()))
        is_same = all(a.equals(b.cast(a.type)) for a, b in zip(fetched, exported, strict=True))
        if not is_same or len(fetched[0]) != options.rows:
            print("The rows that were fetched differ from those that were exported")
            return 1
        del fetched, exported
        times = [(fetch(), export()) for _ in range(options.runs)]
    return int(report(options.rows, ("Flight", "Parquet"), times) > MOST_RATIO)
