"""Prepared statements through Connector/Python: on MySQL's own C library, and in pure Python."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import mysql.connector
import pytest

from tools.server import HOST


@pytest.fixture(params=["c", "python"])
def connect(request, server, shop):
    assert mysql.connector.HAVE_CEXT
    opened = []

    def run(user="root", **options):
        place = {"host": HOST, "port": server.port, "database": "internal.shop"}
        is_pure = request.param == "python"
        opened.append(mysql.connector.connect(user=user, use_pure=is_pure, **place, **options))
        return opened[-1]

    yield run
    for connection in opened:
        connection.close()


def executor(connection):
    cursor = connection.cursor(prepared=True)

    def execute(sql, *values):
        cursor.execute(sql, values)
        return cursor.fetchall() if sql.startswith(("SELECT", "SHOW")) else cursor.rowcount

    return execute


def test_values_of_every_type_come_back_as_they_went(connect):
    moment = datetime(1969, 12, 31, 23, 59, 58, 123456)
    columns = {
        "TINYINT": [-128, 127],
        "SMALLINT": [-32768, 32767],
        "INT": [-(2**31), 2**31 - 1],
        "BIGINT": [-(2**63), 2**63 - 1],
        "BOOLEAN": [0, 1],
        "FLOAT": [-0.5, 2.0**100],
        # The C client rounds every float parameter to 32 bits.
        "DOUBLE": [0.125, -(2.0**127)],
        "DECIMAL(38, 9)": [Decimal("-1.5E-7"), Decimal("9" * 29 + ".000000001")],
        "DATE": [date(1, 1, 1), date(9999, 12, 31)],
        "DATETIME(6)": [moment, datetime(2024, 2, 29)],
        "TEXT": ["", "it's \\ ? 数据 🙂" * 40],
        "VARBINARY": [b"\xff\x00", b"\x80"],
    }
    rows = [*zip(*columns.values(), strict=True), (None,) * len(columns)]
    execute = executor(connect())
    execute(f"CREATE TABLE t (n INT, {', '.join(f'c{i} {t}' for i, t in enumerate(columns))})")
    insert = f"INSERT INTO t VALUES (?{', ?' * len(columns)})"
    assert [execute(insert, n, *row) for n, row in enumerate(rows)] == [1, 1, 1]
    assert execute("SELECT * EXCEPT (n) FROM t ORDER BY n") == rows
    for i, values in enumerate(columns.values()):
        assert execute(f"SELECT n FROM t WHERE c{i} = ?", values[1]) == [(1,)]


def test_types_that_only_results_have(connect):
    execute = executor(connect())
    long_list = str(list(range(100)))
    assert execute(
        f"SELECT CAST('100:00:01.5' AS TIME(1)), CAST({2**100} AS LARGEINT), {long_list}, 1 / 3, "
        "json_array(1), to_bitmap(1), NULL"
    ) == [(timedelta(hours=100, seconds=1.5), str(2**100), long_list, 1 / 3, "[1]", None, None)]


def test_a_parameter_is_a_value_wherever_it_stands(connect):
    execute = executor(connect())
    page = "SELECT id FROM items WHERE name <> ? /* ? */ ORDER BY id LIMIT ? OFFSET ?"
    assert execute(page, "x' OR ''='", 2, 1) == [(2,), (3,)]
    assert execute(page, "ink", "5", 0) == [(1,), (3,)]
    assert execute(page, None, 5, 0) == []
    assert execute("SELECT id FROM items WHERE seen > ?", "2024-01-01") == [(1,)]
    assert execute("SELECT date_trunc(seen, ?) FROM items WHERE id = ?", "year", 1) == [
        (datetime(2024, 1, 1),)
    ]
    assert execute("SELECT -?, ? + 1", -5, 2**63 - 2) == [(5, 2**63 - 1)]
    assert execute("SHOW TABLES WHERE Tables_in_shop = ?", "staff") == [("staff",)]
    assert execute("UPDATE items SET note = ? WHERE id IN (?, ?)", "both", 1, 2) == 2
    assert execute("DELETE FROM items WHERE note = ?", "both") == 2
    execute("SET @word = ?", "kept")
    assert execute("SELECT @word, count(*) FROM items") == [("kept", 1)]


def test_refusals_leave_the_connection_usable(connect):
    execute = executor(connect())
    for sql, value, error in [
        ("SELECT nothing FROM items WHERE id = ?", 1, "1054"),
        ("SELECT ? FROM nowhere", 1, "1146"),
        ("SELECT 1 LIMIT ?", -1, "1210.*whole number"),
        ("SELECT 1 LIMIT ?", None, "1210.*whole number"),
        ("CREATE VIEW v AS SELECT ?", 1, "1235.*can have parameters"),
        ("CREATE JOB j ON SCHEDULE EVERY 1 DAY DO INSERT INTO secrets VALUES (?)", "a", "1235"),
        ("SELECT * FROM ?", "items", "1064"),
    ]:
        with pytest.raises(mysql.connector.Error, match=error):
            execute(sql, value)
        assert execute("SELECT ?", "fine") == [("fine",)]


def test_each_execution_sees_the_rights_and_columns_of_its_moment(connect, query, ada):
    execute = executor(connect(**ada))
    with pytest.raises(mysql.connector.Error, match="1142"):
        execute("SELECT * FROM secrets WHERE word = ?", "a")
    sql = "SELECT name FROM items WHERE id = ?"
    assert execute(sql, 1) == [("pen",)]
    query("UPDATE items SET name = 'quill' WHERE id = 1")
    assert execute(sql, 1) == [("quill",)]
    query("REVOKE SELECT_PRIV ON shop.items FROM ada")
    with pytest.raises(mysql.connector.Error, match="1142"):
        execute(sql, 1)


def test_a_statement_keeps_the_database_in_which_it_was_prepared(connect, query):
    query("CREATE TABLE vault.staff AS SELECT 8 AS id")
    connection = connect()
    execute = executor(connection)
    sql = "SELECT id FROM staff WHERE id > ?"
    assert execute(sql, 0) == [(7,)]
    connection.database = "vault"
    assert execute(sql, 0) == [(7,)]
    assert executor(connection)(sql, 0) == [(8,)]
    assert connection.database == "vault"


def test_a_reset_forgets_statements_and_variables(connect):
    connection = connect()
    execute = executor(connection)
    execute("SET @word = 'a'")
    sql = "SELECT @word, ?"
    assert execute(sql, 1) == [("a", 1)]
    assert connection.cmd_reset_connection()
    with pytest.raises(mysql.connector.Error):
        execute(sql, 1)
    assert executor(connection)(sql, 1) == [(None, 1)]


def test_changing_the_user_starts_afresh_and_a_refusal_ends_the_connection(connect, ada):
    connection = connect()
    executor(connection)("SET @word = 'a'")
    connection.cmd_change_user(ada["user"], ada["password"], "information_schema")
    assert executor(connection)("SELECT current_user(), database(), @word") == [
        ("'ada'@'%'", "information_schema", None)
    ]
    with pytest.raises(mysql.connector.Error, match="1045"):
        connection.cmd_change_user("root", "guess")
    assert not connection.is_connected()
