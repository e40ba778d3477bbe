"""Statements, updates and prepared statements, through the ADBC driver."""

from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import flight

from tools.flight import FlightSession, command


@pytest.fixture
def shop(cursor):
    """A cursor in the database `shop`, which has the empty table `t`."""
    for sql in ("CREATE DATABASE shop", "USE shop"):
        assert cursor.execute(sql).fetch_arrow_table() == pa.table({"StatusResult": ["0"]})
    # A client need not fetch the result of such a statement.
    cursor.execute("CREATE TABLE t (id INT, name VARCHAR(5), day DATE) UNIQUE KEY (id)")
    return cursor


def test_updates_count_their_rows(shop):
    shop.executemany("INSERT INTO t (id) VALUES (1), (2), (3)", None)
    assert shop.rowcount == 3
    shop.executemany("UPDATE t SET name = ? WHERE id >= ?", [("a", 1), ("b", 3)])
    assert shop.rowcount == 4
    shop.adbc_statement.set_sql_query("DELETE FROM t WHERE id = 2")
    assert shop.adbc_statement.execute_update() == 1
    assert shop.execute("SELECT id, name FROM t ORDER BY id").fetchall() == [(1, "a"), (3, "b")]


def test_many_rows_of_an_insert_are_one_commit(shop):
    rows = [(id, None if id % 3 else f"n{id}", date.fromordinal(id + 1)) for id in range(5000)]
    insert = "INSERT INTO t VALUES (?, ?, ?)"
    with pytest.raises(shop.connection.Error, match="too long"):
        shop.executemany(insert, [*rows, (-1, "too long", None)])
    assert shop.execute("SELECT count(*) FROM t").fetchall() == [(0,)]
    shop.executemany(insert, rows)
    assert shop.rowcount == len(rows)
    assert shop.execute("SELECT * FROM t ORDER BY id").fetchall() == rows


def test_a_prepared_query_runs_again_and_for_each_row_of_parameters(cursor):
    sql = 'SELECT number FROM numbers("number" = "100") WHERE number >= ? ORDER BY 1 LIMIT ?'
    assert cursor.adbc_prepare(sql).types == [pa.string()] * 2
    assert cursor.execute(sql, (7, 2)).fetchall() == [(7,), (8,)]
    assert cursor.execute(sql, ("98", 5)).fetchall() == [(98,), (99,)]
    many = pa.table({"from": [50, 1000, 3], "limit": [1, 1, 2]})
    assert cursor.execute(sql, many).fetchall() == [(50,), (3,), (4,)]
    with pytest.raises(cursor.connection.Error, match="Row 2 of the parameters .* other types"):
        cursor.execute("SELECT ?", pa.table({"n": [1, 2**40]})).fetchall()


def test_parameters_have_a_count_and_a_limit(shop):
    for given in (None, (1,), (1, 2, 3)):
        with pytest.raises(shop.connection.Error, match="has 2 parameters, and was given"):
            shop.execute("SELECT ?, ?", given)
    with pytest.raises(shop.connection.Error, match="has 1 parameters, and was given 0"):
        shop.executemany("INSERT INTO t (id) VALUES (?)", None)
    with pytest.raises(shop.connection.Error, match="may bind 1000000 values"):
        shop.executemany("INSERT INTO t (id) VALUES (?)", pa.table({"id": pa.nulls(1_000_001)}))


def test_a_schema_is_given_without_running_the_statement(shop, session):
    assert shop.adbc_execute_schema("SELECT id, day AS d FROM t") == pa.schema(
        {"id": pa.int32(), "d": pa.date32()}
    )
    drop = flight.FlightDescriptor.for_command(
        command("CommandStatementQuery", "DROP TABLE shop.t")
    )
    assert session.client.get_schema(drop, session.options).schema.names == ["StatusResult"]
    assert session.query("SELECT name FROM shop.t") == pa.table({"name": pa.array([], pa.string())})


def test_an_export_has_ended_when_execute_returns(cursor, tmp_path):
    rows = 'SELECT number FROM numbers("number" = "100000")'
    cursor.execute(f"{rows} INTO OUTFILE 'file://{tmp_path}/out_' FORMAT AS PARQUET")
    assert sum(pq.read_metadata(file).num_rows for file in tmp_path.glob("out_*")) == 100_000


def test_errors_have_fitting_statuses(shop, adbc, query, endless_query):
    query("CREATE USER ada")
    for connection, sql, status, message in [
        (shop.connection, "SELEC 1", "INVALID_ARGUMENT", r"ERROR 1064 \(42000\)"),
        (shop.connection, "SELECT * FROM tt", "NOT_FOUND", "ERROR 1146.*Did you mean 't'"),
        (shop.connection, "CREATE DATABASE shop", "ALREADY_EXISTS", "ERROR 1007"),
        (shop.connection, f"SELECT * FROM `{'é' * 9000}`", "NOT_FOUND", r"ERROR 1146.*éé\.\.\."),
        (
            shop.connection,
            endless_query.replace("SELECT", "SELECT /*+ SET_VAR(query_timeout = 1) */"),
            "TIMEOUT",
            "ERROR 3024",
        ),
        (adbc("ada"), "SELECT * FROM shop.t", "UNAUTHORIZED", "ERROR 1142"),
    ]:
        with (
            connection.cursor() as cursor,
            pytest.raises(connection.Error, match=message) as raised,
        ):
            cursor.execute(sql)
        assert raised.value.status_code.name == status


def test_an_error_after_some_rows_is_not_taken_for_the_end(session):
    fails = "if(number = 900000, number * 9223372036854775807, 0)"
    session.query("SET parallel_pipeline_task_num = 1")
    reader = session.fetch(session.start(f'SELECT {fails} FROM numbers("number" = "1000000")'))
    assert reader.read_chunk().data.num_rows > 0
    with pytest.raises(pa.ArrowInvalid, match="ERROR 1690"):
        reader.read_all()


def test_load_data_local_does_not_read_the_servers_files(shop, server, tmp_path):
    (tmp_path / "rows.csv").write_text("1\ta\t2024-01-01\n")
    with (
        FlightSession(server) as session,
        pytest.raises(pa.ArrowNotImplementedError, match="cannot send a client's file"),
    ):
        session.query(f"LOAD DATA LOCAL INFILE '{tmp_path}/rows.csv' INTO TABLE shop.t")


def test_session_options_are_the_catalog_the_database_and_the_variables(adbc, query, create_lake):
    query(create_lake)
    connection = adbc()
    assert connection.adbc_current_catalog == "internal"
    connection.adbc_current_catalog = "lake"
    connection.adbc_current_db_schema = "shop"
    assert connection.adbc_current_db_schema == "shop"
    option = "adbc.flight.sql.session.option."
    connection.adbc_connection.set_options(**{f"{option}time_zone": "Asia/Tokyo"})
    assert connection.adbc_connection.get_option(f"{option}time_zone") == "Asia/Tokyo"
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*), @@time_zone FROM items")
        assert cursor.fetchall() == [(3, "Asia/Tokyo")]
    for name, fault in [("schema", "invalid value"), ("time_zoon", "invalid name")]:
        with pytest.raises(connection.Error, match=fault):
            connection.adbc_connection.set_options(**{option + name: "nowhere"})
