"""EXPLAIN shows what each stage of planning did, and EXPLAIN ANALYZE what happened."""

import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

JOIN = "SELECT count(*) FROM {} ON sales.shop = shops.id WHERE shops.region = 1"


@pytest.fixture
def explain(query, tmp_path):
    """Gives a plan's text, over 10,000 sales in 10 row groups, and 100 shops in 10 regions."""
    tables = {
        "sales": {"id": range(10_000), "shop": [i % 100 for i in range(10_000)], "x": [1] * 10_000},
        "shops": {"id": range(100), "region": [i % 10 for i in range(100)]},
    }
    for name, columns in tables.items():
        (tmp_path / "lake/db" / name).mkdir(parents=True)
        file = tmp_path / "lake/db" / name / "data.parquet"
        pq.write_table(pa.table(columns), file, row_group_size=1000)
    query(f"CREATE CATALOG lake PROPERTIES ('type' = 'files', 'warehouse' = '{tmp_path}/lake')")
    query("USE lake.db")
    return lambda sql: "\n".join(line for (line,) in query(f"EXPLAIN {sql}"))


def scans(plan):
    """From the one that probes to the one that builds."""
    return re.findall(r"Scan lake\.db\.(\w+)", plan)


def test_each_stage_can_be_shown(explain):
    sql = "SELECT id FROM shops WHERE region = 1 + 1 AND id IN (SELECT shop FROM sales)"
    analyzed, rewritten, optimized = (
        explain(f"{stage} {sql}") for stage in ("ANALYZED", "REWRITTEN", "OPTIMIZED")
    )
    assert "MarkJoin" in analyzed and "1 + 1" in analyzed
    assert "LeftSemiJoin" in rewritten and re.search(r"region#\d+ = 2", rewritten)
    assert re.search(r"RightSemiJoin shop#\d+ = id#\d+ -> RF0", optimized)


@pytest.mark.parametrize(
    ("condition", "join"),
    [
        ("EXISTS (SELECT 1 FROM shops WHERE shops.id = shop)", "LeftSemiJoin"),
        ("NOT EXISTS (SELECT 1 FROM shops WHERE shops.id = shop)", "LeftAntiJoin"),
        ("shop NOT IN (SELECT nullif(id, 1) FROM shops)", "NullAwareMarkJoin"),
        ("x = 2 OR shop IN (SELECT id FROM shops)", "MarkJoin"),
        ("x = (SELECT region FROM shops WHERE shops.id = shop)", "SingleJoin"),
    ],
)
def test_a_subquery_becomes_a_join_with_a_key(explain, condition, join):
    assert re.search(rf" {join} shop = ", explain(f"SELECT count(*) FROM sales WHERE {condition}"))


def test_predicates_and_columns_reach_the_scan(explain):
    plan = explain("SELECT x FROM (SELECT * FROM sales) t WHERE shop = 3 OR shop = 4")
    assert "pushed: shop IN (3, 4)" in plan
    assert "id" not in re.search("columns: (.*)", plan)[1]


@pytest.mark.parametrize("tables", ["sales JOIN shops", "shops JOIN sales"])
def test_the_small_table_builds_and_filters_the_large_one(explain, tables):
    plan = explain(JOIN.format(tables))
    assert scans(plan) == ["sales", "shops"]
    assert "runtime filters: RF0 on shop" in plan


@pytest.mark.parametrize(
    "sql",
    [
        JOIN.format("shops JOIN [broadcast] sales"),
        JOIN.format("shops RIGHT JOIN [shuffle] sales"),
        JOIN.format("shops JOIN sales").replace("SELECT", "SELECT /*+ ORDERED */"),
        JOIN.format("sales JOIN shops").replace("SELECT", "SELECT /*+ LEADING(shops sales) */"),
    ],
)
def test_a_hint_says_which_table_builds(explain, sql):
    assert scans(explain(sql)) == ["shops", "sales"]


def test_a_sort_with_a_limit_is_a_topn(explain):
    assert "TopN 7 by shop DESC" in explain("SELECT id FROM sales ORDER BY shop DESC LIMIT 2, 5")


def test_a_topn_filters_its_scan_and_fetches_wide_rows_last(explain):
    plan = explain("SELECT * FROM sales ORDER BY id LIMIT 3")
    assert re.findall(r"runtime filters: RF\d on (\S+)", plan) == ["$row", "id"]


def test_fetching_last_leaves_a_column_that_is_named_like_the_row_id(query, tmp_path):
    table = pa.table({name: range(5000) for name in ("id", "$row", "x")})
    pq.write_table(table, tmp_path / "t.parquet")
    sql = "SELECT * FROM 't.parquet' ORDER BY id DESC LIMIT 1"
    assert "on $row" in str(query(f"EXPLAIN {sql}"))
    assert query(sql) == [(4999, 4999, 4999)]


def test_a_count_of_all_rows_reads_none(explain):
    assert scans(explain("SELECT count(*), min(id), max(shop) FROM sales")) == []


def test_calls_that_choose_among_one_value_share_its_partial_result(explain, query):
    sql = (
        "SELECT max(CASE WHEN region = 1 THEN s.id END), max(CASE WHEN region < 3 THEN s.id END), "
        "max(s.id) FROM sales s JOIN shops ON s.shop = shops.id GROUP BY region ORDER BY region"
    )
    assert re.search(r"Aggregate by shop.*\n.*calls: max\(id\)\n", explain(sql))
    assert query(sql) == [
        (last if region == 1 else None, last if region < 3 else None, last)
        for region, last in enumerate(range(9990, 10_000))
    ]


def test_a_costly_common_table_runs_once(explain):
    plan = explain(
        "WITH t AS (SELECT sum(x) s FROM sales GROUP BY shop) SELECT 1 FROM t JOIN t u USING (s)"
    )
    assert scans(plan) == ["sales"]
    assert plan.count("SharedScan") == 2


def test_a_common_table_that_multiplies_its_rows_is_made_for_each_reader(explain, query):
    sql = (
        "WITH pairs AS (SELECT a.shop, a.id FROM sales a JOIN sales b USING (shop)) "
        "SELECT count(*) FROM shops WHERE region = 1 "
        "AND id IN (SELECT shop FROM pairs) AND id IN (SELECT id - 50 FROM pairs WHERE id < 100)"
    )
    plan = explain(sql)
    assert "SharedScan" not in plan
    assert scans(plan).count("sales") == 4
    assert query(sql) == [(5,)]


def test_a_common_table_drops_what_all_its_readers_drop(explain):
    plan = explain(
        "WITH t AS (SELECT shop, sum(x) s FROM sales GROUP BY shop) "
        "SELECT 1 FROM t JOIN t u USING (s) WHERE t.shop = 1 AND u.shop = 2"
    )
    assert re.search(r"pushed: shop IN \((1, 2|2, 1)\)", plan)


def test_a_sum_that_could_overflow_is_still_a_key(explain):
    plan = explain("SELECT 1 FROM sales a, sales b WHERE a.shop = b.shop AND a.id = b.id + 1")
    assert re.search("InnerJoin .*add_or_null", plan)


def test_the_value_of_a_subquery_filters_a_scan(explain):
    plan = explain("SELECT x FROM sales WHERE id = (SELECT region FROM shops WHERE id = 7)")
    assert "runtime filters: RF0 on id" in plan


def test_window_functions_share_a_sort(explain):
    plan = explain(
        "SELECT rank() OVER (PARTITION BY shop ORDER BY id), sum(x) OVER (PARTITION BY shop), "
        "lag(x) OVER (PARTITION BY shop ORDER BY id) FROM sales"
    )
    assert plan.count("Window") == 1
    assert plan.count("call: ") == 3


def test_rows_are_aggregated_before_grouping_sets_copy_them(explain):
    plan = explain("SELECT max(id), count(*) FROM sales GROUP BY CUBE (shop, x)")
    assert re.findall("Aggregate|Expand", plan) == ["Aggregate", "Expand", "Aggregate"]


def test_a_rollup_computes_each_set_from_a_finer_one(explain):
    plan = explain("SELECT sum(x) FROM sales GROUP BY ROLLUP (shop, x, id)")
    assert "Expand" not in plan
    assert scans(plan) == ["sales"]


def test_a_filter_on_a_rank_limits_its_window(explain):
    plan = explain("SELECT id FROM sales QUALIFY rank() OVER (PARTITION BY shop ORDER BY id) <= 3")
    assert "ranks up to: 3" in plan


def test_a_sum_that_the_other_table_chooses_is_still_taken_before_the_join(explain):
    plan = explain(
        "SELECT sum(CASE WHEN region = 1 THEN CAST(x AS INT) END) "
        "FROM sales JOIN shops ON shop = shops.id GROUP BY region"
    )
    assert re.search("InnerJoin.*Aggregate", plan, re.DOTALL)


def test_analyze_has_estimates_rows_times_and_what_was_pruned(explain):
    plan = explain("ANALYZE SELECT shop FROM sales WHERE id >= 9500")
    estimate, actual = re.search(
        r"sales  \(estimated (\d+), actual (\d+), [\d.]+ \w+\)", plan
    ).groups()
    assert int(actual) == 500
    assert 250 <= int(estimate) <= 1000
    assert "row groups pruned 9" in plan
    assert re.search(r"^Total [\d.]+ \w+, peak memory", plan, re.MULTILINE)


def test_weekly_facts_are_estimated_to_touch_every_week_that_they_span(explain, tmp_path):
    pq.write_table(pa.table({"day": list(range(0, 1400, 7)) * 50}), tmp_path / "stock.parquet")
    days = {"day": range(7000), "week": [day // 7 for day in range(7000)]}
    pq.write_table(pa.table(days), tmp_path / "days.parquet")
    plan = explain(
        "ANALYZE SELECT week FROM 'stock.parquet' JOIN 'days.parquet' USING (day) GROUP BY week"
    )
    estimate = re.search(r"Aggregate by week  \(estimated (\d+), actual 200,", plan).group(1)
    assert 100 <= int(estimate) <= 400


def test_a_key_that_follows_from_another_is_computed_for_each_group(explain):
    plan = explain("SELECT shop, shop + 1 AS next, count(*) FROM sales GROUP BY 1, 2")
    assert re.search(r"shop \+ 1 AS next.*\n\s*Aggregate by shop  ", plan), plan
