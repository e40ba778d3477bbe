"""What the optimizer makes of statistics, also of old ones."""

import random

import pyarrow as pa
import pyarrow.csv
import pytest

from tests.mpp.profiles import operators_of
from tests.sql_text import numbers


@pytest.fixture
def without(query, estimate):
    """The estimate with statistics turned off."""
    return lambda select: estimate(
        select.replace("SELECT", "SELECT /*+ SET_VAR(enable_stats = false) */", 1)
    )


def test_a_join_on_a_frequent_key_is_put_off(query):
    """User 0 stands for all guests, who have 200 clicks and 1,000 orders, but no reviews."""
    for table, columns, rows, test in [
        ("clicks", "if(number % 10 = 0, 0, number) AS user_id, number AS page", 2000, "true"),
        ("orders", "if(number % 100 = 0, 0, number) AS user_id, number AS id", 100_000, "true"),
        ("reviews", "number % 100000 AS id, number % 5 AS stars", 400_000, "number % 100 > 0"),
    ]:
        query(f"CREATE TABLE {table} AS SELECT {columns} FROM {numbers(rows)} WHERE {test}")
    sql = "SELECT sum(page ^ stars) FROM clicks JOIN orders USING (user_id) JOIN reviews USING (id)"

    def run():
        joins = operators_of(query(f"EXPLAIN ANALYZE {sql}")).find("InnerJoin")
        return query(sql), max(join.rows for join in joins)

    answer, rows_before = run()
    query("ANALYZE DATABASE d WITH SYNC")
    assert rows_before >= 200 * 1000
    # Each of the other 1,800 clicks has one order, and that has four reviews.
    assert run() == (answer, 1800 * 4)


def test_join_sizes_with_frequent_and_null_keys(query, estimate):
    query(
        "CREATE TABLE t AS SELECT if(number % 5 = 0, 0, number) AS hot, "
        f"if(number % 10 = 0, number, NULL) AS sparse, number AS id FROM {numbers(20_000)}"
    )
    query("ANALYZE TABLE t WITH SYNC")
    for keys, rows in {"a.hot = b.hot": 4000**2 + 16_000, "a.sparse = b.id": 2000}.items():
        assert estimate(f"SELECT 1 FROM t a JOIN t b ON {keys}") == pytest.approx(rows, rel=0.15)
    padded = "SELECT 1 FROM t a LEFT JOIN t b ON a.sparse = b.id WHERE b.hot IS NULL"
    assert estimate(padded) >= 1000


def test_a_filter_on_a_dimension_weighs_the_keys_that_it_leaves(query, estimate):
    """Four fifths of the sales are in one country, and half in the last of ten seasons."""
    query(
        "CREATE TABLE sales AS SELECT if(number % 5 > 0, 0, number DIV 5 % 200) AS country, "
        "if(number % 2 = 0, number DIV 2 % 900, 900 + number DIV 2 % 100) AS day "
        f"FROM {numbers(90_000)}"
    )
    query(
        "CREATE TABLE names AS SELECT number AS id, number DIV 100 AS season, -number AS code "
        f"FROM {numbers(1000)}"
    )
    query("ANALYZE TABLE sales WITH SYNC")
    for test, rows in {
        "country = id AND code = 0": 72_090,
        "country = id AND code = -50": 90,
        "day = id AND season = 9": 45_000,
        "day = id AND season = 3": 5000,
    }.items():
        select = f"SELECT 1 FROM sales JOIN names ON {test}"
        assert estimate(select) == pytest.approx(rows, rel=0.25), test


def test_filters_on_text_files(query, estimate, without, tmp_path):
    rng = random.Random(1)
    rows = {
        "state": rng.choices(["done", "open", "lost", ""], [90, 8, 1, 1], k=50_000),
        "delay": [int(rng.expovariate(0.001)) for _ in range(50_000)],
    }
    pyarrow.csv.write_csv(pa.table(rows), tmp_path / "lake/db/t.csv")
    query("ANALYZE TABLE lake.db.t WITH SYNC")
    for test in (
        "state = 'done'",
        "state <> 'done'",
        "state IN ('open', 'lost', 'unheard of')",
        "delay > 3000",
        "delay BETWEEN 100 AND 300",
        "delay < 200 OR state = 'open'",
        "NOT (delay >= 50) AND state = 'done'",
    ):
        ((exact,),) = query(f"SELECT count(*) FROM lake.db.t WHERE {test}")
        select = f"SELECT 1 FROM lake.db.t WHERE {test}"
        assert estimate(select) == pytest.approx(exact, rel=0.15), test
        assert without(select) != pytest.approx(exact, rel=0.15), test
    assert estimate("SELECT DISTINCT state FROM lake.db.t") == 4


def test_a_listed_value_counts_once_and_only_if_it_can_pass(query, estimate):
    query(f"CREATE TABLE t AS SELECT number % 1000 AS n FROM {numbers(50_000)}")
    query("ANALYZE TABLE t WITH SYNC")
    assert estimate("SELECT 1 FROM t WHERE n IN (1, 2, 1, 500, 5000) AND n <> 500") == 100


def test_columns_that_go_together_are_not_taken_as_independent(query, estimate):
    query(
        "CREATE TABLE t AS SELECT number % 20 AS city, number % 20 DIV 2 AS state, "
        f"number % 7 AS weekday FROM {numbers(140_000)}"
    )
    query("CREATE TABLE one AS SELECT 1 AS n")
    query("ANALYZE TABLE t WITH SYNC")
    for test, rows in {"city = 4 AND state = 2": 7000, "city = 4 AND weekday = 2": 1000}.items():
        assert estimate(f"SELECT 1 FROM t, one WHERE {test}") == pytest.approx(rows, rel=0.25)


class TestOldStatistics:
    @pytest.fixture(autouse=True)
    def analyzed(self, query):
        query(
            "CREATE TABLE t AS SELECT number AS id, if(number % 2 = 0, 0, number) AS hot "
            f"FROM {numbers(40_000)}"
        )
        query("ANALYZE TABLE t WITH SYNC")

    def grow(self, query, rows):
        query(
            "INSERT INTO t SELECT number + 40000, if(number % 2 = 0, 0, number + 40000) "
            f"FROM {numbers(rows)}"
        )

    def test_they_scale_and_allow_for_new_rows(self, query, estimate):
        self.grow(query, 10_000)
        assert estimate("SELECT 1 FROM t WHERE hot = 0") == pytest.approx(25_000, rel=0.1)
        assert estimate("SELECT 1 FROM t WHERE id >= 40000") == pytest.approx(10_000, rel=0.1)
        assert estimate("SELECT DISTINCT hot FROM t") == pytest.approx(25_000, rel=0.1)

    def test_they_are_passed_over_once_the_table_has_doubled(self, query, estimate, without):
        select = "SELECT 1 FROM t WHERE hot = 0"
        assert estimate(select) > 100 * without(select)
        self.grow(query, 50_000)
        assert estimate(select) == without(select)

    def test_and_when_as_many_rows_are_other_rows(self, query, estimate, without):
        query("UPDATE t SET hot = id WHERE true")
        select = "SELECT 1 FROM t WHERE hot = 0"
        assert estimate(select) == without(select)

    def test_they_decide_no_result(self, query):
        query("INSERT INTO t VALUES (-5, NULL)")
        assert query("SELECT min(id), count(hot), count(*) FROM t") == [(-5, 40_000, 40_001)]
        assert query("SELECT id FROM t WHERE id < 0 AND hot IS NULL") == [(-5,)]
