"""information_schema: what it opens, and what each user sees. tests/sql/session has its columns."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pymysql
import pytest

COLUMNS = "SELECT table_name, column_name FROM lake.information_schema.columns"


@pytest.fixture
def damaged_lake(query, create_lake, warehouse):
    """Opening shop.orders gives a warning, so a query without one has not opened it."""
    (warehouse / "shop" / "orders" / "data.parquet").write_bytes(b"PAR1 and then nothing")
    query(create_lake)


@pytest.mark.parametrize(
    ("condition", "tables"),
    [
        ("table_schema = 'shop' AND table_name = 'items'", {"items"}),
        ("TABLE_SCHEMA = 'hr'", {"staff"}),
        ("table_name LIKE 'it%' AND ordinal_position > 0", {"items"}),
        ("upper(table_schema) IN ('HR', 'SHOP') AND table_name <> 'orders'", {"items", "staff"}),
        ("table_schema = 'hr' OR table_name = 'items'", {"items", "staff"}),
        ("table_name IS NULL", set()),
    ],
)
def test_only_the_tables_that_a_filter_leaves_are_opened(query, damaged_lake, condition, tables):
    assert {table for table, _ in query(f"{COLUMNS} WHERE {condition}")} == tables
    assert query("SHOW WARNINGS") == []


def test_a_damaged_table_gives_a_warning_only_where_it_matters(query, damaged_lake):
    listed = query(f"{COLUMNS} WHERE table_schema <> 'information_schema'")
    assert {table for table, _ in listed} == {"items", "staff"}
    ((level, _, message),) = query("SHOW WARNINGS")
    assert level == "Warning"
    assert re.search(r"Table 'shop.orders'.*data.parquet", message)
    listed = query("SELECT * FROM lake.information_schema.tables WHERE table_schema = 'shop'")
    assert [row[:4] for row in listed] == [
        ("lake", "shop", "items", "BASE TABLE"),
        ("lake", "shop", "orders", "BASE TABLE"),
    ]
    assert query("SHOW WARNINGS") == []


def test_the_shell_prints_a_querys_warning_once(tarn, create_lake, damaged_lake):
    done = tarn("sql", "-e", f"{create_lake}; {COLUMNS}; SHOW WARNINGS")
    assert (done.returncode, done.stderr.count("Warning: Table 'shop.orders'")) == (0, 1)


def test_a_table_of_a_kind_that_cannot_be_read_gives_a_warning(query, create_lake, warehouse):
    log = warehouse / "hr" / "future" / "_delta_log"
    log.mkdir(parents=True)
    schema = json.dumps({"type": "struct", "fields": []})
    actions = [
        {"protocol": {"minReaderVersion": 99, "minWriterVersion": 99}},
        {"metaData": {"id": "a", "schemaString": schema, "partitionColumns": []}},
    ]
    (log / f"{0:020}.json").write_text("\n".join(map(json.dumps, actions)))
    query(create_lake)
    assert query(f"{COLUMNS} WHERE table_schema = 'hr'") == [("staff", "id")]
    ((level, code, message),) = query("SHOW WARNINGS")
    assert (level, code) == ("Warning", 1235)
    assert message.startswith("Table 'hr.future'")


def test_each_catalog_has_its_own_which_hides_the_sources(query, create_lake, warehouse, shop):
    (warehouse / "hr").rename(warehouse / "INFORMATION_SCHEMA")
    query(create_lake)
    schemata = "SELECT catalog_name, schema_name FROM information_schema.schemata ORDER BY 2"
    assert [name for _, name in query(schemata)] == ["information_schema", "shop", "vault"]
    query("USE lake.INFORMATION_SCHEMA")
    assert query(schemata) == [("lake", "information_schema"), ("lake", "shop")]
    assert query("SELECT database(), count(*) FROM Schemata") == [("information_schema", 2)]
    with pytest.raises(pymysql.MySQLError, match="1146"):
        query("SELECT * FROM staff")


def test_a_user_sees_only_what_was_granted(as_ada, query):
    def listed(columns, table):
        place = "table_schema <> 'information_schema'"
        return sorted(as_ada(f"SELECT {columns} FROM information_schema.{table} WHERE {place}"))

    assert as_ada("SHOW DATABASES") == [("information_schema",), ("shop",)]
    assert listed("table_name, table_rows", "tables") == [("items", 3), ("staff", None)]
    assert listed("table_name, column_name, ordinal_position", "columns")[6:] == [
        ("staff", "name", 2)
    ]
    for table in ["statistics", "key_column_usage", "table_constraints", "partitions"]:
        assert listed("DISTINCT table_name", table) == [("items",)]
    assert listed("table_name, privilege_type", "table_privileges") == [("items", "SELECT")]
    assert listed("table_name, column_name", "column_privileges") == [("staff", "name")]
    assert as_ada("SHOW INDEX FROM staff") == []
    for statement in ["INDEX FROM secrets", "TABLE STATUS FROM vault", "CREATE DATABASE vault"]:
        with pytest.raises(pymysql.MySQLError, match="Access denied"):
            as_ada(f"SHOW {statement}")

    query("GRANT LOAD_PRIV ON shop.* TO ada")
    assert listed("table_name, column_name", "column_privileges") == [("staff", "name")]

    query("CREATE ROW POLICY p ON items AS RESTRICTIVE TO ada USING (id = 1)")
    assert listed("DISTINCT table_rows, data_length, update_time", "tables") == [(None,) * 3]
    assert listed("table_name", "partitions") == []


def test_a_views_query_needs_its_own_privilege_and_shows_no_secret(as_ada, query):
    query("CREATE VIEW hidden AS SELECT 's3.secret_key' = 'the key' AS w")
    definitions = "SELECT table_name, view_definition FROM information_schema.views"
    assert as_ada(definitions) == []
    query("GRANT DROP_PRIV ON shop.cheap TO ada")
    assert as_ada(definitions) == [("cheap", "")]
    query("GRANT SHOW_VIEW_PRIV ON shop.cheap TO ada")
    assert as_ada(definitions) == [("cheap", "SELECT id, name FROM items WHERE price < 10")]
    assert "the key" not in dict(query(definitions))["hidden"]


def test_neither_a_view_nor_a_cache_lends_another_users_sight(as_ada, query):
    sql = "SELECT table_name FROM information_schema.tables WHERE table_schema = 'vault'"
    query(f"CREATE VIEW names AS {sql}")
    query("GRANT SELECT_PRIV ON shop.names TO ada")
    for run, seen in [(query, [("gold",)]), (as_ada, [])]:
        run("SET enable_sql_cache = true")
        assert run(sql) == run("SELECT * FROM names") == seen
    with pytest.raises(pymysql.MySQLError, match="materialized view"):
        query(f"CREATE MATERIALIZED VIEW kept BUILD IMMEDIATE REFRESH COMPLETE AS {sql}")


def test_the_process_list_shows_what_can_be_killed(as_ada, query, endless_query, eventually):
    ((own,),) = as_ada("SELECT connection_id()")
    assert [row[:2] for row in as_ada("SHOW PROCESSLIST")] == [(own, "ada")]
    sql = f"{endless_query} /* {'long ' * 20}*/"
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(as_ada, sql)
        try:
            eventually(lambda: query("SHOW PROCESSLIST WHERE User = 'ada' AND Command = 'Query'"))
            (row,) = query(f"SHOW FULL PROCESSLIST WHERE Id = {own}")
            assert (row[2], row[3], row[7]) == ("127.0.0.1", "shop", sql)
            assert query(f"SHOW PROCESSLIST WHERE Id = {own}")[0][7] == sql[:100]
        finally:
            query(f"KILL QUERY {own}")
        with pytest.raises(pymysql.MySQLError, match="1317"):
            running.result()
    idle = f"SELECT command, info FROM information_schema.processlist WHERE id = {own}"
    assert query(idle) == [("Sleep", None)]


def test_every_table_and_listing_can_be_read(connection, query, shop):
    for (table,) in query("SHOW TABLES FROM information_schema"):
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT * FROM information_schema.{table}")
            labels = [column[0] for column in cursor.description]
        assert labels == [row[0] for row in query(f"DESC information_schema.{table}")]
    for subject in ["EVENTS", "PROCEDURE STATUS WHERE Db = 'shop'", "FUNCTION STATUS LIKE 'f%'"]:
        assert query(f"SHOW {subject}") == []
    assert [row[:5] + row[9:11] for row in query("SHOW KEYS IN items IN shop")] == [
        ("items", 0, "PRIMARY", 1, "id", "", ""),
        ("items", 1, "by_name", 1, "name", "YES", "INVERTED"),
    ]
    assert [row[0] for row in query("SHOW COLUMNS FROM items WHERE `Null` = 'NO'")] == ["id"]
    assert [name for name, _ in query("SHOW SESSION STATUS LIKE 'UP%'")] == ["Uptime"]
