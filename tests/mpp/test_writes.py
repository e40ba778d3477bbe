"""Writes run on all backends, and commit once."""

import re
from pathlib import Path

import pyarrow.parquet as pq
import pymysql
import pytest

from tests.mpp.profiles import operators_of
from tests.sql_text import numbers
from tools.minio import sql_properties

ROWS = 90_000
TOTAL = ROWS * (ROWS - 1) // 2
SOURCE = f"SELECT number AS k, number % 5 AS p FROM {numbers(ROWS)}"
# The backend that has this row fails, and the others have nothing wrong.
FAILING = f"SELECT number AS k, {2**63 - 1} + (number = {ROWS - 1}) AS p FROM {numbers(ROWS)}"


def bytes_written(node):
    """To files: the kernel does not count what is sent on a socket."""
    return int(re.search(r"wchar: (\d+)", Path(f"/proc/{node.process.pid}/io").read_text())[1])


@pytest.fixture
def on_every_backend(shared_cluster):
    """Calls a function, and checks that each backend wrote over a byte for each row."""

    def run(write):
        before = {node: bytes_written(node) for node in shared_cluster.backends}
        write()
        assert all(bytes_written(node) - count > ROWS / 3 for node, count in before.items())

    return run


def commits(query):
    return sum("insert" in row for row in query("SHOW VERSIONS FROM t"))


def test_insert(query, on_every_backend):
    query("CREATE TABLE t (k BIGINT, p BIGINT) AUTO PARTITION BY LIST (p) ()")
    on_every_backend(lambda: query(f"INSERT INTO t {SOURCE}"))
    assert query("SELECT count(*), sum(k) FROM t") == [(ROWS, TOTAL)]
    assert (commits(query), len(query("SHOW PARTITIONS FROM t"))) == (1, 5)


def test_a_failed_insert_leaves_no_row(query):
    query("CREATE TABLE t (k BIGINT, p BIGINT)")
    with pytest.raises(pymysql.MySQLError, match="1690"):
        query(f"INSERT INTO t {FAILING}")
    assert query("SELECT count(*) FROM t") == [(0,)]


def test_upsert_update_and_delete(query):
    query(f"CREATE TABLE t UNIQUE KEY(k) DISTRIBUTED BY HASH(k) BUCKETS 4 AS {SOURCE}")
    query(f"INSERT INTO t SELECT number * 2, 7 FROM {numbers(ROWS)}")
    query("UPDATE t SET p = 9 WHERE k % 3 = 0")
    query("DELETE FROM t WHERE k % 5 = 0")
    model = {k: k % 5 for k in range(ROWS)} | dict.fromkeys(range(0, 2 * ROWS, 2), 7)
    expected = [(k, 9 if k % 3 == 0 else p) for k, p in sorted(model.items()) if k % 5 != 0]
    assert query("SELECT k, p FROM t ORDER BY k") == expected


def test_load(query, on_every_backend, eventually, tmp_path):
    (tmp_path / "rows.tsv").write_text(
        "".join(f"{k}\t{pow(3, k, 2**61 - 1)}\n" for k in range(ROWS))
    )
    query("CREATE TABLE t (k BIGINT, p BIGINT)")

    def load():
        query(f"LOAD LABEL one (DATA INFILE ('{tmp_path}/rows.tsv') INTO TABLE t)")
        eventually(lambda: "FINISHED" in query("SHOW LOAD")[-1])

    on_every_backend(load)
    assert query("SELECT count(*), sum(k) FROM t") == [(ROWS, TOTAL)]


def test_iceberg(query, on_every_backend, tmp_path):
    kind = {"type": "iceberg", "iceberg.catalog.type": "hadoop", "warehouse": str(tmp_path)}
    query(f"CREATE CATALOG lake PROPERTIES ({sql_properties(kind)})")
    query("CREATE DATABASE lake.db")
    on_every_backend(lambda: query(f"CREATE TABLE lake.db.t AS {SOURCE}"))
    query("DELETE FROM lake.db.t WHERE p = 0")
    kept = [k for k in range(ROWS) if k % 5]
    assert query("SELECT count(*), sum(k) FROM lake.db.t") == [(len(kept), sum(kept))]
    assert query("SELECT count(*) FROM lake.db.t$snapshots") == [(2,)]


def exported_keys(files, **options):
    return sorted(pq.read_table(sorted(files), **options)["k"].to_pylist())


def test_export_to_a_shared_folder(query, on_every_backend, tmp_path):
    (tmp_path / "out_old").write_text("old")
    options = "'delete_existing_files' = 'true', 'success_file_name' = 'SUCCESS'"
    sql = f"{SOURCE} INTO OUTFILE '{tmp_path}/out_' FORMAT AS PARQUET PROPERTIES ({options})"
    summary = []
    on_every_backend(lambda: summary.extend(query(sql)))
    files = list(tmp_path.glob("*.parquet"))
    assert exported_keys(files) == list(range(ROWS))
    assert summary[0][:3] == (3, ROWS, sum(file.stat().st_size for file in files))
    assert set(tmp_path.iterdir()) == {*files, tmp_path / "out_SUCCESS"}


def test_export_to_an_object_store_and_back(query, minio):
    bucket, login = minio.new_bucket(), sql_properties(minio.properties())
    sql = f"{SOURCE} INTO OUTFILE 's3://{bucket}/out_' FORMAT AS PARQUET PROPERTIES ({login})"
    assert operators_of(query(f"EXPLAIN {sql}")).find("PartialExport")
    query(sql)
    assert exported_keys(minio.paths(bucket), filesystem=minio.files) == list(range(ROWS))
    files = f"s3('uri' = 's3://{bucket}/*.parquet', 'format' = 'parquet', {login})"
    assert query(f"SELECT count(p + 1), sum(k) FROM {files}") == [(ROWS, TOTAL)]


def test_an_export_without_rows_leaves_its_schema(query, tmp_path):
    query(f"{SOURCE} WHERE number % 2 = 2 INTO OUTFILE '{tmp_path}/out_' FORMAT AS PARQUET")
    (file,) = tmp_path.iterdir()
    assert pq.read_table(file).to_pydict() == {"k": [], "p": []}


def test_a_failed_export_leaves_nothing(query, tmp_path):
    with pytest.raises(pymysql.MySQLError, match="1690"):
        query(f"{FAILING} INTO OUTFILE '{tmp_path}/out_' FORMAT AS PARQUET")
    assert list(tmp_path.iterdir()) == []
