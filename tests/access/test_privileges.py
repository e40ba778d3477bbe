"""What a grant on each level lets a user read and list."""

import pytest

from tools.server import login_of

# Each reads `card` in a place where a check could be forgotten.
READS_OF_CARD = [
    "SELECT * FROM orders",
    "SELECT o.* FROM orders o",
    "SELECT id FROM orders WHERE card = '1111'",
    "SELECT id FROM orders ORDER BY CARD",
    "SELECT count(*) FROM orders GROUP BY card",
    "SELECT id FROM orders GROUP BY id HAVING max(card) > ''",
    "SELECT rank() OVER (ORDER BY card) FROM orders",
    "SELECT a.id FROM orders a JOIN orders b USING (card)",
    "SELECT id FROM (SELECT * FROM orders) t",
    "SELECT d FROM orders t (a, b, c, d)",
    "WITH t AS (SELECT card FROM orders) SELECT 1 FROM t",
    "SELECT id FROM orders o WHERE EXISTS (SELECT 1 WHERE o.card = '1111')",
    "SELECT region FROM orders UNION SELECT card FROM orders",
    "SELECT c FROM orders LATERAL VIEW explode_split(card, '') v AS c",
    "SELECT array_map(x -> concat(x, card), ['a']) FROM orders",
    "SELECT * REPLACE (card AS region) FROM orders",
    "SELECT card FROM orders FOR TIME AS OF '2999-01-01'",
    "SET @x = (SELECT max(card) FROM orders)",
    "EXPLAIN SELECT card FROM orders",
    "CREATE TABLE scratch.t AS SELECT card FROM orders",
    "CREATE VIEW scratch.v AS SELECT card FROM orders",
    "CREATE MATERIALIZED VIEW scratch.m REFRESH AUTO ON MANUAL AS SELECT card FROM orders",
]


@pytest.mark.parametrize(
    ("level", "readable"),
    [
        ("*.*.*", {"shop.orders", "shop.items", "hr.desks", "lake.shop.items"}),
        ("internal.*.*", {"shop.orders", "shop.items", "hr.desks"}),
        ("*.*", {"shop.orders", "shop.items", "hr.desks"}),
        ("lake.*.*", {"lake.shop.items"}),
        ("shop.*", {"shop.orders", "shop.items"}),
        ("*", {"shop.orders", "shop.items"}),
        ("lake.shop.*", {"lake.shop.items"}),
        ("items", {"shop.items"}),
        ("shop.item", set()),
    ],
)
def test_a_grant_reaches_what_lies_within_it(root, user_with, create_lake, level, readable):
    root(create_lake)
    clerk = user_with("clerk", f"SELECT ON {level}")
    tables = ["shop.orders", "shop.items", "hr.desks", "lake.shop.items"]
    assert {t for t in tables if not clerk.is_denied(f"SELECT count(*) FROM {t}")} == readable


def test_a_column_that_is_not_granted_cannot_be_used(root, user_with):
    clerk = user_with("clerk", "SELECT(id, region, amount) ON shop.orders", "ALL ON scratch.*")
    clerk("USE shop")
    assert clerk("SELECT * EXCEPT (card) FROM orders WHERE id = 2") == [(2, "west", 20)]
    assert clerk("SELECT count(*) FROM orders") == [(4,)]
    assert clerk.column("DESC orders") == ["id", "region", "amount"]
    for sql in READS_OF_CARD:
        code, message = clerk.failure(sql)
        assert (code, "the column 'card'" in message) == (1143, True), sql
    assert clerk.is_denied("SHOW COLUMN STATS orders")
    root("GRANT SELECT(card) ON orders TO clerk")
    assert not any(map(clerk.is_denied, READS_OF_CARD))


def test_a_new_name_gives_nothing_to_read(root, user_with):
    clerk = user_with("clerk", "ALTER ON shop.*", "SELECT(id) ON orders", "SELECT ON shop.mine")
    assert "card" not in clerk.failure("SELECT car FROM shop.orders")[1]
    clerk("ALTER TABLE shop.orders RENAME COLUMN id number")
    assert clerk.is_denied("ALTER TABLE shop.orders RENAME COLUMN card id")
    assert clerk.is_denied("ALTER TABLE shop.orders RENAME mine")
    clerk("ALTER TABLE shop.items RENAME goods")
    clerk("FLUSH PRIVILEGES")


def test_listings_show_only_what_the_user_has_a_privilege_on(root, user_with, create_lake):
    root(create_lake)
    clerk = user_with("clerk", "LOAD ON shop.items", "SELECT(id) ON shop.orders")
    root("CREATE TABLE shop.plans (secret INT)")
    own = "table_schema <> 'information_schema'"
    assert [row[1] for row in clerk("SHOW CATALOGS")] == ["internal"]
    assert set(clerk.column("SHOW DATABASES")) - {"information_schema"} == {"shop"}
    assert clerk.column("SHOW TABLES FROM shop") == ["items", "orders"]
    assert clerk(
        f"SELECT table_name, column_name FROM information_schema.columns WHERE {own} ORDER BY 1, 2"
    ) == [("items", "id"), ("items", "name"), ("orders", "id")]
    assert clerk.is_denied("SELECT * FROM lake.information_schema.tables")


def test_a_denial_does_not_tell_what_exists(root, user_with):
    clerk = user_with("clerk", "SELECT ON shop.items")
    for sql, present, absent in [
        ("SELECT * FROM shop.{}", "orders", "order"),
        ("DESC shop.{}", "orders", "order"),
        ("DROP TABLE IF EXISTS shop.{}", "orders", "order"),
        ("USE {}", "hr", "hx"),
        ("SHOW TABLES FROM {}", "hr", "hx"),
    ]:
        code, message = clerk.failure(sql.format(present))
        assert clerk.failure(sql.format(absent)) == (code, message.replace(present, absent))


def test_a_view_reads_with_the_rights_of_its_definer(root, user_with):
    author = user_with("author", "SELECT ON shop.orders", "ALL ON scratch.*")
    author("CREATE VIEW scratch.totals AS SELECT sum(amount) total FROM shop.orders")
    clerk = user_with("clerk", "SELECT ON scratch.totals")
    assert clerk("SELECT * FROM scratch.totals") == [(100,)]
    assert clerk.is_denied("SELECT * FROM shop.orders")
    root("REVOKE SELECT ON shop.orders FROM author")
    assert author.is_denied("SELECT * FROM scratch.totals")
    assert clerk.is_denied("SELECT * FROM scratch.totals")
    root("DROP USER author")
    assert "has been dropped" in root.failure("SELECT * FROM scratch.totals")[1]
    root("ALTER VIEW scratch.totals AS SELECT sum(amount) total FROM shop.orders")
    assert clerk("SELECT * FROM scratch.totals") == [(100,)]


def test_a_view_of_a_file_needs_only_its_definers_privilege(root, user_with, warehouse):
    root(f"CREATE VIEW shop.staff AS SELECT * FROM '{warehouse}/hr/staff'")
    clerk = user_with("clerk", "SELECT ON shop.staff")
    assert clerk("SELECT * FROM shop.staff") == [(7,)]
    assert clerk.is_denied(f"SELECT * FROM '{warehouse}/hr/staff'")


def test_a_materialized_view_stops_with_its_definers_privilege(root, user_with, eventually):
    author = user_with("author", "SELECT ON shop.orders", "ALL ON scratch.*")
    author("USE scratch")
    author("CREATE MATERIALIZED VIEW m REFRESH AUTO ON MANUAL AS SELECT id FROM shop.orders")
    # No refresh may be under way, since a statement keeps the rights that it began with.
    author("PAUSE MATERIALIZED VIEW JOB ON m")
    author("ALTER MATERIALIZED VIEW m REFRESH AUTO ON COMMIT")
    root("REVOKE SELECT ON shop.orders FROM author")
    root("INSERT INTO orders (id) VALUES (5)")
    author("RESUME MATERIALIZED VIEW JOB ON m")
    listing = "SELECT ErrorMsg FROM mv_infos('database' = 'scratch')"
    eventually(lambda: "Access denied" in author.column(listing)[0])
    assert root.is_denied("REFRESH MATERIALIZED VIEW scratch.m")
    assert author("SELECT count(*) FROM m") == [(4,)]
    assert user_with("clerk", "LOAD ON scratch.*")(listing) == []


def test_a_synchronous_view_outlives_its_definer(root, user_with):
    author = user_with("author", "SELECT, ALTER ON shop.orders")
    author("CREATE MATERIALIZED VIEW m AS SELECT region, sum(amount) s FROM shop.orders GROUP BY 1")
    root("DROP USER author")
    root("INSERT INTO orders VALUES (5, 'west', 1, '')")
    sql = "SELECT sum(amount) FROM shop.orders WHERE region = 'west'"
    assert "Materialized view shop.m: chosen" in root.column(f"EXPLAIN {sql}")
    assert user_with("clerk", "SELECT ON shop.orders")(sql) == [(21,)]


def test_keys_merge_for_a_writer_who_cannot_read(root, user_with):
    root("CREATE TABLE stock (id INT, n INT) UNIQUE KEY(id)")
    root("INSERT INTO stock VALUES (1, 1), (2, 2)")
    clerk = user_with("clerk", "LOAD ON shop.stock")
    root("CREATE ROW POLICY p ON stock AS RESTRICTIVE TO clerk USING (FALSE)")
    clerk("INSERT INTO shop.stock VALUES (2, 20), (3, 30)")
    assert root("SELECT * FROM stock ORDER BY id") == [(1, 1), (2, 20), (3, 30)]


def test_a_scheduled_job_runs_as_its_author(root, user_with, eventually):
    chief = user_with("chief", "admin")
    chief("CREATE JOB j ON SCHEDULE EVERY 1 SECOND DO INSERT INTO shop.items VALUES (3, 'cap')")
    root("REVOKE admin FROM chief")
    eventually(
        lambda: any("LOAD_PRIV" in text for text in root.column("SELECT ErrorMsg FROM tasks()"))
    )


def test_loads_and_exports_are_their_owners(root, user_with, tmp_path, server, eventually):
    grants = ["FILE_PRIV ON *.*.*", "SELECT, LOAD ON shop.*"]
    clerk, other = user_with("clerk", *grants), user_with("other", *grants)
    (tmp_path / "in.csv").write_text("3,cap\nprivate\n")
    clerk(f"EXPORT TABLE shop.items TO '{tmp_path}/out/'")
    clerk(
        f"LOAD LABEL shop.l (DATA INFILE ('{tmp_path}/in.csv') INTO TABLE items "
        "COLUMNS TERMINATED BY ',') PROPERTIES ('max_filter_ratio' = '1')"
    )
    warnings = "SHOW LOAD WARNINGS FROM shop WHERE label = 'l'"
    eventually(lambda: clerk(warnings))
    for sql in ["SHOW EXPORT", "SHOW LOAD", warnings]:
        assert [len(user(sql)) for user in (clerk, root, other)] == [1, 1, 0], sql
    path = "/api/" + clerk.records("SHOW LOAD")[0]["URL"].partition("/api/")[2]
    logins = [login_of("clerk"), login_of("other")]
    assert [server.http("GET", path, headers=login).status for login in logins] == [200, 404]


@pytest.mark.parametrize("start", ["SELECT * FROM", "DESC FUNCTION"])
def test_a_misspelt_table_function_is_unknown_and_not_denied(user_with, start):
    assert user_with("clerk").failure(f"{start} numbrs('number' = '1')") == (
        1305,
        "Unknown table function 'numbrs'. Did you mean 'numbers'?",
    )
