"""Servers that refuse, go away or fall silent, queries that are stopped, and the pool."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pymysql
import pytest

from tools.proxy import Relay

# Nothing of it can be left to the server.
READ_ALL = "SELECT sum(length(md5(concat(n)))) FROM {}"


@pytest.fixture
def remote(remote):
    remote.sql(
        f"CREATE VIEW endless AS {remote.endless}",
        f"CREATE VIEW silent AS {remote.silent}",
        "CREATE VIEW one AS SELECT 1 AS n",
    )
    return remote


@pytest.fixture
def reading(server, remote, eventually):
    """Reads a view on a connection of its own. It gives that, and the future of the query."""

    @contextmanager
    def start(view, catalog="r"):
        with ThreadPoolExecutor(1) as thread, server.connect(read_timeout=120) as other:
            sql = READ_ALL.format(f"{catalog}.{remote.database}.{view}")
            running = thread.submit(other.query, sql)
            eventually(lambda: running.done() or remote.is_reading(view))
            yield other, running

    return start


def test_a_wrong_password_names_the_catalog(remote, query):
    denied = "(password authentication failed|Access denied)"
    with pytest.raises(pymysql.Error, match=f"test_connection.* failed: .*{denied}"):
        query(remote.create_catalog("w", password="wrong-one"))
    query(remote.create_catalog("w", password="wrong-one", test_connection="false"))
    with pytest.raises(pymysql.Error, match=rf"Catalog \W+w\W+.*{denied}") as raised:
        query(f"SELECT * FROM w.{remote.database}.one")
    assert "wrong-one" not in str(raised.value)


def test_a_server_killed_in_mid_scan_is_an_error_and_then_reconnected(remote, query, reading):
    with reading("endless") as (_, running):
        remote.crash()
        try:
            with pytest.raises(pymysql.Error, match=r"Catalog \W+r\W"):
                running.result()
            with pytest.raises(pymysql.Error, match=r"Catalog \W+r\W"):
                query("SELECT * FROM one")
        finally:
            remote.server.start()
    assert query("SELECT * FROM one") == [(1,)]


def test_a_session_that_is_ended_there_is_an_error(remote, query, reading):
    with reading("endless") as (_, running):
        for number, is_running in remote.sessions().items():
            if is_running:
                remote.end_session(number)
        with pytest.raises(pymysql.Error, match=r"Catalog \W+r\W"):
            running.result()
    assert query("SELECT * FROM one") == [(1,)]


def test_an_idle_connection_that_has_died_is_replaced(remote, query, counter):
    assert counter("SELECT * FROM one", "connections opened") == 0
    for number in remote.sessions():
        remote.end_session(number)
    assert query("SELECT * FROM one") == [(1,)]


@pytest.mark.parametrize("view", ["endless", "silent"])
def test_kill_stops_the_query_there(remote, query, reading, eventually, view):
    with reading(view) as (other, running):
        query(f"KILL QUERY {other.thread_id()}")
        with pytest.raises(pymysql.Error) as raised:
            running.result()
    assert raised.value.args[0] == 1317
    eventually(lambda: not any(remote.sessions().values()))


def test_a_limit_that_stays_here_stops_the_query_there(remote, query, eventually):
    assert len(query("SELECT n FROM endless WHERE length(md5(concat(n))) >= 0 LIMIT 3")) == 3
    eventually(lambda: not any(remote.sessions().values()))


def test_connections_are_reused_also_under_a_limit(remote, query):
    query("SELECT * FROM one")
    before = remote.sessions().keys()
    for _ in range(20):
        assert len(query("SELECT n FROM endless LIMIT 3")) == 3
    assert remote.sessions().keys() == before


def test_one_connection_serves_a_join(remote, query):
    query(remote.create_catalog("single", connection_pool_max_size="1"))
    one = f"single.{remote.database}.one"
    assert query(f"SELECT * FROM {one} a, {one} b") == [(1, 1)]


def test_a_full_pool_says_so(remote, query, reading):
    limits = {"connection_pool_max_size": "1", "connection_pool_max_wait_time": "100"}
    query(remote.create_catalog("small", **limits))
    one = f"small.{remote.database}.one"
    with reading("silent", "small") as (other, _):
        try:
            with pytest.raises(pymysql.Error, match="Catalog 'small': All its 1 connections"):
                query(f"SELECT * FROM {one}")
        finally:
            query(f"KILL QUERY {other.thread_id()}")


def test_a_silent_server_ends_at_the_socket_timeout(remote, query):
    # Three seconds in each driver's unit, within which the login must also succeed.
    timeout = 3 if remote.scheme == "postgresql" else 3000
    query(remote.create_catalog("s", f"socketTimeout={timeout}"))
    with pytest.raises(pymysql.Error, match="Catalog 's': The server has not answered in time"):
        query(READ_ALL.format(f"s.{remote.database}.silent"))


def test_a_cut_connection_is_never_a_short_result(remote, query, reading):
    with Relay(remote.server.port) as relay:
        query(remote.create_catalog("far", port=relay.port))
        with reading("endless", "far") as (_, running):
            relay.cut()
            with pytest.raises(pymysql.Error, match="Catalog 'far': "):
                running.result()


def test_the_next_address_is_tried(remote, query, dead_port):
    port = f"{dead_port},127.0.0.1:{remote.server.port}"
    query(remote.create_catalog("two", port=port))
    assert query(f"SELECT * FROM two.{remote.database}.one") == [(1,)]


def test_an_error_after_some_rows_fails_the_query(postgresql, query):
    postgresql.sql("CREATE VIEW v AS SELECT 1 / (20000 - i) AS n FROM generate_series(1, 20000) i")
    with pytest.raises(pymysql.Error, match="Catalog 'r': division by zero"):
        query(READ_ALL.format("v"))
