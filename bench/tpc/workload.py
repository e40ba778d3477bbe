"""The tables and queries of TPC-H and TPC-DS, made once from pinned packages and then cached."""

import hashlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from tools.offline_duckdb import connect_duckdb
from tools.places import ROOT, cached_folder

# pyarrow's own default for the rows of a row group.
PYARROW_ROW_GROUP = 1024 * 1024

# Runs beside the older DuckDB that the extension was built for.
PRINT_QUERIES = """
import duckdb, json, pathlib
connection = duckdb.connect(config=dict(autoinstall_known_extensions=False))
connection.load_extension(str(next(pathlib.Path().rglob("{name}.duckdb_extension"))))
print(json.dumps(connection.execute("SELECT query_nr, query FROM {name}_queries()").fetchall()))
"""


def query_duckdb(database: Path, threads: int) -> duckdb.DuckDBPyConnection:
    """A DuckDB with its footer cache on, in which the table names read the database's files."""
    connection = connect_duckdb()
    connection.execute(f"SET threads = {threads}")
    connection.execute("SET parquet_metadata_cache = true")
    connection.execute("SET enable_progress_bar = false")
    # As in Doris. SQL leaves it open.
    connection.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")
    for table in database.iterdir():
        connection.read_parquet(str(table / "*.parquet")).create_view(table.name)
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


@dataclass(frozen=True)
class Workload:
    name: str
    """What the generator, DuckDB's extension and the database are called."""
    title: str
    query_numbers: range
    slack: Mapping[int, float] = field(default_factory=dict)
    """By query: how far cutting off quotients, as Doris does, moves what is computed of them."""
    respellings: Mapping[int, tuple[str, str]] = field(default_factory=dict)
    """By query: text that means something else in Doris's SQL, and what all engines get for it."""

    def database(self, scale: float, writer: str) -> Path:
        """The folder that holds <table>/*.parquet, as `writer` writes them, in a warehouse."""

        def generate(folder: Path) -> None:
            print(f"Generating {self.title} at SF{scale:g}, by {writer} (once)", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                options = ["--quiet", f"--scale-factor={scale}", f"--output-dir={scratch}"]
                subprocess.run(["tpcgen-cli", self.name, "parquet", *options], check=True)
                for source in Path(scratch).iterdir():
                    table = folder / self.name / source.stem
                    table.mkdir(parents=True)
                    WRITERS[writer](source, table / "data.parquet")
                    source.unlink()

        makers = f"{self.name}gen{version('tpcgen-cli')}-{writer}{version(writer)}"
        return cached_folder(f"{self.name}/sf{scale:g}-{makers}", generate) / self.name

    def queries(self) -> dict[int, str]:
        """The queries by number, with the specification's validation parameters."""
        requirements = ROOT / "toolchain" / "tpc_queries.txt"

        def extract(folder: Path) -> None:
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
            script = PRINT_QUERIES.format(name=self.name)
            with tempfile.TemporaryDirectory() as packages:
                subprocess.run([*pip, "--no-deps", "-t", packages, "-r", requirements], check=True)
                # `python -c` looks for modules in its working directory first.
                printed = subprocess.check_output([sys.executable, "-c", script], cwd=packages)
            for number, text in json.loads(printed):
                (folder / f"{number}.sql").write_text(text)

        digest = hashlib.sha256(requirements.read_bytes()).hexdigest()[:12]
        folder = cached_folder(f"{self.name}/queries-{digest}", extract)
        texts = {number: (folder / f"{number}.sql").read_text() for number in self.query_numbers}
        for number, (old, new) in self.respellings.items():
            texts[number] = texts[number].replace(old, new)
        return texts


TPCH = Workload("tpch", "TPC-H", range(1, 23))
TPCDS = Workload(
    "tpcds",
    "TPC-DS",
    range(1, 100),
    slack={
        58: 100 * 1e-6,  # 100 times a quotient of 6 decimal places.
        61: 100 * 1e-8,  # 100 times one of 8.
        66: 2 * 1e-6,  # The sum of two of 6.
        83: 100 * 1e-8 / 3,  # 100 times a third of one of 8.
    },
    # Doris adds a number to a date's digits, not to its days.
    respellings={72: ("d1.d_date + 5", "d1.d_date + INTERVAL 5 DAY")},
)
