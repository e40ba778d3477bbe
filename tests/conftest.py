"""Fixtures that every suite shares."""

import shutil
import socket
import sqlite3  # noqa: F401  Before pyarrow, which would load the system's older C++ library.
import subprocess
import time
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tools.loopback import HOST
from tools.minio import Minio
from tools.opensearch import OpenSearch
from tools.places import CORPUS, TARN
from tools.postgres import Postgres
from tools.server import Server, ask

# Long enough for any test on a busy machine; it only turns a hang into a failure.
PATIENCE_SECONDS = 120


@pytest.fixture(scope="session")
def corpus():
    """The folder of public test files, which tests read in place."""
    if not CORPUS.is_dir():
        pytest.skip(f"no corpus at {CORPUS}; set TARN_CORPUS")
    return CORPUS


@pytest.fixture
def unpack(corpus, tmp_path):
    """Unpacks one of the corpus's tables where the server may read it, and gives its folder."""

    def run(name):
        (archive,) = [*corpus.glob(f"{name}.tar.gz"), *corpus.glob(f"{name}.zip")]
        folder = tmp_path / "corpus" / name
        options = {} if archive.suffix == ".zip" else {"filter": "data"}
        shutil.unpack_archive(archive, folder, **options)
        shutil.rmtree(folder / "__MACOSX", ignore_errors=True)
        marks = {
            "iceberg": "metadata",
            "delta": "_delta_log",
            "paimon": "schema",
            "hudi": ".hoodie",
        }
        found = folder.rglob(marks[name.split("/")[0]])
        return min(found, key=lambda path: len(path.parts)).parent

    return run


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    """A MinIO that all tests share. Each takes a new_bucket()."""
    with Minio(tmp_path_factory.mktemp("minio")) as running:
        yield running


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """All tests share it, and each takes a new_database(). One that stops it starts it again."""
    with Postgres(tmp_path_factory.mktemp("postgres")) as running:
        yield running


@pytest.fixture(scope="session")
def opensearch(tmp_path_factory):
    """All tests share it, and each names its own indexes. One that kills it starts it again."""
    with OpenSearch(tmp_path_factory.mktemp("opensearch")) as running:
        yield running


@pytest.fixture
def dead_port():
    """A loopback port that refuses connections. It is held, so that no other process takes it."""
    with socket.socket() as holder:
        holder.bind((HOST, 0))
        yield holder.getsockname()[1]


@pytest.fixture
def server(tmp_path):
    """A `tarn serve` for this test alone. It works in `tmp_path`, and may also read the corpus."""
    allowed = [tmp_path, CORPUS] if CORPUS.is_dir() else [tmp_path]
    with Server(tmp_path, *(f"--allow-path={folder}" for folder in allowed)) as running:
        yield running


@pytest.fixture
def connection(server):
    """A PyMySQL connection to `server`."""
    with server.connect(read_timeout=PATIENCE_SECONDS) as opened:
        yield opened


@pytest.fixture
def query(connection):
    """Runs a statement on `connection`, and returns its rows as a list of tuples."""
    return partial(ask, connection)


@pytest.fixture
def tarn(tmp_path):
    """Runs the executable in `tmp_path`, as in tarn("sql", "-e", "SELECT 1").

    It returns the CompletedProcess, whose output is text with its line ends untouched.
    """

    def run(*arguments, stdin=""):
        done = subprocess.run(
            [TARN, *arguments],
            input=stdin.encode(),
            cwd=tmp_path,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        return subprocess.CompletedProcess(
            done.args, done.returncode, done.stdout.decode(), done.stderr.decode()
        )

    return run


@pytest.fixture
def warehouse(tmp_path):
    """A folder for a 'files' catalog, written by pyarrow: shop.items, shop.orders and hr.staff."""
    tables = {
        "shop/items": {"id": [1, 2, 3], "name": ["pen", "ink", None]},
        "shop/orders": {"item": [1, 1, 2]},
        "hr/staff": {"id": [7]},
    }
    for name, columns in tables.items():
        folder = tmp_path / "warehouse" / name
        folder.mkdir(parents=True)
        pq.write_table(pa.table(columns), folder / "data.parquet")
    return tmp_path / "warehouse"


@pytest.fixture
def create_lake(warehouse):
    """The statement that makes `warehouse` the catalog `lake`."""
    return f"CREATE CATALOG lake PROPERTIES ('type' = 'files', 'warehouse' = '{warehouse}')"


@pytest.fixture(scope="session")
def endless_query():
    """Gives no row for hours, and takes no memory."""
    return 'SELECT count(*) FROM numbers("number" = "1000000000000000") WHERE number % 7 = 3'


@pytest.fixture(scope="session")
def eventually():
    """Waits until a function returns something true, and fails the test if it never does."""

    def wait(condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)

    return wait


@pytest.fixture(scope="session")
def is_computing():
    """Whether a process uses the processor during the next third of a second."""

    def ticks(process):
        fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])

    def check(process):
        before = ticks(process)
        time.sleep(0.3)
        return ticks(process) > before + 2

    return check
