import collections
import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.sql_text import sum_counter
from tools.minio import sql_properties
from tools.proxy import Proxy


class Bucket:
    """A new bucket, which Tarn reaches through a proxy of its own."""

    def __init__(self, minio, proxy):
        self.minio = minio
        self.proxy = proxy
        self.name = minio.new_bucket()

    def url(self, key=""):
        return f"s3://{self.name}/{key}"

    def put(self, key, contents):
        self.minio.put(f"{self.name}/{key}", contents)

    def write(self, key, columns, **options):
        """Stores a Parquet file, and returns its size."""
        sink = io.BytesIO()
        pq.write_table(pa.table(columns), sink, **options)
        self.put(key, sink.getvalue())
        return sink.tell()

    def spoil_two_in_three(self, fault):
        """Of the requests for each target, so that none runs out of attempts."""
        seen = collections.Counter()

        def choose(request):
            seen[request] += 1
            return fault if seen[request] % 3 else None

        self.proxy.fault = choose

    def properties(self, changes=None):
        return sql_properties(self.minio.properties(self.proxy.endpoint) | (changes or {}))

    def table(self, key, changes=None):
        """A call of s3(), with any properties changed."""
        defaults = {"uri": self.url(key), "format": "parquet"}
        return f"s3({self.properties(defaults | (changes or {}))})"


@pytest.fixture(autouse=True)
def no_ambient_login(monkeypatch, tmp_path):
    """Keeps the AWS SDK from the user's own login, and from the metadata service."""
    for name in ("AWS_PROFILE", "AWS_ACCESS_KEY_ID", "AWS_ENDPOINT_URL_S3", "AWS_SESSION_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
def proxy(minio):
    with Proxy(minio.port) as running:
        yield running


@pytest.fixture
def bucket(minio, proxy):
    return Bucket(minio, proxy)


@pytest.fixture
def query(query):
    """With the page cache off, so that every scan reads."""
    query("SET enable_page_cache = false")
    return query


@pytest.fixture(scope="session")
def counter():
    """A count in the rows of EXPLAIN ANALYZE, or zero."""
    return sum_counter
