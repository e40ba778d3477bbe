"""`enable_partition_cache` computes only the files that it has not seen, and changes no answer."""

import io
import math
from datetime import UTC, date, datetime
from functools import partial

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pymysql
import pytest
from deltalake import DeltaTable, write_deltalake

from tests.caches.counts import counts_of
from tests.lake.paimon_writer import write_paimon
from tools.cluster import Cluster
from tools.minio import sql_properties
from tools.offline_duckdb import connect_duckdb
from tools.server import Server, ask

DAILY = """
    CREATE TABLE t (day DATE NOT NULL, shop INT, amount INT)
    AUTO PARTITION BY RANGE (date_trunc(day, 'day')) ()"""
# Each of ten days has the shops 0 to 8, and an amount that is the day's number.
TEN_DAYS = """
    INSERT INTO t SELECT date '2025-01-01' + INTERVAL (number DIV 9) DAY, number % 9,
    1 + number DIV 9 FROM numbers('number' = '90')"""


def begin(query):
    """Returns a check of a query's hits and misses, and then of its rows."""
    query("SET enable_partition_cache = true")
    query("CREATE DATABASE d")
    query("USE d")

    def check(sql, rows, *, hits, misses):
        assert counts_of(query, sql) == (hits, misses, misses)
        assert query(sql) == rows
        assert counts_of(query, sql) == (hits + misses, 0, 0)

    return check


@pytest.fixture
def check(query):
    return begin(query)


@pytest.fixture
def write(tmp_path):
    def run(name, columns, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        writer = pyarrow.orc.write_table if path.suffix == ".orc" else pq.write_table
        writer(pa.table(columns), path, **options)

    return run


def test_a_week_slides_over_a_table_that_grows(query, check):
    def week(first):
        days = f"day BETWEEN '2025-01-{first:02}' AND '2025-01-{first + 6:02}'"
        return f"SELECT count(*), sum(amount), avg(shop) FROM t WHERE {days}"

    query(DAILY)
    query(TEN_DAYS)
    check(week(3), [(63, 9 * sum(range(3, 10)), 4)], hits=0, misses=7)
    check(week(4), [(63, 9 * sum(range(4, 11)), 4)], hits=6, misses=1)
    query("INSERT INTO t VALUES ('2025-01-10', 4, 1000)")
    check(week(4), [(64, 1000 + 9 * sum(range(4, 11)), 4)], hits=7, misses=1)
    query("DELETE FROM t WHERE day = '2025-01-05' AND shop = 4")
    check(week(4), [(63, 995 + 9 * sum(range(4, 11)), 4)], hits=7, misses=1)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT shop, count(DISTINCT amount % 4) FROM t GROUP BY shop ORDER BY 1",
        "SELECT DISTINCT concat('a text that is not short ', shop) FROM t ORDER BY 1",
        "SELECT shop, sum(amount) FROM t GROUP BY ROLLUP (shop) ORDER BY 1 NULLS FIRST",
        "SELECT median(amount), max(concat(day, ' is a long text')) FROM t WHERE shop <> 1",
        "SELECT name, n FROM (SELECT shop, sum(amount) n FROM t GROUP BY shop) totals "
        "JOIN (SELECT 1 AS shop, 'one' AS name) names USING (shop)",
    ],
)
def test_kinds_of_aggregation(query, check, sql):
    query(DAILY)
    query(TEN_DAYS)
    with connect_duckdb() as peer:
        peer.execute("CREATE TABLE t (day DATE, shop INT, amount INT)")
        rows = [(date(2025, 1, day), shop, day) for day in range(1, 11) for shop in range(9)]
        peer.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
        check(sql, peer.execute(sql).fetchall(), hits=0, misses=10)


def test_a_runtime_filter_leaves_no_trace(query, check, write):
    write("facts.parquet", {"k": [n % 100 for n in range(10_000)]})
    sql = """
        SELECT k, n FROM (SELECT k, count(*) n FROM 'facts.parquet' GROUP BY k) counted
        JOIN '{}.parquet' wanted USING (k)"""
    for key, hits in ((3, 0), (4, 1)):
        write(f"{key}.parquet", {"k": [key]})
        # So that the planner does not take the key from the file's bounds.
        query("SET enable_statistics_pruning = false")
        assert "runtime filters: " in str(query(f"EXPLAIN {sql.format(key)}"))
        check(sql.format(key), [(key, 100)], hits=hits, misses=1 - hits)


@pytest.mark.parametrize("kind", ["parquet", "orc"])
def test_a_folder_with_partitions(check, write, kind):
    sql = "SELECT sum(v) FROM 'f' WHERE substr(day, 2) >= '{}'"
    for day in (1, 2, 3):
        write(f"f/day=d{day}/a.{kind}", {"v": [day, day]})
    check(sql.format(1), [(12,)], hits=0, misses=3)
    check(sql.format(2), [(10,)], hits=2, misses=0)
    write(f"f/day=d3/b.{kind}", {"v": [100]})
    check(sql.format(2), [(110,)], hits=2, misses=1)
    write(f"f/day=d2/a.{kind}", {"v": [0, 0]})
    check(sql.format(2), [(106,)], hits=2, misses=1)


def test_a_file_across_the_edge_depends_on_the_edge(check, write):
    write("a.parquet", {"n": range(8)}, row_group_size=4)
    sql = "SELECT sum(n) FROM 'a.parquet' WHERE n >= {}"
    check(sql.format(-1), [(28,)], hits=0, misses=1)
    check(sql.format(0), [(28,)], hits=1, misses=0)
    for first in (1, 2, 4, 5):
        check(sql.format(first), [(sum(range(first, 8)),)], hits=0, misses=1)


@pytest.mark.parametrize(
    ("values", "condition", "passing"),
    [
        ([1, 2, None], "x > 0", 2),
        ([1.0, 2.0, math.nan], "x < 3", 2),
        ([0.0, -0.0, 0.0], "cast(x AS STRING) = '0'", 2),
        (["a" * 5000 + end for end in "abc"], f"x < '{'a' * 5000}c'", 2),
    ],
    ids=["NULL", "NaN", "minus zero", "long text"],
)
def test_bounds_that_do_not_tell_all(check, write, values, condition, passing):
    write("a.parquet", {"x": values, "one": [1] * len(values)})
    sql = "SELECT sum(one) FROM 'a.parquet'"
    check(sql, [(len(values),)], hits=0, misses=1)
    check(f"{sql} WHERE {condition}", [(passing,)], hits=0, misses=1)


def test_instants_go_by_the_zone(query, check, write):
    write("a.parquet", {"at": [datetime(2025, 1, 1, 23, tzinfo=UTC)]})
    for zone, day in (("UTC", 1), ("+02:00", 2)):
        query(f"SET time_zone = '{zone}'")
        check("SELECT sum(day(at)) FROM 'a.parquet'", [(day,)], hits=0, misses=1)


def test_iceberg_with_deletes(query, check, tmp_path):
    (tmp_path / "ice" / "s").mkdir(parents=True)
    query(
        "CREATE CATALOG ice PROPERTIES ('type' = 'iceberg', 'iceberg.catalog.type' = 'hadoop', "
        f"'warehouse' = '{tmp_path / 'ice'}')"
    )
    query("CREATE TABLE ice.s.t (day INT, v INT) PARTITION BY LIST (day) ()")
    query("INSERT INTO ice.s.t VALUES (1, 1), (1, 2), (2, 10), (2, 20), (3, 100), (3, 200)")
    sql = "SELECT sum(v) FROM ice.s.t WHERE day >= {}"
    check(sql.format(1), [(333,)], hits=0, misses=3)
    query("DELETE FROM ice.s.t WHERE v = 20")
    check(sql.format(2), [(310,)], hits=1, misses=1)
    query("INSERT INTO ice.s.t VALUES (3, 1000)")
    check(sql.format(2), [(1310,)], hits=2, misses=1)


def test_delta(check, tmp_path):
    def append(days, values):
        rows = pa.table({"day": days, "v": values})
        write_deltalake(tmp_path / "t", rows, mode="append", partition_by=["day"])

    sql = "SELECT sum(v) FROM 't' WHERE day >= {}"
    append([1, 2, 2], [1, 10, 20])
    check(sql.format(1), [(31,)], hits=0, misses=2)
    append([3], [100])
    check(sql.format(2), [(130,)], hits=1, misses=1)
    DeltaTable(tmp_path / "t").delete("v = 20")
    check(sql.format(2), [(110,)], hits=1, misses=1)


@pytest.mark.usefixtures("check")
def test_deletion_vectors(query, unpack):
    folder = unpack("delta/log-replay-dv-key-cases")
    totals = set()
    for version in range(len(list(folder.glob("_delta_log/*.json")))):
        table = f"'{folder}' FOR VERSION AS OF {version}"
        total = sum(number for (number,) in query(f"SELECT id + 1 FROM {table}"))
        assert query(f"SELECT sum(id + 1) FROM {table}") == [(total,)]
        totals.add(total)
    assert len(totals) > 2


def test_a_newer_file_supersedes_rows_of_a_cached_one(check, tmp_path):
    steps = [pa.table({"id": [1, 2], "v": [1, 2]}), pa.table({"id": [2], "v": [10]})]
    write_paimon(tmp_path, steps, primary_keys=["id"], options={"bucket": "1"})
    check("SELECT sum(v) FROM 'd.db/t' FOR VERSION AS OF 1", [(3,)], hits=0, misses=1)
    check("SELECT sum(v) FROM 'd.db/t'", [(11,)], hits=0, misses=2)


def test_files_in_object_storage(check, minio):
    bucket = minio.new_bucket()

    def put(name, value):
        sink = io.BytesIO()
        pq.write_table(pa.table({"v": [value] * 1000}), sink, row_group_size=300)
        minio.put(f"{bucket}/{name}.parquet", sink.getvalue())

    properties = minio.properties() | {"uri": f"s3://{bucket}/*.parquet", "format": "parquet"}
    sql = f"SELECT sum(v) FROM s3({sql_properties(properties)})"
    for number in range(5):
        put(number, number)
    check(sql, [(10_000,)], hits=0, misses=5)
    put(2, 7)
    check(sql, [(15_000,)], hits=4, misses=1)


def test_workers_share_a_large_file(check, write):
    rows = 600_000
    write("f/a.parquet", {"k": [n % 3 for n in range(rows)]}, row_group_size=70_000)
    write("f/b.parquet", {"k": [0]})
    expected = [(0, 200_001), (1, 200_000), (2, 200_000)]
    check("SELECT k, count(*) FROM 'f' GROUP BY k ORDER BY k", expected, hits=0, misses=2)


def test_a_failed_query_keeps_nothing(query, check, write):
    for name, last in (("a", 1), ("b", 2**62)):
        write(f"f/{name}.parquet", {"n": [1] * 10_000 + [last]})
    sql = "SELECT sum(n * 2) FROM 'f'"
    for _ in range(2):
        with pytest.raises(pymysql.Error, match="out of range"):
            query(sql)
    write("f/b.parquet", {"n": [1]})
    check(sql, [(20_004,)], hits=0, misses=2)


@pytest.mark.parametrize("files", [1, 60])
def test_too_many_groups_go_round_it_and_spill(tmp_path, write, files):
    rows = 3_000_000
    each = rows // files
    for file in range(files):
        write(f"f/{file}.parquet", {"k": pa.array(range(file * each, (file + 1) * each))})
    sql = "SELECT count(*), sum(k * n) FROM (SELECT k, count(*) n FROM 'f' GROUP BY k) counted"
    with Server(tmp_path, "--threads=2") as server, server.connect() as connection:
        query = partial(ask, connection)
        query("SET enable_partition_cache = true, exec_mem_limit = '48MB'")
        for _ in range(2):
            assert query(sql) == [(rows, rows * (rows - 1) // 2)]
        assert counts_of(query, sql).hits <= files // 10
        assert "spilled" in str(query(f"EXPLAIN ANALYZE {sql}"))


@pytest.mark.parametrize(
    ("sql", "verdict"),
    [
        ("SELECT sum(v) FROM 'a.parquet'", "used for a.parquet"),
        ("SELECT v FROM 'a.parquet'", "do not go straight into an aggregation"),
        ("SELECT sum(v) FROM (SELECT v FROM 'a.parquet' LIMIT 1) few", "do not go straight"),
        ("SELECT sum(v + rand()) FROM 'a.parquet'", "not deterministic"),
        ("SELECT sum(v) FROM 'a.parquet' WHERE rand() < v", "not deterministic"),
        ("SELECT array_agg(v) FROM 'a.parquet'", "array_agg() depends on the order"),
        ("SELECT sum(number) FROM numbers('number' = '3')", "columnar files"),
    ],
)
@pytest.mark.usefixtures("check")
def test_explain_says_whether_it_is_used(query, write, sql, verdict):
    write("a.parquet", {"v": [1, 2]})
    line = query(f"EXPLAIN {sql}")[-1][0]
    assert line.startswith("Partition cache: ")
    assert verdict in line
    assert counts_of(query, sql).misses == verdict.startswith("used")


def test_each_backend_keeps_its_own_files(tmp_path, postgres):
    roles = ["frontend", "backend", "backend"]
    with (
        Cluster(tmp_path, roles, postgres=postgres) as cluster,
        cluster.frontend.connect() as connection,
    ):
        query = partial(ask, connection)
        check = begin(query)
        query(DAILY)
        query(TEN_DAYS)
        query("SET enable_force_exchange = true")
        sql = "SELECT shop, sum(amount) FROM t WHERE day > '{}' GROUP BY shop ORDER BY shop"
        week = sql.format("2025-01-03")
        assert "PartialAggregate" in str(query(f"EXPLAIN {week}"))
        check(week, [(shop, 49) for shop in range(9)], hits=0, misses=7)
        query("INSERT INTO t VALUES ('2025-01-11', 0, 100)")
        week = sql.format("2025-01-04")
        # To keep the backends' loads even, a file or two may move.
        counts = counts_of(query, week)
        assert counts.hits + counts.misses == 7
        assert counts.hits >= 4
        assert query(week) == [(0, 145), *((shop, 45) for shop in range(1, 9))]
