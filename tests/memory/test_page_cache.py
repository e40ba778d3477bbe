"""The page cache serves a second read, and never an old or a converted value."""

from datetime import UTC, date, datetime
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tools.server import Server, ask

# Random doubles, which no encoding shrinks.
ROWS = 500_000
LOAD = f"CREATE TABLE d.t AS SELECT number k, rand() v FROM numbers('number' = '{ROWS}')"
SCAN = "SELECT count(*) FROM d.t WHERE v + k >= 0"


def counters(query, sql):
    return " ".join(line for (line,) in query(f"EXPLAIN ANALYZE {sql}"))


def test_a_second_scan_reads_nothing(query, tmp_path):
    pq.write_table(pa.table({"n": range(100_000)}), tmp_path / "t.parquet")
    sql = "SELECT sum(n) FROM 't.parquet'"
    assert "bytes read" in counters(query, sql)
    assert "bytes read" not in counters(query, sql)
    assert query(sql) == [(99_999 * 100_000 // 2,)]
    query("SET enable_page_cache = false")
    assert "bytes read" in counters(query, sql)


def test_preparing_large_pages_takes_little_of_a_querys_memory(query, tmp_path):
    rows, names = 1_000_000, [f"c{i}" for i in range(20)]
    values = pa.array([0, 1, 1, None] * (rows // 4), pa.int32())
    table = pa.table(dict.fromkeys(names, values))
    pq.write_table(table, tmp_path / "t.parquet", max_rows_per_page=rows)
    query("SET exec_mem_limit = '32MB'")
    sums = ", ".join(f"sum({name})" for name in names)
    assert query(f"SELECT {sums} FROM 't.parquet'") == [(rows // 2,) * len(names)]


def test_a_replaced_file_is_read_anew(query, tmp_path):
    for value in (1, 2):
        pq.write_table(pa.table({"n": [value]}), tmp_path / "t.parquet")
        assert query("SELECT sum(n) FROM 't.parquet'") == [(value,)]


def test_it_holds_instants_before_their_zone(query, tmp_path):
    pq.write_table(pa.table({"t": [datetime(2024, 1, 1, tzinfo=UTC)]}), tmp_path / "t.parquet")
    for hours in (0, 8):
        query(f"SET time_zone = '+0{hours}:00'")
        assert query("SELECT hour(t) FROM 't.parquet'") == [(hours,)]


def test_it_holds_a_page_whose_dictionary_has_a_bad_entry(query, tmp_path):
    days = pa.array([-1_000_000, None, *[1, 2] * 100], pa.int32()).cast(pa.date32())
    pq.write_table(pa.table({"id": range(len(days)), "day": days}), tmp_path / "t.parquet")
    sql = "SELECT day FROM 't.parquet' WHERE id IN (1, 2) ORDER BY id"
    assert "bytes read" in counters(query, sql)
    assert "bytes read" not in counters(query, sql)
    assert query(sql) == [(None,), (date(1970, 1, 2),)]


@pytest.fixture(params=["scratch", "lasting", "remote"])
def any_warehouse(request, tmp_path):
    """A server whose tables lie in each kind of place."""
    flags = [] if request.param == "scratch" else ["--data-dir=state"]
    login = {}
    if request.param == "remote":
        minio = request.getfixturevalue("minio")
        flags.append(f"--warehouse=s3://{minio.new_bucket()}/tables")
        login = minio.environment()
    with Server(tmp_path, *flags, environment=login) as running:
        yield running


def test_what_a_compaction_replaces_leaves_the_cache(any_warehouse, eventually):
    server = any_warehouse
    with server.connect() as connection:
        query = partial(ask, connection)
        for sql in ("CREATE DATABASE d", LOAD, SCAN, "DELETE FROM d.t WHERE k = 0"):
            query(sql)
        assert "bytes read" not in counters(query, SCAN)
        assert server.reserved_bytes() > 8 * ROWS
        query("ADMIN COMPACT TABLE d.t")
        eventually(lambda: server.reserved_bytes() < ROWS)
        (first, *_), *_ = query("SHOW VERSIONS FROM d.t")
        assert query(SCAN.replace("d.t", f"d.t FOR VERSION AS OF {first}")) == [(ROWS,)]
        assert query(SCAN) == [(ROWS - 1,)]


def test_a_dropped_table_leaves_the_cache_with_its_files(any_warehouse, eventually):
    server = any_warehouse
    with server.connect() as connection:
        for sql in ("CREATE DATABASE d", LOAD, SCAN):
            ask(connection, sql)
        assert server.reserved_bytes() > 8 * ROWS
        ask(connection, "DROP TABLE d.t FORCE")
        eventually(lambda: server.reserved_bytes() < ROWS)


def test_the_footers_of_deleted_files_leave_the_cache(server, query, eventually):
    """A wide table of one row a file has far more in its footers than in its schema."""
    columns = ", ".join(f"1 AS c{i}" for i in range(300))
    query("CREATE DATABASE d")
    query("SET enable_page_cache = false")
    query(
        "CREATE TABLE d.t AUTO PARTITION BY LIST (k) () AS "
        f"SELECT number AS k, {columns} FROM numbers('number' = '20')"
    )
    assert query("SELECT sum(c0) FROM d.t") == [(20,)]
    before = server.reserved_bytes()
    query("DROP TABLE d.t FORCE")
    eventually(lambda: server.reserved_bytes() < before / 2)
