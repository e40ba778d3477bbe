"""Which queries a view serves, with DuckDB's answers, and what EXPLAIN says of the others."""

import re
from functools import partial

import pytest

from tests.views.shop import ITEM_ROWS, ITEMS, SALES, Shop, in_order, values
from tools.offline_duckdb import connect_duckdb
from tools.server import Server, ask

DAILY = """SELECT date_trunc('day', at) day, region, item, count(*) n, sum(amount) total,
    count(amount) amounts, min(price) least, max(price) most FROM sales GROUP BY 1, 2, 3"""
BY_REGION = "SELECT region, item, count(*) n, sum(amount) total FROM sales {} GROUP BY 1, 2"
PLAIN = BY_REGION.format("")
BUYERS = "SELECT region, item, bitmap_union(to_bitmap({})) b FROM sales GROUP BY 1, 2"
JOINED = """SELECT kind, region, s.item, sum(amount) total, count(*) n
    FROM sales s {} JOIN items i ON s.item = i.item GROUP BY 1, 2, 3"""
WIDE = "SELECT id, region, s.item, kind, amount FROM sales s JOIN items i ON s.item = i.item"
BUSY = "SELECT buyer, count(*) n FROM sales GROUP BY buyer HAVING count(*) > 60"

SERVED = [
    (PLAIN, "SELECT item, region, sum(amount) FROM sales GROUP BY region, item"),
    (PLAIN, "SELECT region, count(*), sum(amount) + 1 FROM sales GROUP BY 1"),
    (PLAIN, "SELECT count(1), sum(amount), count(id) FROM sales"),
    (PLAIN, "SELECT count(*), sum(amount) FROM sales WHERE region = 'nowhere'"),
    (PLAIN, "SELECT upper(region), item % 2, sum(amount) FROM sales WHERE item <> 3 GROUP BY 1, 2"),
    (PLAIN, "SELECT region, count(DISTINCT item), max(item), count(*) FROM sales GROUP BY 1"),
    (PLAIN, "SELECT DISTINCT region FROM sales"),
    (PLAIN, "SELECT region, sum(amount) FROM sales GROUP BY 1 HAVING count(*) > 300"),
    (PLAIN, "SELECT region, item, count(*) FROM sales GROUP BY ROLLUP (region, item)"),
    (PLAIN, "SELECT count(*) FROM sales WHERE item > 50 GROUP BY CUBE (region)"),
    (PLAIN, "SELECT kind, count(*), max(weight) FROM sales JOIN items USING (item) GROUP BY 1"),
    (PLAIN, "SELECT item FROM items WHERE weight * 200 < (SELECT count(*) FROM sales)"),
    (PLAIN, "SELECT r, sum(a) FROM (SELECT region r, amount a FROM sales) x GROUP BY r"),
    (
        PLAIN,
        """WITH x AS (SELECT item, sum(amount) t FROM sales GROUP BY 1)
        SELECT a.item, b.item FROM x a JOIN x b ON a.t < b.t""",
    ),
    (DAILY, "SELECT region, avg(amount), min(price), max(price) FROM sales GROUP BY 1"),
    (DAILY, "SELECT year(at), month(at), count(*) FROM sales GROUP BY 1, 2"),
    (DAILY, "SELECT CAST(at AS DATE), sum(amount) FROM sales GROUP BY 1"),
    (DAILY, "SELECT CAST(date_trunc('month', at) AS DATE), count(*) FROM sales GROUP BY 1"),
    (DAILY, "SELECT count(*) FROM sales WHERE at >= '2025-01-03' AND at < '2025-01-10'"),
    (
        BY_REGION.format("WHERE item > 1"),
        "SELECT region, count(*) FROM sales WHERE item BETWEEN 2 AND 4 GROUP BY 1",
    ),
    (
        BY_REGION.format("WHERE item IN (1, 2, 5) AND amount > 0"),
        "SELECT region, count(*) FROM sales WHERE 0 < amount AND item IN (5, 1) GROUP BY 1",
    ),
    (
        BY_REGION.format("WHERE region IS NOT NULL"),
        "SELECT count(*) FROM sales WHERE region LIKE '%th'",
    ),
    (BUYERS.format("buyer"), "SELECT region, count(DISTINCT buyer) FROM sales GROUP BY 1"),
    (BUYERS.format("buyer"), "SELECT count(DISTINCT buyer) FROM sales WHERE item = 50"),
    (
        JOINED.format(""),
        """SELECT i.item, sum(amount) FROM items i, sales s
        WHERE i.item = s.item AND kind <> 'toy' GROUP BY 1""",
    ),
    (
        JOINED.format("LEFT"),
        """SELECT kind, count(*) FROM sales LEFT JOIN items ON items.item = sales.item
        WHERE region = 'west' GROUP BY 1""",
    ),
    (
        WIDE,
        "SELECT id, i.item FROM sales JOIN items i ON i.item = sales.item WHERE amount < 0",
    ),
    (WIDE, "SELECT kind, max(amount - id) FROM sales JOIN items USING (item) GROUP BY 1"),
    (BUSY, "SELECT buyer FROM sales GROUP BY buyer HAVING count(*) > 75"),
    (
        "SELECT region, count(DISTINCT amount) n FROM sales GROUP BY 1",
        "SELECT count(DISTINCT amount) FROM sales WHERE region > 'o' GROUP BY region",
    ),
    ("SELECT count(*) n, sum(id) s FROM sales", "SELECT avg(id) FROM sales"),
    (
        "SELECT a.kind, count(*) n FROM items a JOIN items b ON a.weight < b.weight GROUP BY 1",
        "SELECT y.kind, count(*) FROM items x JOIN items y ON x.weight > y.weight GROUP BY 1",
    ),
]

NO_COLUMN = "its columns do not give"
OTHER_SHAPE = "the query does not join and group"
REFUSED = [
    (PLAIN, "SELECT buyer, count(*) FROM sales GROUP BY 1", f"{NO_COLUMN} buyer"),
    (PLAIN, "SELECT count(*) FROM sales WHERE amount > 5", NO_COLUMN),
    (PLAIN, "SELECT region, avg(amount) FROM sales GROUP BY 1", NO_COLUMN),
    (PLAIN, "SELECT count(amount) FROM sales", NO_COLUMN),
    (PLAIN, "SELECT sum(item) FROM sales", NO_COLUMN),
    (PLAIN, "SELECT sum(DISTINCT amount) FROM sales", NO_COLUMN),
    (PLAIN, "SELECT sum(weight) FROM sales JOIN items USING (item)", NO_COLUMN),
    (PLAIN, "SELECT region FROM sales", OTHER_SHAPE),
    (DAILY, "SELECT hour(at), count(*) FROM sales GROUP BY 1", NO_COLUMN),
    (DAILY, "SELECT count(*) FROM sales WHERE at <= '2025-01-03'", NO_COLUMN),
    (DAILY, "SELECT count(*) FROM sales WHERE at > '2025-01-03'", NO_COLUMN),
    (DAILY, "SELECT count(*) FROM sales WHERE at >= '2025-01-03 00:30:00'", NO_COLUMN),
    (
        BY_REGION.format("WHERE item > 1"),
        "SELECT count(*) FROM sales WHERE item >= 1",
        "it has only the rows where",
    ),
    (
        BY_REGION.format("WHERE item > 1"),
        "SELECT count(*) FROM sales WHERE item > 2 OR item IS NULL",
        "it has only the rows where",
    ),
    # A bitmap has no negative numbers.
    (BUYERS.format("amount"), "SELECT count(DISTINCT amount) FROM sales", NO_COLUMN),
    (JOINED.format(""), "SELECT count(*) FROM sales", "it also reads 'internal.d.items'"),
    (JOINED.format(""), "SELECT count(*) FROM sales LEFT JOIN items USING (item)", OTHER_SHAPE),
    (JOINED.format("LEFT"), "SELECT count(*) FROM items LEFT JOIN sales USING (item)", OTHER_SHAPE),
    (
        JOINED.format("LEFT"),
        "SELECT count(*) FROM sales s LEFT JOIN items i ON s.item = i.item AND kind = 'toy'",
        OTHER_SHAPE,
    ),
    (BUSY, "SELECT buyer, count(*) FROM sales GROUP BY buyer", "it has only the rows where"),
    (
        "SELECT region, count(DISTINCT amount) n FROM sales GROUP BY 1",
        "SELECT count(DISTINCT amount) FROM sales",
        NO_COLUMN,
    ),
    (
        "SELECT count(*) n FROM sales WHERE id < 0",
        "SELECT 'x' k, count(*) FROM sales WHERE id < 0 GROUP BY k",
        "it has no GROUP BY",
    ),
    (
        "SELECT count(*) n FROM sales WHERE id < 0",
        "SELECT max(1) FROM sales WHERE id < 0",
        NO_COLUMN,
    ),
    ("SELECT id FROM sales ORDER BY id LIMIT 5", "SELECT id FROM sales", "Tarn cannot compare"),
    ("SELECT id, region FROM sales", "SELECT id, region FROM sales", "another way costs no more"),
]


@pytest.fixture(scope="module")
def filled(tmp_path_factory, sales_rows):
    with Server(tmp_path_factory.mktemp("views")) as server, server.connect() as connection:
        shop = Shop(partial(ask, connection))
        shop("CREATE DATABASE d")
        shop("USE d")
        shop.fill(sales_rows)
        yield shop


@pytest.fixture(scope="module")
def duck(sales_rows):
    with connect_duckdb() as connection:

        def run(sql):
            # It reserves the word.
            return connection.execute(re.sub(r"\bat\b", '"at"', sql)).fetchall()

        run(f"CREATE TABLE sales ({SALES}); INSERT INTO sales VALUES {values(sales_rows)}")
        run(f"CREATE TABLE items ({ITEMS}); INSERT INTO items VALUES {values(ITEM_ROWS)}")
        yield run


@pytest.fixture
def with_view(filled, view):
    filled(f"CREATE MATERIALIZED VIEW v REFRESH AUTO ON MANUAL AS {view}")
    yield filled
    filled("DROP MATERIALIZED VIEW v")


@pytest.mark.parametrize(("view", "sql"), SERVED)
def test_a_view_serves(with_view, duck, sql):
    assert with_view.verdicts(sql) == {"v": "chosen"}
    assert in_order(with_view(sql)) == in_order(duck(sql))


@pytest.mark.parametrize(("view", "sql", "reason"), REFUSED)
def test_a_view_does_not_serve(with_view, duck, sql, reason):
    assert with_view.verdicts(sql)["v"].startswith(f"not used, as {reason}")
    assert in_order(with_view(sql)) == in_order(duck(sql))


def test_the_cheapest_view_is_chosen_and_alone_is_read(shop, sales_rows):
    shop.fill(sales_rows)
    shop(f"CREATE MATERIALIZED VIEW fine REFRESH AUTO AS {DAILY}")
    shop(f"CREATE MATERIALIZED VIEW coarse REFRESH AUTO AS {PLAIN}")
    sql = "SELECT region, sum(amount) FROM sales GROUP BY 1"
    assert shop.check(sql) == {"coarse": "chosen", "fine": "not used, as another way costs no more"}
    plan = "\n".join(line for (line,) in shop(f"EXPLAIN ANALYZE {sql}"))
    assert "internal.d.coarse" in plan
    assert "internal.d.sales" not in plan
    shop("SET enable_materialized_view_rewrite = false")
    assert shop.verdicts(sql) == {}


def test_long_lists_imply_each_other(shop, sales_rows):
    def counting(ids):
        return f"SELECT count(*) FROM sales WHERE id IN ({', '.join(map(str, ids))})"

    shop.fill(sales_rows)
    view = counting(range(0, 60_000, 2)).replace("count(*)", "id, count(*) n") + " GROUP BY id"
    shop(f"CREATE MATERIALIZED VIEW v REFRESH AUTO AS {view}")
    assert "only the rows" not in shop.check(counting(range(2, 60_000, 2)))["v"]
    assert "only the rows" in shop.check(counting([*range(2, 60_000, 2), 7]))["v"]


def test_a_float_key_stands_only_for_itself(shop):
    shop("CREATE TABLE t (x DOUBLE)")
    shop("INSERT INTO t VALUES (0), (CAST('-0.0' AS DOUBLE)), (0), (1)")
    shop("CREATE MATERIALIZED VIEW v REFRESH AUTO AS SELECT x, count(*) n FROM t GROUP BY x")
    assert shop.verdicts("SELECT x, count(*) FROM t GROUP BY x") == {"v": "chosen"}
    sql = "SELECT CAST(x AS STRING), count(*) FROM t GROUP BY 1"
    assert shop.check(sql)["v"].startswith(f"not used, as {NO_COLUMN}")


def test_a_view_of_another_zone_or_version_is_not_used(shop, sales_rows):
    shop.fill(sales_rows)
    ((version, *_),) = shop("SHOW VERSIONS FROM sales ORDER BY Version DESC LIMIT 1")
    shop("DELETE FROM sales WHERE id < 100")
    shop(f"CREATE MATERIALIZED VIEW v REFRESH AUTO AS {PLAIN}")
    assert shop(f"SELECT count(*) FROM sales FOR VERSION AS OF {version}") == [(3000,)]
    shop("SET time_zone = '+03:00'")
    assert shop.check("SELECT count(*) FROM sales") == {"v": "not used, as its time zone is UTC"}
