"""Each way in, as a function that runs one statement as one user, on a connection of its own.

It raises Denied for a lack of privilege, and passes over any other failure of the statement.
"""

import contextlib
import re

import pyarrow as pa
import pymysql
from pymysql.constants import COMMAND

from tests.access.shop import DENIALS, User
from tools.flight import FlightSession, command
from tools.server import login_of

SYNTAX = 1064


class Denied(Exception):
    pass


def judge(code):
    assert code != SYNTAX
    if code in DENIALS:
        raise Denied


@contextlib.contextmanager
def mysql_connection(server, user):
    with User(server, user) as opened:
        try:
            yield opened
        except pymysql.MySQLError as error:
            judge(error.args[0])


@contextlib.contextmanager
def flight_session(server, user):
    with FlightSession(server, user) as session:
        try:
            yield session
        except pa.ArrowException as error:
            judge(int(re.search(r"ERROR (\d+)", str(error))[1]))


def by_mysql(server, user, sql):
    with mysql_connection(server, user) as opened:
        opened(sql)


def by_mysql_prepared(server, user, sql):
    with mysql_connection(server, user) as opened:
        connection = opened.connection
        connection._execute_command(COMMAND.COM_STMT_PREPARE, sql)
        answer = connection._read_packet().get_all_data()
        has_columns = answer[5:7] != b"\0\0"
        while has_columns and not connection._read_packet().is_eof_packet():
            pass
        connection._execute_command(COMMAND.COM_STMT_EXECUTE, answer[1:5] + b"\0\1\0\0\0")
        connection._read_packet()


def by_http(server, user, sql):
    reply = server.http("POST", "/api/query", sql.encode(), login_of(user))
    assert reply.status != 403 or reply.json()["errorCode"] in DENIALS
    judge(reply.json().get("errorCode"))


def by_flight(server, user, sql):
    with flight_session(server, user) as session:
        session.query(sql)


def by_flight_update(server, user, sql):
    with flight_session(server, user) as session:
        descriptor = pa.flight.FlightDescriptor.for_command(command("CommandStatementUpdate", sql))
        writer, reader = session.client.do_put(descriptor, pa.schema([]), session.options)
        writer.done_writing()
        reader.read()
        writer.close()


WAYS = {
    way.__name__.removeprefix("by_"): way
    for way in (by_mysql, by_mysql_prepared, by_http, by_flight, by_flight_update)
}
