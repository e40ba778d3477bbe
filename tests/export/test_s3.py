"""Exports to a real MinIO, through a proxy that injects faults."""

import io
import threading
from collections import Counter

import pyarrow.parquet as pq
import pymysql
import pytest

from tests.export.test_outfile import OVERFLOWING, READERS
from tests.sql_text import numbers
from tools.minio import ACCESS_KEY, SECRET_KEY, sql_properties
from tools.proxy import Fault, Proxy

# About 20 MB as CSV.
LARGE = f"SELECT number AS n, md5(number) AS digest FROM {numbers(500_000)}"


@pytest.fixture
def proxy(minio):
    with Proxy(minio.port) as running:
        yield running


@pytest.fixture
def login(minio, proxy):
    return minio.properties(proxy.endpoint)


@pytest.fixture
def bucket(minio):
    """A new one, in which no upload may be left unfinished."""
    name = minio.new_bucket()
    yield name
    assert b"<Upload>" not in minio.request("GET", f"/{name}?uploads=")


def completes_upload(request):
    return request.method == "POST" and "uploadId" in request.target


@pytest.mark.parametrize("format", READERS)
def test_objects_hold_the_rows(format, export, minio, bucket, login):
    properties = {"max_file_size": "9MB", "compress_type": "plain", "column_separator": ","}
    files, rows, size, url = export(LARGE, format, f"s3://{bucket}", **properties, **login)
    objects = [minio.get(path) for path in minio.paths(bucket)]
    assert (files, rows, size) == (len(objects), 500_000, sum(map(len, objects)))
    assert files > 1
    assert url.startswith(f"s3://{bucket}/")
    written = [n for data in objects for n in READERS[format](io.BytesIO(data))["n"].to_pylist()]
    assert sorted(written) == list(range(rows))


def test_a_failed_query_leaves_no_object(export, minio, bucket, login):
    with pytest.raises(pymysql.MySQLError, match="1690"):
        export(OVERFLOWING, "CSV", f"s3://{bucket}/t_", max_file_size="5MB", **login)
    assert minio.paths(bucket) == []


def test_lost_requests_and_answers_are_survived(export, minio, bucket, login, proxy):
    faults = [Fault.BUSY, Fault.CUT, Fault.LOST_ANSWER]
    attempts = Counter()

    def fault(request):
        attempts[request] += 1
        # An upload whose creation goes unanswered cannot be found again.
        spoils = "uploadId" in request.target and attempts[request] == 1
        return faults[len(attempts) % len(faults)] if spoils else None

    proxy.fault = fault
    export(LARGE, "CSV", f"s3://{bucket}/t_", max_file_size="5MB", **login)
    assert sum(minio.get(path).count(b"\n") for path in minio.paths(bucket)) == 500_000


def test_objects_are_taken_back_if_a_later_one_cannot_appear(export, minio, bucket, login, proxy):
    def take_the_name(request):
        if completes_upload(request) and "_2.csv" in request.target:
            minio.put(request.target.partition("?")[0].lstrip("/"), b"another's")

    proxy.hold = take_the_name
    with pytest.raises(pymysql.MySQLError, match="1086"):
        export(LARGE, "CSV", f"s3://{bucket}/t_", max_file_size="5MB", **login)
    assert [minio.get(path) for path in minio.paths(bucket)] == [b"another's"]


def test_existing_objects_under_the_path_are_replaced(export, minio, bucket, login):
    for key in ["out/t_old", "out/t_DONE", "out/other", "outer"]:
        minio.put(f"{bucket}/{key}", b"old")
    replacing = {"delete_existing_files": "true", "success_file_name": "DONE"}
    export("SELECT 7", "CSV", f"s3://{bucket}/out/t_", **replacing, **login)
    contents = {path.partition("/")[2]: minio.get(path) for path in minio.paths(bucket)}
    assert [contents.pop(key) for key in ["out/t_DONE", "out/other", "outer"]] == [
        b"",
        b"old",
        b"old",
    ]
    assert list(contents.values()) == [b"7\n"]


def test_a_store_that_stalls_holds_no_worker(query, minio, bucket, login, proxy, eventually):
    query("CREATE DATABASE d")
    query(f"CREATE VIEW d.v AS {LARGE}")
    proxy.fault = lambda request: Fault.STALL if request.method == "PUT" else None
    for _ in range(4):
        query(f"EXPORT TABLE d.v TO 's3://{bucket}/' WITH S3 ({sql_properties(login)})")
    eventually(lambda: sum(request.method == "PUT" for request in proxy.requests) >= 4)
    assert query(f"SELECT count(*) FROM {numbers(10**6)} WHERE number % 2 = 0") == [(500_000,)]
    query("CANCEL EXPORT WHERE STATE = 'EXPORTING'")
    assert minio.paths(bucket) == []


def test_once_objects_appear_it_is_too_late_to_cancel(
    export, server, connection, minio, bucket, login, proxy
):
    killed = threading.Event()

    def kill(request):
        if completes_upload(request):
            server.connect().cursor().execute(f"KILL QUERY {connection.thread_id()}")
            killed.set()

    proxy.hold = kill
    files, *_ = export(LARGE, "CSV", f"s3://{bucket}/t_", max_file_size="5MB", **login)
    assert killed.is_set()
    assert files == len(minio.paths(bucket)) > 1


def test_a_job_shows_no_credentials(query, minio, bucket, login, eventually):
    query("CREATE DATABASE d")
    query("CREATE TABLE d.t AS SELECT 7 AS n")
    job = f"EXPORT TABLE d.t TO 's3://{bucket}/' PROPERTIES ('format' = 'parquet') WITH S3"
    wrong = login | {"s3.secret_key": f"{SECRET_KEY}!"}
    with pytest.raises(pymysql.MySQLError, match="Cannot create 's3://") as refusal:
        query(f"{job} ({sql_properties(wrong)})")
    query(f"{job} ({sql_properties(login)})")
    eventually(lambda: query("SHOW EXPORT WHERE STATE = 'FINISHED'"))
    (path,) = minio.paths(bucket)
    assert pq.read_table(io.BytesIO(minio.get(path))).to_pydict() == {"n": [7]}

    outfile = f"SELECT 1 INTO OUTFILE 's3://{bucket}/' PROPERTIES ({sql_properties(login)})"
    plans = [query(f"EXPLAIN {stage} {outfile}") for stage in ["ANALYZED", "PHYSICAL", "ANALYZE"]]
    shown = repr([refusal.value, query("SHOW EXPORT"), plans])
    assert SECRET_KEY not in shown
    assert ACCESS_KEY not in shown
