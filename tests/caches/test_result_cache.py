"""`enable_sql_cache` never changes an answer."""

import pymysql
import pytest

from tools.server import Server

UNCACHED = "SELECT /*+ SET_VAR(enable_sql_cache = false) */"


@pytest.fixture(autouse=True)
def table(query):
    query("SET enable_sql_cache = true")
    query("CREATE DATABASE d")
    query("USE d")
    query("CREATE TABLE t (k INT, v INT) UNIQUE KEY(k)")
    query("INSERT INTO t VALUES (1, 10), (2, 20)")


@pytest.fixture
def state(query):
    return lambda sql: query(f"EXPLAIN {sql}")[-1][0].removeprefix("Result cache: ")


def test_a_hit_reads_nothing(tmp_path):
    with Server(tmp_path, "--data-dir=state") as server, server.connect() as connection:
        cursor = connection.cursor()
        cursor.execute("SET enable_sql_cache = true, enable_page_cache = false")
        cursor.execute("CREATE DATABASE d")
        cursor.execute("CREATE TABLE d.t AS SELECT number n FROM numbers('number' = '10000')")
        sql = "SELECT n, repeat('x', n % 20) FROM d.t ORDER BY n"
        expected = tuple((n, "x" * (n % 20)) for n in range(10_000))
        cursor.execute(sql)
        assert cursor.fetchall() == expected
        for path in tmp_path.glob("state/warehouse/*/*.parquet"):
            path.unlink()
        cursor.execute(sql)
        assert cursor.fetchall() == expected
        with pytest.raises(pymysql.Error, match="parquet"):
            cursor.execute(sql.replace("SELECT", UNCACHED))


def test_sessions_share_it_whatever_the_spelling(query, state, server):
    sql = "SELECT sum(v) AS s FROM t WHERE k > 1 AND curdate() > '2001-01-01'"
    assert state(sql) == "miss"
    with server.connect() as other:
        other.query("SET enable_sql_cache = true")
        other.query("select SUM(v) s from d.t where k > 1 /* from a dashboard */")
    assert state(sql) == "hit"
    assert query(sql) == [(20,)]
    query("INSERT INTO t VALUES (3, 1)")
    assert state(sql) == "miss"


def test_variables_and_the_zone_are_in_the_key(query):
    for zone, hour in (("UTC", 0), ("+02:00", 2)):
        query(f"SET time_zone = '{zone}', @k = {1 + hour // 2}")
        assert query("SELECT hour(from_unixtime(v)) FROM t LIMIT 1") == [(hour,)]
        assert query("SELECT v FROM t WHERE k = @k") == [(10 + 5 * hour,)]


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("SELECT rand()", "not deterministic"),
        ("SELECT sum(v) FROM t WHERE rand() < 2", "not deterministic"),
        ("SELECT array_map(x -> uuid(), [k]) FROM t", "not deterministic"),
        ("SELECT 1 FROM t a JOIN t b ON a.k + rand() > b.k", "not deterministic"),
        ("SELECT k FROM t ORDER BY rand()", "not deterministic"),
        ("SELECT * FROM jobs()", "has no version"),
        ("SELECT * FROM t INTO OUTFILE 'out/'", "writes files"),
    ],
)
def test_what_may_differ_is_not_kept(query, state, sql, reason):
    query(sql)
    assert reason in state(sql)


def test_the_clock_moves(query):
    sql = "SELECT now(6), sum(v) FROM t"
    assert query(sql) != query(sql)


def test_a_failed_or_large_result_is_not_kept(query, state):
    failing = "SELECT 9223372036854700000 + number FROM numbers('number' = '100000')"
    for _ in range(2):
        with pytest.raises(pymysql.Error, match="out of range"):
            query(failing)
    large = "SELECT repeat('x', 100000 + number) FROM numbers('number' = '400')"
    assert len(query(large)) == 400
    assert state(large) == "miss"


def test_the_oldest_results_leave(tmp_path):
    # The cache then has 8 MB.
    with Server(tmp_path, "--memory-limit=256MB") as server, server.connect() as connection:
        cursor = connection.cursor()
        cursor.execute("SET enable_sql_cache = true")
        queries = [
            f"SELECT repeat('x', 100000 + number), {i} FROM numbers('number' = '4')"
            for i in range(30)
        ]
        for sql in queries:
            cursor.execute(sql)
        hits = [
            cursor.execute(f"EXPLAIN {sql}") and "hit" in cursor.fetchall()[-1][0]
            for sql in queries
        ]
    assert hits == sorted(hits)
    assert 5 <= sum(hits) <= 20


def test_a_transactions_changes_show_only_once_they_are_committed(query):
    sql = "SELECT sum(v) FROM d.t WHERE k < 9"
    assert query(sql) == [(30,)]
    for ending, total in (("ROLLBACK", 30), ("COMMIT", 20)):
        query("BEGIN")
        query("DELETE FROM t WHERE k = 1")
        assert query(sql) == query(sql.replace("SELECT", UNCACHED)) == [(30,)]
        query(ending)
        assert query(sql) == [(total,)]
