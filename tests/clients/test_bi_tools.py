"""Statements of the forms that DBeaver, Grafana, Metabase and Superset send, by their sources.

The tools themselves are not run.
"""

from datetime import date, datetime

import pytest

pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture
def records(connection):
    """Like `query`, with each row as a dictionary, since tools read by label."""

    def run(sql):
        with connection.cursor() as cursor:
            cursor.execute(sql)
            labels = [column[0] for column in cursor.description]
            return [dict(zip(labels, row, strict=True)) for row in cursor]

    return run


def test_dbeaver(query, records, create_lake):
    assert [row["Support"] for row in records("SHOW ENGINES")] == ["DEFAULT"]
    (charset,), (collation,) = records("SHOW CHARSET"), records("SHOW COLLATION")
    assert (collation["Charset"], collation["Default"]) == (charset["Charset"], "Yes")
    assert charset["Default collation"] == collation["Collation"]
    assert records("SHOW VARIABLES LIKE 'lower_case_table_names'")[0]["Value"] == "0"
    assert dict(query("SHOW GLOBAL STATUS"))["Threads_connected"] == "1"
    assert query("SHOW PLUGINS") == query("SHOW TRIGGERS FROM shop") == []
    (status,) = records("SHOW TABLE STATUS FROM `shop` LIKE 'items'")
    assert (status["Engine"], status["Rows"], status["Comment"]) == ("OLAP", 3, "for sale")
    assert records("SHOW FULL TABLES FROM shop WHERE Tables_in_shop LIKE 'ch%'") == [
        {"Tables_in_shop": "cheap", "Table_type": "VIEW"}
    ]
    assert [row["Alive"] for row in records("SHOW BACKENDS")] == ["true"]

    query(create_lake)
    assert [(row["CatalogName"], row["Type"]) for row in records("SHOW CATALOGS")][1:] == [
        ("lake", "files")
    ]
    query("SWITCH `lake`")
    assert query("SELECT CURRENT_CATALOG()") == [("lake",)]
    columns = records(
        "SELECT * FROM information_schema.COLUMNS WHERE TABLE_SCHEMA='shop' AND TABLE_NAME='items' "
        "ORDER BY ORDINAL_POSITION"
    )
    assert [(row["COLUMN_NAME"], row["DATA_TYPE"]) for row in columns] == [
        ("id", "bigint"),
        ("name", "text"),
    ]


def test_metabase(query, as_ada):
    assert as_ada("SHOW GRANTS FOR CURRENT_USER()")
    assert as_ada(
        """SELECT c.column_name AS name, c.ordinal_position - 1 AS `database-position`,
            upper(c.data_type) AS `database-type`, c.extra = 'auto_increment',
            (c.column_default IS NULL OR lower(c.column_default) = 'null') AND c.is_nullable = 'NO',
            c.column_key = 'PRI', nullif(c.column_comment, ''), c.generation_expression <> ''
        FROM information_schema.columns AS c
        WHERE c.table_schema NOT IN ('information_schema', 'performance_schema', 'sys', 'mysql')
            AND lower(c.table_name) IN ('items')
        ORDER BY c.table_name, c.ordinal_position LIMIT 2"""
    ) == [("id", 0, "BIGINT", 0, 1, 1, None, 0), ("name", 1, "VARCHAR", 0, 0, 0, "on the label", 0)]
    keys = """SELECT a.table_name, a.column_name, a.referenced_table_name
        FROM information_schema.key_column_usage a
        JOIN information_schema.table_constraints b
            USING (constraint_schema, constraint_name, table_name)
        WHERE b.constraint_type = '{}' AND a.constraint_schema = database()"""
    assert as_ada(keys.format("FOREIGN KEY")) == []
    assert as_ada(keys.format("PRIMARY KEY")) == [("items", "id", None)]

    query("SET @@session.time_zone = 'Asia/Kolkata'")
    assert query(
        """SELECT @@GLOBAL.time_zone = @@system_time_zone, time_format(
            timediff(now(), convert_tz(now(), @@session.time_zone, '+00:00')), '%H:%i')"""
    ) == [(1, "05:30")]
    # 29 February 2024 was a Thursday, and the 60th day of its year.
    assert query(
        """SELECT str_to_date(concat(yearweek(seen), ' Sunday'), '%X%V %W'),
            makedate(year(seen), 60) FROM items WHERE id = 1"""
    ) == [(date(2024, 2, 25), date(2024, 2, 29))]


def test_superset(query, records):
    assert [row["CatalogName"] for row in records("SHOW CATALOGS") if row["IsCurrent"]] == [
        "internal"
    ]
    assert [row["Null"] for row in records("SHOW COLUMNS FROM shop.staff")] == ["YES"] * 3
    assert query(
        """SELECT DATE(DATE_SUB(seen, INTERVAL DAYOFWEEK(seen) - 1 DAY)),
            MAKEDATE(YEAR(seen), 1) + INTERVAL QUARTER(seen) QUARTER - INTERVAL 1 QUARTER,
            DATE_ADD(DATE(seen), INTERVAL (HOUR(seen) * 60 + MINUTE(seen)) MINUTE),
            DATE_FORMAT(seen, '%Y-%m-01') FROM items WHERE id = 1"""
    ) == [(date(2024, 2, 25), date(2024, 1, 1), datetime(2024, 2, 29, 1, 2), "2024-02-01")]


def test_grafana(query):
    query("SET time_zone = '+00:00'")
    assert query("SELECT DISTINCT TABLE_SCHEMA from information_schema.TABLES ORDER BY 1") == [
        ("information_schema",),
        ("shop",),
        ("vault",),
    ]
    assert query(
        "SELECT column_name, data_type FROM information_schema.columns "
        "WHERE table_schema = database() AND table_name = 'cheap' ORDER BY column_name"
    ) == [("id", "bigint"), ("name", "text")]
    # 2024-02-29 01:00:00 UTC is 19,782 days and an hour after 1970.
    assert query(
        """SELECT UNIX_TIMESTAMP(seen) DIV 300 * 300 AS "time", count(*) AS "value" FROM items
        WHERE seen BETWEEN FROM_UNIXTIME(1709000000) AND FROM_UNIXTIME(1710000000)
        GROUP BY 1 ORDER BY 1"""
    ) == [(19_782 * 86_400 + 3600, 1)]
