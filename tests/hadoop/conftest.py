"""Two real HDFS clusters, with and without Kerberos, and one Tarn, which all tests share.

A test that stops a server starts it again.
"""

import itertools

import pytest

from tests.sql_text import sum_counter
from tools.hadoop import SERVICE, Hadoop
from tools.java_host import missing_programs
from tools.kdc import Kdc
from tools.minio import sql_properties
from tools.server import Server

NUMBERS = itertools.count()


class Folder:
    """A new folder in HDFS, and how SQL reaches it in one scheme."""

    def __init__(self, hadoop, scheme):
        self.hadoop = hadoop
        self.scheme = scheme
        self.root = f"/f{next(NUMBERS)}"
        hadoop.make_folder(self.root)

    def path(self, name):
        return f"{self.root}/{name}"

    def url(self, name=""):
        return f"{self.scheme}://{SERVICE}{self.path(name)}"

    def put(self, name, contents):
        self.hadoop.put(self.path(name), contents)

    def put_table(self, name, rows):
        self.hadoop.put_table(self.path(name), rows)

    def owners(self):
        """Of its files, by name."""
        found = self.hadoop.owners(self.root)
        return {path.removeprefix(self.path("")): owner for path, owner in found.items()}

    def properties(self, changes=None):
        return sql_properties(self.hadoop.properties() | (changes or {}))

    def table(self, name, changes=None):
        """A call of hdfs(), with any properties changed."""
        return f"hdfs({self.properties({'uri': self.url(name)} | (changes or {}))})"


def start_hadoop(tmp_path_factory, kdc=None):
    if missing := missing_programs():
        pytest.skip(f"Hadoop needs {', '.join(missing)} on PATH")
    return Hadoop(tmp_path_factory.mktemp("hadoop"), kdc)


@pytest.fixture(scope="session")
def kdc(tmp_path_factory):
    with Kdc(tmp_path_factory.mktemp("kdc")) as running:
        yield running


@pytest.fixture(scope="session")
def kerberized(tmp_path_factory, kdc):
    """HDFS with Kerberos, a KMS and a Hive metastore."""
    with start_hadoop(tmp_path_factory, kdc) as running:
        yield running


@pytest.fixture(scope="session")
def trusting(tmp_path_factory):
    """HDFS that takes a user's name on trust."""
    with start_hadoop(tmp_path_factory) as running:
        yield running


@pytest.fixture(scope="session")
def server(tmp_path_factory, kdc, kerberized):
    """Shared, so that Java starts once. It knows the realm, and may use the KDC's keytabs."""
    folder = tmp_path_factory.mktemp("tarn")
    environment = kdc.environment | {"SSL_CERT_FILE": str(kerberized.certificate)}
    flags = [f"--allow-path={allowed}" for allowed in (folder, kdc.keytabs)]
    with Server(folder, *flags, environment=environment) as running:
        yield running


@pytest.fixture
def query(query):
    """With the page cache off, so that every scan reads."""
    query("SET enable_page_cache = false")
    return query


@pytest.fixture(params=["webhdfs", "hdfs"])
def scheme(request):
    return request.param


@pytest.fixture
def folder(kerberized, scheme):
    return Folder(kerberized, scheme)


@pytest.fixture
def create_catalog(query):
    """Takes properties, and gives the new catalog's name."""

    def run(properties):
        name = f"c{next(NUMBERS)}"
        query(f"CREATE CATALOG {name} PROPERTIES ({sql_properties(properties)})")
        return name

    return run


@pytest.fixture
def hive_table(kerberized, create_catalog):
    """Stores an Arrow table in the Kerberized metastore and HDFS, and gives its name in Tarn."""

    def run(rows, partition_key=""):
        name = f"d{next(NUMBERS)}.t"
        kerberized.create_hive_table(name, rows, partition_key)
        return f"{create_catalog(kerberized.catalog_properties())}.{name}"

    return run


@pytest.fixture
def counters(query):
    """Runs a query, and gives a function from a name to that count in its profile."""

    def run(select):
        profile = query(f"EXPLAIN ANALYZE {select}")
        return lambda name: sum_counter(profile, name)

    return run
