"""Where a query's rows go, as its profile shows."""

import re

import pyarrow as pa
import pyarrow.parquet as pq
import pymysql
import pytest

from tests.mpp.profiles import number, operators_of
from tests.sql_text import numbers
from tools.minio import sql_properties

ROWS = 300_000
TOTAL = ROWS * (ROWS - 1) // 2
JOIN = "SELECT count(*), sum(b.v) FROM a JOIN {hint} b ON a.k = b.{key}"


@pytest.fixture
def profile(query):
    return lambda sql: operators_of(query(f"EXPLAIN ANALYZE {sql}"))


@pytest.fixture
def bucketed(query):
    """Tables of one group, in which k and v both take each number once."""
    for table in "ab":
        query(
            f"CREATE TABLE {table} DISTRIBUTED BY HASH(k) BUCKETS 12 "
            "PROPERTIES ('colocate_with' = 'g') AS "
            f"SELECT number AS k, (number * 7) % {ROWS} AS v FROM {numbers(ROWS)}"
        )
        query(f"ADMIN COMPACT TABLE {table}")


def sent_by_side(profile, query, key="k", hint=""):
    sql = JOIN.format(key=key, hint=hint)
    assert query(sql) == [(ROWS, TOTAL)]
    (join,) = profile(sql).find("InnerJoin")
    return join.strategy, [side.rows_sent for side in join.inputs]


def is_two_thirds(rows):
    """What leaves its node, when each row goes to any of three."""
    return 0.6 * ROWS < rows < 0.73 * ROWS


@pytest.mark.usefixtures("bucketed")
class TestJoinStrategies:
    def test_colocate_sends_no_rows(self, profile, query):
        assert sent_by_side(profile, query) == ("colocate", [0, 0])

    def test_colocate_takes_rows_that_are_in_no_bucket_yet(self, profile, query):
        for table in "ab":
            query(f"INSERT INTO {table} VALUES (-1, 5), (-2, 6), (-3, 7), (NULL, 8)")
        sql = JOIN.format(key="k", hint="")
        assert query(sql) == [(ROWS + 3, TOTAL + 18)]
        (join,) = profile(sql).find("InnerJoin")
        assert (join.strategy, join.rows_sent) == ("colocate", 0)

    def test_bucket_shuffle_sends_one_side(self, profile, query):
        strategy, sent = sent_by_side(profile, query, key="v")
        assert strategy == "bucket shuffle"
        assert min(sent) == 0
        assert is_two_thirds(max(sent))

    def test_tables_of_two_groups_are_not_colocated(self, profile, query):
        query("CREATE TABLE c DISTRIBUTED BY HASH(k) BUCKETS 12 AS SELECT * FROM b")
        (join,) = profile("SELECT count(*) FROM a JOIN c USING (k)").find("InnerJoin")
        assert (join.strategy, join.rows) == ("bucket shuffle", ROWS)

    def test_hints_override(self, profile, query):
        assert sent_by_side(profile, query, hint="[broadcast]") == ("broadcast", [0, 2 * ROWS])
        strategy, sent = sent_by_side(profile, query, hint="[shuffle]")
        assert strategy == "shuffle"
        assert all(map(is_two_thirds, sent))

    def test_an_aggregate_by_the_bucket_key_needs_no_exchange(self, profile):
        root = profile("SELECT max(n) FROM (SELECT k, count(*) AS n FROM a GROUP BY k) t")
        (grouping,) = root.find("Aggregate by")
        assert (grouping.rows, grouping.find("Exchange")) == (ROWS, [])


@pytest.mark.parametrize(("right", "strategy"), [(100, "broadcast"), (900_000, "shuffle")])
def test_cost_chooses(profile, right, strategy):
    root = profile(
        f"SELECT count(b.number) FROM {numbers(10**6)} a "
        f"LEFT JOIN {numbers(right)} b USING (number)"
    )
    (join,) = root.find("LeftJoin")
    assert (join.strategy, join.rows) == (strategy, 10**6)


@pytest.mark.parametrize(
    ("key", "groups", "strategy", "phases"),
    [("a.number", ROWS, "shuffle", 1), ("a.number DIV 2", ROWS // 2, "broadcast", 2)],
)
def test_a_join_is_shuffled_if_that_brings_many_groups_together(
    profile, query, key, groups, strategy, phases
):
    sql = (
        f"SELECT {key}, sum(a.number + ifnull(b.number, 0)) AS total FROM {numbers(ROWS)} a "
        f"LEFT JOIN {numbers(100)} b ON a.number = b.number GROUP BY 1"
    )
    root = profile(sql)
    assert [join.strategy for join in root.find("LeftJoin")] == [strategy]
    assert len(root.find("PartialAggregate")) == phases - 1
    totals = query(f"SELECT count(*), sum(total) FROM ({sql}) t")
    assert totals == [(groups, TOTAL + sum(range(100)))]


def test_groups_do_not_have_a_join_shuffled_by_a_key_of_few_values(profile, query):
    query(f"CREATE TABLE facts AS SELECT number AS id, number % 5 AS status FROM {numbers(ROWS)}")
    root = profile(
        f"SELECT status, id, max(s.number) FROM facts LEFT JOIN {numbers(5)} s "
        "ON status = s.number GROUP BY status, id"
    )
    assert [join.strategy for join in root.find("LeftJoin")] == ["broadcast"]


def test_a_join_that_keeps_unmatched_right_rows_is_never_broadcast(query):
    sql = (
        f"SELECT count(*) FROM {numbers(50)} a FULL JOIN [broadcast] {numbers(80)} b USING (number)"
    )
    assert query(sql) == [(80,)]


def test_not_in_sees_a_null_on_any_backend(query):
    query("SET join_distribution = 'shuffle'")
    others = f"SELECT nullif(number, 7) FROM {numbers(10)}"
    assert query(f"SELECT count(*) FROM {numbers(100)} WHERE number NOT IN ({others})") == [(0,)]


def test_runtime_filters_are_merged_and_reach_remote_scans(profile):
    few = f"(SELECT number * 1000 AS number FROM {numbers(300)})"
    root = profile(f"SELECT count(*) FROM {numbers(ROWS)} a JOIN [shuffle] {few} b USING (number)")
    (join,) = root.find("InnerJoin")
    (scan,) = join.inputs[0].find("Scan")
    assert join.inputs[0].title.startswith("Exchange by hash")
    assert scan.rows == join.rows == 300


def test_aggregates_run_in_phases(profile, query):
    sql = f"SELECT number % 3 AS k, count(*), avg(number) FROM {numbers(ROWS)} GROUP BY k"
    assert sorted(query(sql)) == [(k, ROWS // 3, (ROWS - 3) / 2 + k) for k in range(3)]
    root = profile(f"SELECT count(DISTINCT number % 10) FROM {numbers(ROWS)}")
    assert root.find("PartialAggregate")
    assert root.rows_sent < 100


def test_sorted_rows_are_merged(profile, query):
    sql = f"SELECT (number * 7) % {ROWS} AS v FROM {numbers(ROWS)} ORDER BY v DESC"
    assert query(sql) == [(v,) for v in reversed(range(ROWS))]
    assert query(f"{sql} LIMIT 5, 2") == [(ROWS - 6,), (ROWS - 7,)]
    (merge,) = profile(f"{sql} LIMIT 5, 2").find("Exchange merge")
    assert merge.rows_sent <= 3 * 7


def test_windows_are_partitioned(profile):
    rank = "row_number() OVER (PARTITION BY number % 100 ORDER BY number)"
    (window,) = profile(f"SELECT max(r) FROM (SELECT {rank} AS r FROM {numbers(ROWS)}) t").find(
        "Window"
    )
    assert window.inputs[0].title.startswith("Exchange by hash")


@pytest.mark.parametrize("group_rows", [50_000, 12_000_000])
def test_one_large_file_is_shared_evenly(profile, query, minio, tmp_path, group_rows):
    rows, file, key = 12_000_000, tmp_path / "n.parquet", f"{minio.new_bucket()}/n.parquet"
    table = pa.table({"n": pa.array(range(rows), pa.int64())})
    pq.write_table(table, file, row_group_size=group_rows, compression="none", use_dictionary=False)
    minio.put(key, file.read_bytes())
    remote = f"s3('uri' = 's3://{key}', 'format' = 'parquet', {sql_properties(minio.properties())})"
    for source in (f"'{file}'", remote):
        sql = f"SELECT sum(n), count(n + 1) FROM {source}"
        assert query(sql) == [(rows * (rows - 1) // 2, rows)]
    # Of a local file, a backend that happens to be quicker reads more.
    scanned = [number(r"scanned ([\d,]+)", b.title) for b in profile(sql).find("Backend")]
    assert sum(scanned) == rows
    assert max(scanned) < 1.3 * rows / 3


def test_a_quicker_backend_takes_over_splits(start_cluster, tmp_path):
    rows = 8_000_000
    table = pa.table({"n": pa.array(range(rows), pa.int64())})
    pq.write_table(table, tmp_path / "n.parquet", row_group_size=70_000, compression="none")
    cluster = start_cluster("frontend", flags=[f"--shared-path={tmp_path}"])
    for threads in (1, 8):
        cluster.add("backend", f"--threads={threads}")
    slowly_true = "length(md5(CAST(n AS STRING))) = 32"
    sql = f"SELECT sum(n) AS s FROM '{tmp_path}/n.parquet' WHERE {slowly_true}"
    profile = str(cluster.frontend.query(f"EXPLAIN ANALYZE {sql}"))
    assert number(r"splits taken over ([\d,]+)", profile) > 0
    assert cluster.frontend.query(sql) == [{"s": rows * (rows - 1) // 2}]


def test_a_small_query_stays_on_one_node(query):
    query("SET enable_force_exchange = false")
    small, large = (
        str(query(f"EXPLAIN SELECT sum(number) FROM {numbers(n)}")) for n in (10**4, 10**9)
    )
    assert "Fragment" not in small
    assert re.search(
        "Fragment 0 on the frontend.*Exchange gather.*Fragment 1 on the backends", large
    )
    assert "Fragment" not in str(query(f"EXPLAIN SELECT * FROM {numbers(10**9)} LIMIT 3"))


def test_a_very_deep_plan_stays_on_one_node(query):
    sql = f"SELECT number AS n FROM {numbers(100)}"
    for _ in range(70):
        sql = f"SELECT max(n) + 1 AS n FROM ({sql}) t GROUP BY n * 3"
    assert "Fragment" not in str(query(f"EXPLAIN {sql}"))
    assert sorted(query(sql)) == [(n,) for n in range(70, 170)]


def test_files_that_are_not_shared_are_read_by_the_frontend(start_cluster, tmp_path):
    (tmp_path / "n.csv").write_text("n\n1\n2\n3\n")
    cluster = start_cluster("backend", "backend")
    frontend = cluster.add("frontend", f"--allow-path={tmp_path}")
    hint = "/*+ SET_VAR(enable_force_exchange = true) */"
    sql = f"SELECT {hint} sum(n) AS s FROM '{tmp_path}/n.csv' JOIN {numbers(3)} ON n = number"
    assert frontend.query(sql) == [{"s": 3}]


def test_without_backends_only_small_queries_run(start_cluster):
    frontend = start_cluster("frontend").frontend
    assert frontend.query(f"SELECT sum(number) AS s FROM {numbers(5)}") == [{"s": 10}]
    with pytest.raises(pymysql.OperationalError, match="No backend"):
        frontend.query(f"SELECT sum(number) FROM {numbers(10**9)}")


def test_backends_share_an_analyze_and_a_frequent_key_is_not_shuffled(profile, query):
    key = "if(number % 10 = 0, number, 0)"
    query(f"CREATE TABLE a AS SELECT {key} AS k, number AS v FROM {numbers(ROWS)}")
    query(f"CREATE TABLE b AS SELECT number AS k, number AS v FROM {numbers(ROWS // 2)}")
    query("SET enable_runtime_filter = false")
    sql = "SELECT sum(a.v ^ b.v) FROM a JOIN b USING (k)"
    answer = query(sql)
    assert profile(sql).find("InnerJoin")[0].strategy == "shuffle"
    query("ANALYZE DATABASE db WITH SYNC")
    ((_, _, rows, distinct, *_),) = query("SHOW COLUMN STATS a (k)")
    assert (rows, distinct) == (ROWS, pytest.approx(ROWS / 10, rel=0.05))
    assert profile(sql).find("InnerJoin")[0].strategy == "broadcast"
    assert query(sql) == answer


def test_the_history_has_the_profile_of_all_backends(shared_cluster, query):
    def data(path):
        return shared_cluster.frontend.http("GET", f"/api/{path}").json()["data"]

    sql = f"SELECT sum(number) AS of_history FROM {numbers(ROWS)}"
    assert query(sql) == [(TOTAL,)]
    (statement,) = [entry for entry in data("statements") if entry["text"] == sql]
    operators = data(f"statements/{statement['id']}")["plan"]["operators"]
    assert "Exchange gather" in [operator["title"] for operator in operators]
    assert operators[-1]["profile"]["rows"] == ROWS
    assert len(data("nodes")["backends"]) == 3
    takers = [node["http_port"] for node in data("backends")["backends"]]
    assert takers == [shared_cluster.frontend.http_port]
