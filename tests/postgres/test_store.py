"""Opening a store in PostgreSQL, and what it keeps."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pymysql
import pytest

from tools.postgres import PASSWORD

# PostgreSQL's own text would order these otherwise.
NAMES = ["a", "B", "_c", "é", "z z", "?1", "$1", "\\x00", "'", "😀"]


def test_nodes_that_start_at_once_make_one_store(start, postgres, url):
    with ThreadPoolExecutor(4) as pool:
        nodes = list(pool.map(lambda _: start(), range(4)))
    nodes[0].ask("CREATE DATABASE d", database=None)
    assert all(node.ask("SHOW TABLES") == [] for node in nodes)
    assert postgres.sql("SELECT count(*) FROM tarn.store", url) == ["1"]


def test_text_is_kept_and_ordered_by_its_bytes(first):
    for name in NAMES:
        first.ask(f"CREATE TABLE `{name}` (n INT COMMENT 'a\\0b')")
    assert [name for (name,) in first.ask("SHOW TABLES")] == sorted([*NAMES, "t"], key=str.encode)
    assert first.ask("SHOW FULL COLUMNS FROM a")[0][-1] == "a\0b"
    # SQL must be UTF-8, but a path need not be.
    assert first.http("GET", "/iceberg/v1/namespaces/d/tables/t%00%FF").status == 404


@pytest.mark.parametrize("table", ["store", "cluster_store"])
def test_a_newer_store_is_refused(table, first, start, postgres, url):
    postgres.sql(f"UPDATE tarn.{table} SET format_version = 1000", url)
    with pytest.raises(RuntimeError, match="has format version 1000"):
        start()
    with pytest.raises(pymysql.MySQLError, match="has format version 1000"):
        first.ask("INSERT INTO t VALUES (1, 1)")


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("postgresql://tarn:{0}-not@127.0.0.1:{1}/postgres", "password authentication failed"),
        ("postgresql://tarn:{0}@127.0.0.1:{1}/missing", 'database "missing" does not exist'),
        ("postgresql://127.0.0.1:{2}/postgres?password={0}", "Connection refused"),
        ("postgresql://tarn:{0}%zz@127.0.0.1:{1}/postgres", "should read"),
        ("postgresql://tarn:x@{0}@127.0.0.1:{1}/postgres", "should read"),
        ("postgresql://127.0.0.1:{0}/x@127.0.0.1:{1}/postgres", "should read"),
        ("mysql://tarn:{0}@127.0.0.1:{1}/postgres", "should read"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(pattern, message, start, postgres, dead_port):
    with pytest.raises(RuntimeError, match=message) as failure:
        start(url=pattern.format(PASSWORD, postgres.port, dead_port))
    assert PASSWORD not in str(failure.value)


def test_a_cluster_has_one_warehouse(start, postgres, tmp_path):
    with pytest.raises(RuntimeError, match="no warehouse yet"):
        start(warehouse=None)
    node = start()
    node.ask("CREATE DATABASE d", database=None)
    node.ask("CREATE TABLE t AS SELECT 7 AS n")
    with pytest.raises(RuntimeError, match="belongs to another"):
        start(url=postgres.new_database())
    shutil.move(tmp_path / "warehouse", tmp_path / "moved")
    with pytest.raises(RuntimeError, match="Every node must see the same files"):
        start()
    with pytest.raises(RuntimeError, match="first stop all nodes"):
        start(warehouse=tmp_path / "moved")
    assert node.stop() == 0
    assert start(warehouse=tmp_path / "moved").ask("SELECT * FROM t") == [(7,)]


def test_a_warehouse_in_s3(start, minio, monkeypatch):
    for name, value in minio.environment().items():
        monkeypatch.setenv(name, value)
    bucket = minio.new_bucket()
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(lambda _: start(warehouse=f"s3://{bucket}/w"), range(2))
    one.ask("CREATE DATABASE d", database=None)
    one.ask("CREATE TABLE t AS SELECT * FROM numbers('number' = '4')")
    other.ask("DELETE FROM t WHERE number = 2")
    assert one.ask("SELECT sum(number) FROM t") == [(4,)]
    other.ask("DROP TABLE t FORCE")
    assert minio.paths(bucket) == [f"{bucket}/w/tarn-warehouse"]
