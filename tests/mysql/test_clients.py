"""Logging in and querying with the real `mysql` client and with PyMySQL."""

import socket
from datetime import date, datetime, timedelta
from decimal import Decimal

import pymysql
import pytest
from pymysql.constants import CLIENT, COMMAND

from tools.server import HOST

PLUGINS = ["caching_sha2_password", "mysql_native_password", "sha256_password"]
FULL_FRAME = 0xFFFFFF


def connect_with(plugin, server, **login):
    class Connection(pymysql.Connection):
        """PyMySQL has no option for this: it takes whichever plugin the greeting names."""

        def _request_authentication(self):
            self._auth_plugin_name = plugin
            super()._request_authentication()

    return Connection(host=HOST, port=server.port, **login)


@pytest.mark.parametrize("plugin", PLUGINS)
def test_the_mysql_client_logs_in_only_as_root_without_a_password(server, plugin):
    ask = [f"--default-auth={plugin}", "-Ne", "SELECT user()"]
    assert server.mysql(*ask).stdout == "'root'@'127.0.0.1'\n"
    assert "ERROR 1045 (28000)" in server.mysql("--password=guess", *ask).stderr
    assert "Access denied for user 'ada'" in server.mysql("--user=ada", *ask).stderr


@pytest.mark.parametrize("plugin", PLUGINS)
def test_pymysql_logs_in_only_as_root_without_a_password(server, plugin):
    with connect_with(plugin, server, user="root") as connection:
        connection.ping()
        assert connection.cursor().execute("SELECT 1") == 1
    with pytest.raises(pymysql.OperationalError, match=r"1045.*using password: YES"):
        connect_with(plugin, server, user="root", password="guess")
    with pytest.raises(pymysql.OperationalError, match=r"1045.*using password: NO"):
        connect_with(plugin, server, user="ada")


def test_choosing_a_database_at_login_and_after(server, query, create_lake):
    query(create_lake)
    script = "SELECT count(*) FROM items;\nuse hr\nSELECT id FROM staff;"
    assert server.mysql("-N", "--database=lake.shop", script=script).stdout == "3\n7\n"
    with pytest.raises(pymysql.OperationalError, match=r"1049.*Did you mean 'shop'"):
        server.connect(database="lake.shp")


def test_the_mysql_clients_status_command(server):
    done = server.mysql(script="status\n")
    assert done.stderr == ""
    for text in ("5.7.99 Tarn", "root", "utf8mb4", "Uptime:", "Threads: 1"):
        assert text in done.stdout


def test_values_arrive_with_their_types(connection):
    values = {
        "true": 1,
        "CAST(-128 AS TINYINT)": -128,
        "CAST(300 AS SMALLINT)": 300,
        "-9223372036854775808": -(2**63),
        "CAST(5 AS LARGEINT)": "5",
        "CAST(-1.5 AS DECIMAL(15, 2))": Decimal("-1.50"),
        "CAST(0.5 AS FLOAT)": 0.5,
        "1 / 3": 1 / 3,
        "DATE '2024-02-29'": date(2024, 2, 29),
        "CAST('2024-02-29 01:02:03.25' AS DATETIME(3))": datetime(2024, 2, 29, 1, 2, 3, 250000),
        "'né 数据 🙂'": "né 数据 🙂",
        "CAST('-100:00:01' AS TIME)": -timedelta(hours=100, seconds=1),
        "json_array(1)": "[1]",
        "to_bitmap(1)": None,
        "''": "",
        "NULL": None,
        "CAST(NULL AS INT)": None,
    }
    cursor = connection.cursor()
    cursor.execute(f"SELECT {', '.join(values)}")
    assert list(map(repr, cursor.fetchone())) == list(map(repr, values.values()))


def test_a_parameter_stays_text(connection):
    text = 'it\'s "a"; \\ -- /* \0 \r\n \x1a %_ \\% `'
    cursor = connection.cursor()
    cursor.execute("SELECT %s", [text])
    assert cursor.fetchall() == ((text,),)


def test_strings_at_each_boundary_of_the_length_code_and_the_frame(query):
    # A row is four bytes of length and then the text, so it fills a frame exactly at 4 below.
    for size in (250, 251, 65535, 65536, FULL_FRAME - 5, FULL_FRAME - 4, FULL_FRAME + 1):
        assert query(f"SELECT '{'x' * size}' AS t") == [("x" * size,)]


def test_a_statement_that_exactly_fills_a_frame(query):
    assert query("SELECT 1".ljust(FULL_FRAME - 1)) == [(1,)]


def test_a_statement_over_the_limit_is_refused(query):
    ((limit,),) = query("SELECT @@max_allowed_packet")
    with pytest.raises(pymysql.OperationalError, match=r"1153.*max_allowed_packet is 64"):
        query("SELECT 1".ljust(limit))
    assert query("SELECT 1".ljust(limit - 1)) == [(1,)]


def test_the_connection_outlives_errors(query):
    for sql, code in [
        ("SELEC 1", 1064),
        ("", 1065),
        ("SELECT 1; SELECT 2", 1064),
        ("MERGE", 1235),
    ]:
        with pytest.raises(pymysql.MySQLError, match=rf"^\({code}"):
            query(sql)
    assert query("SELECT 1;") == [(1,)]


def test_an_error_after_some_rows_is_not_taken_for_the_end(connection, query):
    cursor = connection.cursor(pymysql.cursors.SSCursor)
    # One worker takes the numbers in order, so rows are sent before a sum overflows.
    query("SET parallel_pipeline_task_num = 1")
    cursor.execute(f'SELECT {2**63 - 1_000_000} + number FROM numbers("number" = "2000000")')
    with pytest.raises(pymysql.MySQLError, match="1690"):
        cursor.fetchall()
    assert query("SELECT 1") == [(1,)]


def test_several_statements_in_one_query_stop_at_the_first_error(server):
    with server.connect(client_flag=CLIENT.MULTI_STATEMENTS) as connection:
        cursor = connection.cursor()
        cursor.execute("SELECT ';'; SET batch_size = 7; SELECT nothing; SET batch_size = 8")
        assert cursor.fetchall() == ((";",),)
        assert cursor.nextset()
        with pytest.raises(pymysql.MySQLError, match="1054"):
            cursor.nextset()
        cursor.execute("SELECT @@batch_size")
        assert cursor.fetchall() == ((7,),)


def test_the_status_flags_follow_autocommit(connection, query):
    for wanted in (True, False):
        connection.autocommit(wanted)
        assert connection.get_autocommit() == wanted
        assert query("SELECT @@autocommit") == [(wanted,)]
    connection.begin()
    connection.commit()
    connection.rollback()


def test_commands_that_pymysql_has_no_method_for(connection, query, create_lake):
    def send(command, argument=""):
        connection._execute_command(command, argument)
        return connection._read_packet()

    query(create_lake)
    connection.select_db("lake.shop")
    assert b"\x05items\x02id" in send(COMMAND.COM_FIELD_LIST, "items\0").get_all_data()
    assert b"\x05items\x04name" in connection._read_packet().get_all_data()
    assert connection._read_packet().is_eof_packet()

    query("SET batch_size = 7")
    reset_connection = 0x1F
    assert send(reset_connection).is_ok_packet()
    assert query("SELECT @@batch_size = @@global.batch_size, database()") == [(1, "shop")]

    for command, code in [(COMMAND.COM_STMT_PREPARE, 1065), (COMMAND.COM_DEBUG, 1047)]:
        with pytest.raises(pymysql.MySQLError, match=str(code)):
            send(command)


def test_a_login_that_is_cut_short_gets_an_error(server, query):
    with socket.create_connection((HOST, server.port)) as client, client.makefile("rb") as answer:
        answer.read(int.from_bytes(answer.read(4)[:3], "little"))
        client.sendall(b"\x02\x00\x00\x01ab")
        assert b"cut short" in answer.read()
    assert query("SELECT 1") == [(1,)]


def test_a_script_may_have_comments_between_its_statements(server):
    done = server.mysql("--skip-column-names", script="-- first\nSELECT 1;\n# then\nSELECT 2;\n")
    assert (done.stdout, done.stderr) == ("1\n2\n", "")
