"""Row policies hold wherever their table is read."""

import random
import re

import pytest

from tools.server import login_of

EAST = "CREATE ROW POLICY east ON orders AS RESTRICTIVE TO clerk USING (region = 'east')"

# With `orders` for `{}`, the user under EAST must get what root gets from those rows alone.
QUERIES = [
    "SELECT * FROM {} o",
    "SELECT count(*), min(id), max(amount) FROM {} o",
    "SELECT id FROM {} o UNION ALL SELECT amount FROM {} p",
    "SELECT id FROM items EXCEPT SELECT id FROM {} o",
    "SELECT id FROM items INTERSECT SELECT id FROM {} o",
    "SELECT id FROM items WHERE id NOT IN (SELECT id FROM {} o)",
    "SELECT id, (SELECT max(amount) FROM {} o WHERE o.id = i.id) FROM items i",
    "SELECT id FROM items i WHERE EXISTS (SELECT 1 FROM {} o WHERE o.id = i.id)",
    "SELECT i.id, o.amount FROM items i LEFT JOIN {} o ON o.id = i.id",
    "SELECT i.id, o.amount FROM items i FULL JOIN {} o ON o.id = i.id",
    "WITH t AS (SELECT * FROM {} o) SELECT a.id, b.id FROM t a, t b",
    "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r JOIN {} o ON o.id = n) "
    "SELECT * FROM r",
    "SELECT region, sum(amount) FROM {} o GROUP BY ROLLUP (region)",
    "SELECT id, sum(amount) OVER () FROM {} o",
    "SELECT * FROM {} o ORDER BY amount DESC LIMIT 1",
    "SELECT id FROM {} o WHERE region = 'west' OR TRUE",
    "SELECT id FROM {} o (id, x, y, region)",
]


@pytest.fixture
def clerk(root, user_with):
    user = user_with("clerk", "ALL ON shop.*", "ALL ON scratch.*")
    user("USE shop")
    return user


def ids(user, source="orders"):
    return user.column(f"SELECT id FROM {source} ORDER BY id")


def test_a_policy_holds_in_every_shape_of_query(root, clerk):
    root(EAST)
    east = "(SELECT * FROM orders WHERE id IN (1, 3))"
    for sql in QUERIES:
        expected = root(sql.replace("{}", east))
        assert sorted(clerk(sql.replace("{}", "orders")), key=repr) == sorted(expected, key=repr), (
            sql
        )
    assert ids(root) == [1, 2, 3, 4]


def test_a_policy_holds_in_what_is_copied_or_read_another_way(root, clerk, tmp_path):
    root(EAST)
    root("GRANT FILE_PRIV ON *.*.* TO clerk")
    root("CREATE VIEW roots AS SELECT * FROM orders")
    clerk("CREATE VIEW own AS SELECT * FROM roots")
    clerk("CREATE TABLE made AS SELECT * FROM orders")
    clerk("CREATE TABLE filled LIKE orders")
    clerk("INSERT INTO filled SELECT * FROM orders")
    clerk(f"SELECT * FROM orders INTO OUTFILE '{tmp_path}/out/' FORMAT AS PARQUET")
    for source in [
        "roots",
        "own",
        "made",
        "filled",
        f"'{tmp_path}/out'",
        "orders FOR TIME AS OF '2999-01-01'",
    ]:
        assert ids(clerk, source) == [1, 3], source
    # What its definer may not see, a view shows to nobody.
    assert ids(root, "own") == [1, 3]


def test_random_policies_combine_as_in_doris(root, clerk):
    """All the restrictive ones, and any of the permissive ones, whether the user's or a role's."""
    root("CREATE TABLE t AS SELECT number id FROM numbers('number' = '60')")
    root.script("CREATE ROLE team;\nGRANT team TO clerk;\nCREATE USER other")
    chance = random.Random(11)
    for _ in range(25):
        policies = [
            (
                chance.randrange(2, 6),
                chance.random() < 0.4,
                chance.choice(["clerk", "ROLE team", "other"]),
            )
            for _ in range(chance.randrange(5))
        ]
        for name, (divisor, restricts, grantee) in enumerate(policies):
            kind = "RESTRICTIVE" if restricts else "PERMISSIVE"
            root(
                f"CREATE ROW POLICY p{name} ON t AS {kind} TO {grantee} USING (id % {divisor} = 0)"
            )
        own = [(divisor, restricts) for divisor, restricts, to in policies if to != "other"]
        assert ids(clerk, "t") == [
            n
            for n in range(60)
            if all(n % divisor == 0 for divisor, restricts in own if restricts)
            and any([n % divisor == 0 for divisor, restricts in own if not restricts] or [True])
        ]
        for name in range(len(policies)):
            root(f"DROP ROW POLICY p{name} ON t")


def test_a_policy_reads_tables_that_its_user_cannot_read_or_shadow(root, clerk):
    root("USE hr")
    root(
        "CREATE ROW POLICY desk ON shop.orders AS PERMISSIVE TO clerk USING (region IN "
        "(SELECT region FROM desks WHERE current_user() = concat('''', login, '''@''%''')))"
    )
    clerk("CREATE TABLE desks AS SELECT 'clerk' login, 'east' region")
    assert ids(clerk) == [2]
    shadow = "WITH desks AS (SELECT 'clerk' login, 'east' region) SELECT id FROM orders"
    assert clerk.column(shadow) == [2]
    assert clerk.is_denied("SELECT * FROM hr.desks")


@pytest.mark.parametrize("condition", ["region = 'east'", "id IN (SELECT 2 * id - 1 FROM items)"])
def test_an_error_does_not_show_a_hidden_row(root, clerk, condition):
    root(f"CREATE ROW POLICY p ON orders AS RESTRICTIVE TO clerk USING ({condition})")
    # It overflows only for the order that has the amount 20.
    probe = "IF(amount = 20, 9223372036854775807, 0) + amount > 0"
    assert root.failure(f"SELECT id FROM orders WHERE {probe}")[0] == 1690
    assert ids(clerk, f"orders WHERE {probe}") == [1, 3]
    assert ids(clerk, f"(SELECT o.* FROM items JOIN orders o ON name = 'pen' AND {probe}) t") == [
        1,
        3,
    ]


def test_a_policy_that_has_lost_its_column_denies_all(root, clerk):
    root(EAST)
    root("ALTER TABLE orders RENAME COLUMN region area")
    assert (
        "A row policy or a mask on internal.shop.orders" in clerk.failure("SELECT 1 FROM orders")[1]
    )
    # Nor does the name come to mean a column of the query around it.
    outer = "SELECT (SELECT count(*) FROM orders) FROM (SELECT 'east' region) t"
    assert clerk.failure(outer)[0] == 1054


def test_updates_and_deletes_leave_hidden_rows_alone(root, clerk):
    root(EAST)
    clerk("UPDATE orders SET amount = 0")
    clerk("DELETE FROM orders WHERE id < 3")
    assert root("SELECT id, amount FROM orders ORDER BY id") == [(2, 20), (3, 0), (4, 40)]


def test_what_concerns_all_the_rows_is_denied(root, clerk):
    root("CREATE MATERIALIZED VIEW m REFRESH AUTO ON MANUAL AS SELECT id FROM orders")
    statements = [
        "SELECT * FROM m",
        "SHOW COLUMN STATS orders",
        "SHOW COLUMN STATS m",
        "SHOW PARTITIONS FROM m",
        "SHOW TABLE STATS orders",
        "SHOW VERSIONS FROM orders",
        "CREATE MATERIALIZED VIEW n REFRESH AUTO ON MANUAL AS SELECT id FROM orders",
        "CREATE MATERIALIZED VIEW s AS SELECT region, count(*) c FROM orders GROUP BY 1",
        "ALTER TABLE orders ADD COLUMN x INT",
        "INSERT OVERWRITE TABLE orders SELECT * FROM orders",
        "TRUNCATE TABLE orders",
        "ALTER TABLE orders RENAME bare",
    ]
    root(EAST)
    assert [sql for sql in statements if not clerk.is_denied(sql)] == []
    assert "would not follow" in root.failure(statements[-1])[1]
    root("DROP ROW POLICY east ON orders FOR clerk")
    assert [sql for sql in statements if clerk.is_denied(sql)] == []


def test_stored_rows_answer_for_the_tables_that_they_came_from(root, clerk):
    root("CREATE VIEW v AS SELECT id FROM orders")
    root("CREATE MATERIALIZED VIEW over_view REFRESH AUTO ON MANUAL AS SELECT id FROM v")
    root("CREATE MATERIALIZED VIEW unrelated REFRESH AUTO ON MANUAL AS SELECT id FROM items")
    root("CREATE MATERIALIZED VIEW s AS SELECT card, count(*) n FROM orders GROUP BY 1")
    root("CREATE ROW POLICY few ON v AS RESTRICTIVE TO clerk USING (id = 1)")
    assert clerk.is_denied("SELECT * FROM over_view")
    root("DROP ROW POLICY few ON v")
    root(EAST)
    root("ALTER VIEW v AS SELECT 1 id")
    root("ALTER TABLE items RENAME goods")
    assert clerk.is_denied("SELECT * FROM over_view")
    assert ids(clerk, "unrelated") == [1, 2]
    counts = "SELECT table_name, table_rows FROM information_schema.tables WHERE table_rows > 0"
    assert sorted(clerk(counts)) == [("goods", 2), ("unrelated", 2)]
    (hidden,) = re.findall(r"__view_\w+", str(root("EXPLAIN SELECT card FROM orders GROUP BY 1")))
    assert clerk.is_denied(f"SHOW COLUMN STATS {hidden}")


def test_a_row_cannot_take_up_the_values_of_a_hidden_one(root, clerk, server):
    root("CREATE TABLE sums (id INT, region STRING REPLACE, amount INT SUM) AGGREGATE KEY(id)")
    root(EAST.replace("orders", "sums"))
    assert clerk.is_denied("INSERT INTO sums VALUES (2, 'east', 0)")
    reply = server.stream_load("shop/sums", b"2\teast\t0", **login_of("clerk"))
    assert "Access denied" in reply["Message"]


def test_only_an_administrator_lifts_a_policy(root, clerk, user_with):
    root.script("CREATE ROLE team;\nGRANT team TO clerk;\nCREATE USER friend")
    root(EAST.replace("TO clerk", "TO ROLE team"))
    manager = user_with("manager", "GRANT_PRIV, ALL ON *.*.*")
    assert manager.is_denied("REVOKE team FROM clerk")
    assert manager.is_denied("DROP ROLE team")
    root("GRANT GRANT_PRIV ON shop.* TO clerk")
    assert clerk.is_denied("GRANT SELECT ON orders TO friend")
    root("SET PROPERTY FOR manager 'query_timeout' = '100'")
    assert manager.is_denied("CREATE USER unlimited")


def test_a_lake_table_keeps_its_policy_in_its_listings(root, user_with, tmp_path):
    (tmp_path / "ice").mkdir()
    root(
        "CREATE CATALOG ice PROPERTIES ('type' = 'iceberg', 'iceberg.catalog.type' = 'hadoop', "
        f"'warehouse' = '{tmp_path}/ice')"
    )
    root.script("CREATE DATABASE ice.d;\nCREATE TABLE ice.d.t AS SELECT * FROM orders")
    clerk = user_with("clerk", "ALL ON ice.d.*")
    assert len(clerk("SELECT * FROM ice.d.`t$snapshots`")) == 1
    root("CREATE ROW POLICY east ON ice.d.t AS RESTRICTIVE TO clerk USING (region = 'east')")
    assert clerk.is_denied("SELECT * FROM ice.d.`t$snapshots`")
    clerk("DELETE FROM ice.d.t WHERE id < 3")
    assert ids(root, "ice.d.t") == [2, 3, 4]


def test_caches_and_views_serve_each_user_its_own_rows(root, clerk):
    root("CREATE MATERIALIZED VIEW m AS SELECT region, sum(amount) s FROM orders GROUP BY 1")
    total = "SELECT sum(amount) FROM orders"
    for user in (root, clerk):
        user("SET enable_sql_cache = true, enable_partition_cache = true")
        assert user(total) == [(100,)]
    assert "Result cache: hit" in clerk.column(f"EXPLAIN {total}")
    root(EAST)
    assert [clerk(total), root(total), clerk(total)] == [[(40,)], [(100,)], [(40,)]]
    root("CREATE ROW POLICY small ON orders AS RESTRICTIVE TO clerk USING (amount < 30)")
    assert clerk(total) == [(10,)]
    root("REVOKE SELECT ON shop.* FROM clerk")
    assert clerk.is_denied(total)


def test_policies_are_listed_and_checked(root, clerk):
    root(EAST)
    assert root("SHOW ROW POLICY FOR clerk") == [
        (
            "east",
            "internal",
            "shop",
            "orders",
            "ROW",
            "RESTRICTIVE",
            "region = 'east'",
            "'clerk'@'%'",
            None,
        )
    ]
    assert "already" in root.failure(EAST)[1]
    root(EAST.replace("POLICY", "POLICY IF NOT EXISTS"))
    bad = "CREATE ROW POLICY p ON {} AS PERMISSIVE TO {} USING ({})"
    assert root.failure(bad.format("orders", "clerk", "nothing = 1"))[0] == 1054
    assert root.failure(bad.format("orders", "clerk", "sum(id) = 1"))[0] == 1111
    assert root.failure(bad.format("order_", "clerk", "TRUE"))[0] == 1146
    assert "could set them" in root.failure(bad.format("orders", "clerk", "id = @id"))[1]
    assert "built in" in root.failure(bad.format("orders", "root", "TRUE"))[1]
    assert "no such row policy" in root.failure("DROP ROW POLICY p ON orders")[1]
    assert len(root("SHOW ROW POLICY")) == 1
