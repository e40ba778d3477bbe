"""The limits of prepared statements, and the packets that no well-behaved driver sends."""

import struct

import pymysql
import pytest
from pymysql.constants import COMMAND, FIELD_TYPE

MEGABYTE = 2**20
WITH_CURSOR = 1


class Statement:
    """Speaks the binary protocol over PyMySQL's connection."""

    def __init__(self, connection, sql):
        self.connection = connection
        answer = self.ask(COMMAND.COM_STMT_PREPARE, sql)
        self.id, *counts = struct.unpack_from("<xIHH", answer)
        for _ in filter(None, counts):
            self.read_until_eof()

    def ask(self, command, payload):
        self.connection._execute_command(command, payload)
        return self.connection._read_packet().get_all_data()

    def tell(self, command, payload=b""):
        self.connection._execute_command(command, struct.pack("<I", self.id) + payload)

    def read_until_eof(self):
        payloads = []
        while not (packet := self.connection._read_packet()).is_eof_packet():
            payloads.append(packet.get_all_data())
        return payloads

    def start(self, parameters=b"", flags=0):
        self.tell(COMMAND.COM_STMT_EXECUTE, struct.pack("<BI", flags, 1) + parameters)
        self.read_until_eof()

    def execute(self, field_type=None, value=b"", sign=0):
        """With one parameter. Returns the bytes of the one value that comes back."""
        types = b"\0" if field_type is None else bytes([1, field_type, sign])
        self.start(b"\0" + types + value)
        (row,) = self.read_until_eof()
        return row[2:]

    def fetch(self, count):
        self.tell(COMMAND.COM_STMT_FETCH, struct.pack("<I", count))
        return self.read_until_eof()

    def send_long_data(self, data, parameter=0):
        self.tell(COMMAND.COM_STMT_SEND_LONG_DATA, struct.pack("<H", parameter) + data)


def refused(pattern):
    return pytest.raises(pymysql.MySQLError, match=pattern)


@pytest.fixture
def echo(connection):
    return Statement(connection, "SELECT CAST(? AS TEXT)")


def test_each_encoding_of_a_parameter(echo):
    for field_type, value, sign, text in [
        (FIELD_TYPE.TINY, b"\xff", 0, "-1"),
        (FIELD_TYPE.TINY, b"\xff", 0x80, "255"),
        (FIELD_TYPE.YEAR, struct.pack("<H", 2024), 0x80, "2024"),
        (FIELD_TYPE.INT24, struct.pack("<i", -70000), 0, "-70000"),
        (FIELD_TYPE.LONGLONG, b"\xff" * 8, 0x80, str(2**64 - 1)),
        (FIELD_TYPE.FLOAT, struct.pack("<f", 0.1), 0, "0.1"),
        (FIELD_TYPE.DOUBLE, struct.pack("<d", float("-inf")), 0, "-Infinity"),
        (FIELD_TYPE.VAR_STRING, b"\3a\0b", 0, "a\0b"),
        (FIELD_TYPE.NEWDECIMAL, b"\x061.2E+3", 0, "1200"),
        (FIELD_TYPE.NEWDECIMAL, b"\x04-.50", 0, "-0.50"),
        (FIELD_TYPE.TIMESTAMP, struct.pack("<BHBB", 4, 2024, 2, 29), 0, "2024-02-29 00:00:00"),
        (FIELD_TYPE.TIME, b"\0", 0, "00:00:00"),
        (FIELD_TYPE.TIME, struct.pack("<BBIBBB", 8, 1, 2, 3, 4, 5), 0, "-51:04:05"),
    ]:
        assert echo.execute(field_type, value, sign)[1:].decode() == text


def test_a_negative_time_has_its_sign_apart(connection):
    time = struct.pack("<BBIBBBI", 12, 1, 4, 4, 0, 1, 500_000)
    assert Statement(connection, "SELECT ?").execute(FIELD_TYPE.TIME, time) == time


def test_bad_parameters_are_errors(echo):
    with refused("1210.*not sent the types"):
        echo.execute()
    for field_type, value, error in [
        (FIELD_TYPE.LONG, b"\1", "cut short"),
        (FIELD_TYPE.VAR_STRING, b"\xfe" + b"\xff" * 8, "cut short"),
        (FIELD_TYPE.NEWDECIMAL, b"\x03abc", "not a decimal"),
        (FIELD_TYPE.NEWDECIMAL, b"\0", "not a decimal"),
        (FIELD_TYPE.DATE, b"\0", "no date 0000-00-00"),
        (FIELD_TYPE.DATE, struct.pack("<BHBB", 4, 2023, 2, 29), "no date 2023-02-29"),
        (FIELD_TYPE.DATETIME, struct.pack("<BHBBBBB", 7, 2023, 1, 1, 24, 0, 0), "no time 24:00"),
        (FIELD_TYPE.TIME, struct.pack("<BBIBBB", 8, 0, 2**32 - 1, 0, 0, 0), "838:59:59"),
    ]:
        with refused(f"Parameter 1: .*{error}"):
            echo.execute(field_type, value)
    echo.tell(COMMAND.COM_STMT_CLOSE)
    with refused("1243"):
        echo.execute(FIELD_TYPE.TINY, b"\1")


def test_long_data_lasts_for_one_execution_or_until_a_reset(echo):
    echo.send_long_data(b"ab")
    echo.send_long_data(b"c")
    assert echo.execute(FIELD_TYPE.STRING) == b"\3abc"
    echo.send_long_data(b"lost")
    echo.ask(COMMAND.COM_STMT_RESET, struct.pack("<I", echo.id))
    assert echo.execute(value=b"\1x") == b"\1x"
    echo.send_long_data(b"a", parameter=1)
    with refused("1210.*parameter 2, of 1"):
        echo.execute(value=b"\1x")


def test_what_a_connection_holds_is_limited(connection, echo):
    for _ in range(18):
        echo.send_long_data(bytes(15 * MEGABYTE))
    with refused("1037.*256.0 MB"):
        echo.execute(FIELD_TYPE.STRING)
    assert echo.execute(FIELD_TYPE.STRING, b"\1x") == b"\1x"

    wide = "SELECT repeat('x', 10000 + number % 2) FROM numbers('number' = '1000000000')"
    cursor = Statement(connection, wide)
    cursor.start(flags=WITH_CURSOR)
    assert len(cursor.fetch(3)) == 3
    assert echo.execute(value=b"\1y") == b"\1y"
    with refused("1037.*still open when another statement began.*256.0 MB"):
        cursor.fetch(1)
    with refused("1421"):
        cursor.fetch(1)


def test_the_numbers_of_statements_and_parameters_are_limited(connection):
    def with_parameters(count):
        return Statement(connection, f"SELECT 1 IN ({', '.join('?' * count)})")

    first = with_parameters(65_535)
    with refused("1390.*65535"):
        with_parameters(65_536)
    for _ in range(16_381):
        Statement(connection, "COMMIT")
    with refused("1461.*16382"):
        Statement(connection, "COMMIT")
    first.tell(COMMAND.COM_STMT_CLOSE)
    assert Statement(connection, "COMMIT").id != first.id


def test_a_parameter_outside_a_prepared_statement_is_refused(query):
    with refused("1235.*outside a prepared statement"):
        query("SELECT ?")


def test_several_statements_can_be_turned_on_and_off(connection, echo):
    echo.ask(COMMAND.COM_SET_OPTION, b"\0\0")
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1; SELECT 2")
        assert cursor.nextset()
        assert cursor.fetchall() == ((2,),)
    echo.ask(COMMAND.COM_SET_OPTION, b"\1\0")
    with refused("1064"):
        connection.query("SELECT 1; SELECT 2")
