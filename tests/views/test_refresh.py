"""Asynchronous views: when they are fresh, what a refresh computes, and their statements."""

import pyarrow as pa
import pyarrow.parquet as pq
import pymysql
import pytest
from deltalake import write_deltalake

from tests.views.shop import in_order
from tools.server import Server

TOTALS = "SELECT day, shop, sum(amount) total, count(*) n FROM t GROUP BY 1, 2"
ASKED = "SELECT day, sum(amount) FROM t GROUP BY 1"
CHANGED = "not used, as 'internal.d.t' has changed"


@pytest.fixture
def days(shop):
    """`t` has 10 partitions of a day, with 4 shops and 400 rows in each."""
    shop("""CREATE TABLE t (day DATE, shop INT, amount INT)
        AUTO PARTITION BY LIST (day) ()""")
    shop("""INSERT INTO t SELECT days_add('2025-03-01', number % 10), number DIV 10 % 4, number
        FROM numbers('number' = '4000')""")
    return shop


def refresh(connection, view="v", method="AUTO"):
    """The rows that it computed."""
    with connection.cursor() as cursor:
        return cursor.execute(f"REFRESH MATERIALIZED VIEW {view} {method}")


def holds(shop, definition, view="v"):
    return in_order(shop(f"SELECT * FROM {view}")) == shop.without_views(definition)


@pytest.mark.parametrize(
    ("change", "computed"),
    [
        ("INSERT INTO t VALUES ('2025-03-04', 7, 1)", 5),
        ("INSERT INTO t VALUES ('2025-04-01', 0, 1), (NULL, 0, 1)", 2),
        ("UPDATE t SET amount = 0 WHERE day = '2025-03-02' AND shop = 1", 4),
        ("UPDATE t SET day = '2025-03-09' WHERE day = '2025-03-02' AND shop = 1", 7),
        ("DELETE FROM t WHERE day IN ('2025-03-02', '2025-03-07') AND shop > 0", 2),
        ("DELETE FROM t WHERE day = '2025-03-02'", 0),
        ("INSERT OVERWRITE TABLE t PARTITION (*) VALUES ('2025-03-10', 0, 0)", 1),
        ("TRUNCATE TABLE t PARTITION ({first})", 0),
        ("ALTER TABLE t DROP PARTITION {first}", 0),
    ],
)
def test_only_changed_partitions_are_computed(days, connection, change, computed):
    days(f"CREATE MATERIALIZED VIEW v REFRESH AUTO ON MANUAL AS {TOTALS}")
    before = days("SELECT * FROM v")
    days(change.format(first=f"`{days('SHOW PARTITIONS FROM t')[0][1]}`"))
    assert in_order(days("SELECT * FROM v")) == in_order(before)
    assert days.check(ASKED)["v"].startswith("chosen in part, as 'internal.d.t' has changed")
    assert days.info("v", "SyncWithBaseTables") == (0,)
    assert refresh(connection) == computed
    assert days.info("v", "SyncWithBaseTables, RefreshMode") == (1, "PARTIAL")
    assert holds(days, TOTALS)
    assert days.check(ASKED) == {"v": "chosen"}


def test_a_fresh_view_is_computed_only_on_demand(days, connection):
    days(f"CREATE MATERIALIZED VIEW v BUILD DEFERRED REFRESH AUTO AS {TOTALS}")
    assert days.check(ASKED) == {"v": "not used, as it has not been built"}
    assert days.info("v", "RefreshState") == ("INIT",)
    assert refresh(connection, method="PARTITIONS (p20250301)") == 40
    days("INSERT INTO t VALUES ('2025-03-04', 0, 1)")
    refresh(connection)
    for statement in (
        "ADMIN COMPACT TABLE t",
        "ADMIN COMPACT TABLE v",
        "DELETE FROM t WHERE false",
    ):
        days(statement)
        assert days.check(ASKED) == {"v": "chosen"}
    assert refresh(connection) == 0
    assert refresh(connection, method="COMPLETE") == 40


def test_a_stale_slice_never_fails_a_query(days):
    days("ALTER TABLE t MODIFY COLUMN amount BIGINT")
    days(f"CREATE MATERIALIZED VIEW v REFRESH AUTO AS {TOTALS}")
    days("INSERT INTO t VALUES ('2025-03-04', 0, 1)")
    assert days.check(ASKED)["v"].startswith("chosen in part")
    # These cancel within the day, but not within the view's groups.
    days(f"INSERT INTO t VALUES ('2025-03-04', 0, {2**63 - 1}), ('2025-03-04', 1, {1 - 2**63})")
    assert days.check(ASKED)["v"].startswith(CHANGED)


def test_a_view_follows_a_plain_view_to_another_table(days, connection):
    days("CREATE TABLE other AS SELECT * FROM t WHERE shop = 1")
    days("CREATE VIEW plain AS SELECT * FROM t")
    days("CREATE MATERIALIZED VIEW v REFRESH AUTO AS SELECT sum(amount) s FROM plain")
    days("ALTER VIEW plain AS SELECT * FROM other")
    refresh(connection)
    assert days.check("SELECT sum(amount) FROM other") == {"v": "chosen"}


def test_a_month_is_computed_from_all_its_days(days, connection):
    days("INSERT INTO t VALUES ('2025-04-01', 0, 1), ('2025-04-30', 0, 2), ('2025-05-01', 0, 4)")
    monthly = "SELECT date_trunc(day, 'month') m, sum(amount) total FROM t GROUP BY 1"
    days(f"CREATE MATERIALIZED VIEW v PARTITION BY (date_trunc(m, 'month')) AS {monthly}")
    days("INSERT INTO t VALUES ('2025-04-15', 0, 8)")
    assert refresh(connection) == 1
    assert days("SELECT total FROM v WHERE m >= '2025-04-01' ORDER BY m") == [(11,), (4,)]


def test_a_change_to_any_other_source_is_a_change_to_all(days, connection):
    days("CREATE TABLE shops AS SELECT number shop, number % 2 zone FROM numbers('number' = '4')")
    days("CREATE VIEW open AS SELECT * FROM shops")
    joined = "SELECT day, zone, count(*) n FROM t JOIN open USING (shop) GROUP BY 1, 2"
    days(f"CREATE MATERIALIZED VIEW v PARTITION BY (day) AS {joined}")
    for change, computed in [
        ("INSERT INTO t VALUES ('2025-03-04', 0, 1)", 2),
        ("UPDATE shops SET zone = 5 WHERE shop = 0", 30),
        ("CREATE OR REPLACE VIEW open AS SELECT * FROM shops WHERE shop > 0", 20),
    ]:
        days(change)
        assert days.check(joined)["v"] != "chosen"
        assert refresh(connection) == computed
        assert holds(days, joined)


def test_a_table_of_the_same_name_or_with_other_columns_is_another(days, connection):
    days(f"CREATE MATERIALIZED VIEW v REFRESH AUTO AS {TOTALS}")
    days("ALTER TABLE t DROP COLUMN amount")
    assert "Unknown column 'amount'" in days.check("SELECT count(*) FROM t")["v"]
    with pytest.raises(pymysql.Error, match="Unknown column 'amount'"):
        refresh(connection)
    assert days.info("v", "State, RefreshState") == ("SCHEMA_CHANGE", "FAIL")
    days("ALTER TABLE t ADD COLUMN amount INT DEFAULT '1'")
    assert days.check(ASKED) == {"v": CHANGED}
    refresh(connection)
    days("DROP TABLE t")
    days("CREATE TABLE t (day DATE, shop BIGINT, amount INT)")
    assert "holds 'shop' as int, and its query now gives bigint" in days.check(ASKED)["v"]


def test_files_that_change_from_outside(shop, connection, tmp_path):
    def write(day, amounts):
        folder = tmp_path / "files" / f"day={day}"
        folder.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"amount": amounts}), folder / "rows.parquet")

    for day in range(4):
        write(day, [day] * 100)
    totals = "SELECT day, sum(amount) total FROM 'files' GROUP BY 1"
    shop(f"CREATE MATERIALIZED VIEW v PARTITION BY (day) AS {totals}")
    assert shop.check(totals) == {"v": "chosen"}
    write(2, [7] * 100)
    assert shop.check(totals)["v"].startswith("chosen in part")
    assert refresh(connection) == 1
    assert shop("SELECT total FROM v ORDER BY day") == [(0,), (100,), (700,), (300,)]


def test_a_lake_tables_file_that_is_replaced_in_place(shop, connection, tmp_path):
    rows = pa.table({"p": [row % 4 for row in range(400)], "n": [1] * 400})
    write_deltalake(tmp_path / "delta", rows, partition_by=["p"])
    totals = "SELECT p, sum(n) total FROM 'delta' GROUP BY p"
    shop(f"CREATE MATERIALIZED VIEW v PARTITION BY (p) AS {totals}")
    (file,) = tmp_path.glob("delta/p=0/*.parquet")
    pq.write_table(pa.table({"n": [2] * 100}), file)
    assert (0, 200) in shop(totals)
    assert refresh(connection) == 1
    assert (0, 200) in shop("SELECT * FROM v")


def test_a_view_that_reads_the_clock_is_never_fresh(days, connection):
    recent = "SELECT count(*) n FROM t WHERE day < curdate()"
    with pytest.raises(pymysql.Error, match="ON COMMIT, as it depends on the time"):
        days(f"CREATE MATERIALIZED VIEW v REFRESH ON COMMIT AS {recent}")
    days(f"CREATE MATERIALIZED VIEW v REFRESH AUTO AS {recent}")
    assert "only by its name" in days("SHOW WARNINGS")[0][2]
    assert days.check(recent)["v"].startswith("not used, as it depends on the time")
    assert refresh(connection) == 1


def test_a_view_runs_in_its_own_zone(days, connection):
    days("SET time_zone = '+03:00'")
    days("CREATE MATERIALIZED VIEW v REFRESH AUTO AS SELECT from_unixtime(min(amount)) x FROM t")
    days("SET time_zone = 'UTC'")
    refresh(connection, method="COMPLETE")
    assert days("SELECT CAST(x AS STRING) FROM v") == [("1970-01-01 03:00:00",)]


@pytest.mark.parametrize("trigger", ["COMMIT", "SCHEDULE EVERY 1 SECOND"])
def test_it_is_refreshed_by_itself_unless_paused(days, eventually, trigger):
    days(f"CREATE MATERIALIZED VIEW v REFRESH AUTO ON {trigger} AS {TOTALS}")
    days("CREATE MATERIALIZED VIEW above REFRESH ON COMMIT AS SELECT sum(n) n FROM v")
    days(f"CREATE MATERIALIZED VIEW paused REFRESH AUTO ON {trigger} AS {TOTALS}")
    days("PAUSE MATERIALIZED VIEW JOB ON paused")
    for rows in (4001, 4002):
        days("INSERT INTO t VALUES ('2025-03-04', 0, 1)")
        eventually(lambda rows=rows: days("SELECT n FROM above") == [(rows,)])
    assert days("SELECT sum(n) FROM paused") < [(4002,)]
    days("RESUME MATERIALIZED VIEW JOB ON paused")
    eventually(lambda: holds(days, TOTALS, "paused"))


def test_a_view_is_fresh_and_is_refreshed_after_a_restart(tmp_path, eventually):
    def ask(server, *statements):
        done = server.mysql("--skip-column-names", "-e", ";".join(statements))
        assert done.returncode == 0, done.stderr
        return done.stdout

    with Server(tmp_path, "--data-dir=state") as server:
        ask(
            server,
            "CREATE DATABASE d; USE d; CREATE TABLE t AS SELECT 1 x UNION ALL SELECT 2",
            "CREATE MATERIALIZED VIEW v REFRESH ON COMMIT AS SELECT sum(x) s FROM t",
        )
    with Server(tmp_path, "--data-dir=state") as server:
        assert "d.v: chosen" in ask(server, "EXPLAIN SELECT sum(x) FROM d.t")
        ask(server, "INSERT INTO d.t VALUES (4)")
        eventually(lambda: ask(server, "SELECT s FROM d.v") == "7\n")


def test_its_statement_makes_it_again(days):
    days(f"""CREATE MATERIALIZED VIEW v (a COMMENT 'it''s', b, c, d)
        REFRESH COMPLETE ON SCHEDULE EVERY 2 HOUR STARTS '2999-01-01 00:00:00' KEY (b) COMMENT 'x'
        DISTRIBUTED BY HASH (b) BUCKETS 2 PROPERTIES ('replication_num' = '1') AS {TOTALS}""")
    ((_, shown),) = days("SHOW CREATE MATERIALIZED VIEW v")
    assert shown == (
        "CREATE MATERIALIZED VIEW `v` (`a` COMMENT 'it\\'s', `b`, `c`, `d`)\n"
        "REFRESH COMPLETE ON SCHEDULE EVERY 2 HOUR STARTS '2999-01-01 00:00:00'\n"
        "DUPLICATE KEY(`b`)\nCOMMENT 'x'\nPARTITION BY (`a`)\nDISTRIBUTED BY HASH(`b`) BUCKETS 2\n"
        f"PROPERTIES (\n'replication_num' = '1'\n)\nAS {TOTALS}"
    )
    days("ALTER MATERIALIZED VIEW v RENAME w")
    days("ALTER MATERIALIZED VIEW w REFRESH ON MANUAL")
    assert days.info("w", "RefreshInfo, SyncWithBaseTables") == ("REFRESH COMPLETE ON MANUAL", 1)
    days(shown)
    assert days("SHOW CREATE MATERIALIZED VIEW v") == [("v", shown)]
    assert days("SHOW TABLES") == [("t",), ("v",), ("w",)]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("INSERT INTO v SELECT * FROM v", "'v' is a materialized view"),
        ("DELETE FROM v WHERE n > 0", "'v' is a materialized view"),
        ("TRUNCATE TABLE v", "'v' is a materialized view"),
        ("ALTER TABLE v DROP COLUMN n", "'v' is a materialized view"),
        ("ALTER TABLE t REPLACE WITH TABLE v", "'v' is a materialized view"),
        ("DROP TABLE v", "use DROP MATERIALIZED VIEW"),
        ("DROP MATERIALIZED VIEW t", "Unknown materialized view 't'"),
        ("REFRESH MATERIALIZED VIEW vv", "Unknown materialized view 'vv'"),
        ("CREATE MATERIALIZED VIEW t REFRESH AUTO AS SELECT 1", "already exists"),
        ("CREATE MATERIALIZED VIEW w REFRESH AUTO AS SELECT @x", "cannot depend on a session's"),
        ("CREATE MATERIALIZED VIEW w REFRESH AUTO AS SELECT user()", "cannot depend on a session"),
        (f"CREATE MATERIALIZED VIEW w PARTITION BY (n) AS {TOTALS}", "in parts by 'n'"),
        (f"CREATE MATERIALIZED VIEW w PARTITION BY (day) AS {TOTALS} LIMIT 5", "in parts by 'day'"),
        (
            "CREATE MATERIALIZED VIEW w PARTITION BY (day) AS SELECT a.day FROM t a, t b LIMIT 1",
            "in parts by 'day'",
        ),
        (
            "CREATE MATERIALIZED VIEW w REFRESH AUTO AS SELECT amount * 9223372036854775807 FROM t",
            "out of range|overflow",
        ),
    ],
)
def test_what_is_refused_changes_nothing(days, statement, message):
    days(f"CREATE MATERIALIZED VIEW v REFRESH AUTO AS {TOTALS}")
    with pytest.raises(pymysql.Error, match=message):
        days(statement)
    assert days("SHOW TABLES") == [("t",), ("v",)]
    assert days.check(ASKED) == {"v": "chosen"}
