"""A real PostgreSQL and a real MySQL, each as the catalog `r` with an empty current database."""

import itertools
import re

import pytest

from tests.sql_text import sum_counter
from tools import postgres as pg
from tools.loopback import HOST
from tools.minio import sql_properties
from tools.mysql import Mysql

NUMBERS = itertools.count()


class Remote:
    def create_catalog(self, name, parameters="", port=None, **properties):
        login = {"type": "jdbc", "user": pg.USER, "password": pg.PASSWORD}
        url = f"jdbc:{self.scheme}://{HOST}:{port or self.server.port}/{self.path}?{parameters}"
        every = {**login, "jdbc_url": url, **properties}
        return f"CREATE CATALOG {name} PROPERTIES ({sql_properties(every)})"

    def quote(self, name):
        return self.mark + name.replace(self.mark, 2 * self.mark) + self.mark


class RemotePostgres(Remote):
    scheme = "postgresql"
    mark = '"'
    database = "public"
    endless = "SELECT g::int8 AS n FROM (SELECT generate_series(1, 10000000000) g) s"
    silent = "SELECT pg_sleep(1000)::text AS n"

    def __init__(self, server):
        self.server = server
        self.url = server.new_database()
        self.path = self.url.rpartition("/")[2]

    def sql(self, *statements):
        """The rows of the last, as lists of texts."""
        return [line.split("|") for line in self.server.sql(";".join(statements), self.url)]

    def sessions(self):
        """The ids of Tarn's, and whether each is running a statement."""
        rows = self.sql(
            "SELECT pid, state FROM pg_stat_activity "
            "WHERE application_name = 'tarn' AND datname = current_database()"
        )
        return {number: state == "active" for number, state in rows}

    def is_reading(self, view):
        return self.sql(
            "SELECT 1 FROM pg_stat_activity WHERE application_name = 'tarn' AND state = 'active' "
            f"AND query LIKE '%COPY%{view}%'"
        )

    def end_session(self, number):
        self.sql(f"SELECT pg_terminate_backend({number}, 60000)")

    def crash(self):
        self.server.stop(crash=True)


class RemoteMysql(Remote):
    scheme = "mysql"
    mark = "`"
    # Each table depends on the one before, so that the first row comes at once.
    endless = "SELECT t0.n FROM (SELECT 1 AS n) t0, " + ", ".join(
        f"JSON_TABLE(if(t{i}.n < 0, '[]', '{list(range(100))}'), '$[*]' COLUMNS (n INT PATH '$')) "
        f"t{i + 1}"
        for i in range(5)
    )
    silent = "SELECT SLEEP(1000) AS n"

    def __init__(self, server):
        self.server = server
        self.path = self.database = f"d{next(NUMBERS)}"
        with server.connect() as connection:
            connection.query(f"CREATE DATABASE {self.database}")

    def sql(self, *statements):
        with self.server.connect(database=self.database, conv={}, autocommit=None) as connection:
            cursor = connection.cursor()
            for statement in ("SET sql_mode = '', time_zone = '+00:00'", *statements):
                cursor.execute(statement)
            return [list(row) for row in cursor.fetchall()]

    def sessions(self):
        rows = self.sql("SHOW PROCESSLIST")
        return {row[0]: row[4] != "Sleep" for row in rows if row[1] == pg.USER}

    def is_reading(self, view):
        queries = [row[7] or "" for row in self.sql("SHOW FULL PROCESSLIST")]
        return any(text.startswith("SELECT `") and view in text for text in queries)

    def end_session(self, number):
        self.sql(f"KILL {number}")

    def crash(self):
        self.server.kill()


@pytest.fixture(scope="session")
def mysql_server(tmp_path_factory):
    with Mysql(tmp_path_factory.mktemp("mysql")) as running:
        with running.connect() as connection:
            connection.query(f"CREATE USER {pg.USER} IDENTIFIED BY '{pg.PASSWORD}'")
            connection.query(f"GRANT ALL ON *.* TO {pg.USER}")
            # None of these may change what Tarn reads.
            connection.query(
                "SET PERSIST sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH', "
                "time_zone = '+05:00', sql_auto_is_null = 1"
            )
        yield running


def attach(remote, query):
    query(remote.create_catalog("r"))
    query(f"USE r.{remote.database}")
    return remote


@pytest.fixture
def postgresql(postgres, query):
    return attach(RemotePostgres(postgres), query)


@pytest.fixture
def mysql(mysql_server, query):
    return attach(RemoteMysql(mysql_server), query)


@pytest.fixture(params=["postgresql", "mysql"])
def remote(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def explain(query):
    return lambda sql: "\n".join(line for (line,) in query(f"EXPLAIN {sql}"))


@pytest.fixture
def sent(explain):
    """The SQL that EXPLAIN says a query's one scan sends."""

    def find(sql):
        (text,) = re.findall(r"remote: (.*)", explain(sql))
        return text

    return find


@pytest.fixture
def counter(query):
    return lambda sql, name: sum_counter(query(f"EXPLAIN ANALYZE {sql}"), name)


@pytest.fixture
def types(query):
    return lambda table: {name: kind for name, kind, *_ in query(f"DESC {table}")}
