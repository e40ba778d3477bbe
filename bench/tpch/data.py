"""TPC-H's tables and query texts, made from pinned packages once and kept in the cache folder."""

import hashlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from tools.places import ROOT, cached_folder

DATABASE = "tpch"
QUERY_NUMBERS = range(1, 23)
TABLES = ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier")
# pyarrow's own default for the rows of a row group.
PYARROW_ROW_GROUP = 1024 * 1024

# Runs beside the older DuckDB that the extension was built for.
PRINT_QUERIES = """
import duckdb, json, pathlib
connection = duckdb.connect(config={"autoinstall_known_extensions": False})
connection.load_extension(str(next(pathlib.Path().rglob("tpch.duckdb_extension"))))
print(json.dumps(connection.execute("SELECT query_nr, query FROM tpch_queries()").fetchall()))
"""


def connect_duckdb() -> duckdb.DuckDBPyConnection:
    """A DuckDB in memory that downloads nothing."""
    return duckdb.connect(
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    )


def query_duckdb(warehouse: Path, threads: int) -> duckdb.DuckDBPyConnection:
    """A DuckDB with its footer cache on, in which the table names read the warehouse's files."""
    connection = connect_duckdb()
    connection.execute(f"SET threads = {threads}")
    connection.execute("SET parquet_metadata_cache = true")
    connection.execute("SET enable_progress_bar = false")
    for table in TABLES:
        connection.read_parquet(str(warehouse / DATABASE / table / "*.parquet")).create_view(table)
    return connection


def rewrite_with_duckdb(source: Path, target: Path) -> None:
    with connect_duckdb() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.read_parquet(str(source)).write_parquet(str(target), compression="snappy")


def rewrite_with_pyarrow(source: Path, target: Path) -> None:
    reader = pq.ParquetFile(source)
    with pq.ParquetWriter(target, reader.schema_arrow, compression="zstd") as writer:
        for batch in reader.iter_batches(batch_size=PYARROW_ROW_GROUP):
            writer.write_batch(batch)


WRITERS: dict[str, Callable[[Path, Path], None]] = {
    "duckdb": rewrite_with_duckdb,
    "pyarrow": rewrite_with_pyarrow,
}


def warehouse(scale: float, writer: str) -> Path:
    """The folder that holds tpch/<table>/*.parquet, as `writer` writes them."""

    def generate(folder: Path) -> None:
        print(f"Generating TPC-H at SF{scale:g}, written by {writer} (once)", file=sys.stderr)
        for table in TABLES:
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                options = [f"--scale-factor={scale}", f"--tables={table}", f"-o={scratch}"]
                subprocess.run(["tpchgen-cli", "parquet", "--quiet", *options], check=True)
                target = folder / DATABASE / table
                target.mkdir(parents=True)
                WRITERS[writer](Path(scratch) / f"{table}.parquet", target / "data.parquet")

    name = f"sf{scale:g}-tpchgen{version('tpchgen-cli')}-{writer}{version(writer)}"
    return cached_folder(f"tpch/{name}", generate)


def queries() -> dict[int, str]:
    """The 22 queries by number, with the specification's validation parameters."""
    requirements = ROOT / "toolchain" / "tpch_queries.txt"

    def extract(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as packages:
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
            subprocess.run([*pip, "--no-deps", "-t", packages, "-r", requirements], check=True)
            # `python -c` looks for modules in its working directory first.
            printed = subprocess.check_output([sys.executable, "-c", PRINT_QUERIES], cwd=packages)
        for number, text in json.loads(printed):
            (folder / f"{number}.sql").write_text(text)

    digest = hashlib.sha256(requirements.read_bytes()).hexdigest()[:12]
    folder = cached_folder(f"tpch/queries-{digest}", extract)
    return {number: (folder / f"{number}.sql").read_text() for number in QUERY_NUMBERS}
