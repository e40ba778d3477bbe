"""The server under many, slow, killed and vanishing clients, and its start and stop."""

import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pymysql
import pytest
from pymysql.constants import COMMAND
from pymysql.cursors import SSCursor

from tools.server import HOST, Server

MAX_CONNECTIONS = 1024
ENDLESS_ROWS = 'SELECT number FROM numbers("number" = "1000000000000000")'


def is_open(query, connection_id):
    try:
        query(f"KILL QUERY {connection_id}")
    except pymysql.MySQLError as error:
        assert error.args[0] == 1094
        return False
    return True


def test_many_clients_each_get_their_own_answers(server):
    def client(size):
        with server.connect() as connection, connection.cursor() as cursor:
            cursor.execute(f"SET batch_size = {size}")
            for _ in range(5):
                cursor.execute(
                    f'SELECT @@batch_size, sum(number) FROM numbers("number" = "{size}")'
                )
                assert cursor.fetchall() == ((size, size * (size - 1) // 2),)

    with ThreadPoolExecutor(64) as pool:
        list(pool.map(client, range(1000, 1200)))


def test_clients_past_the_limit_are_told_so(server, eventually):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with ExitStack() as clients:
        for _ in range(MAX_CONNECTIONS):
            clients.enter_context(server.connect(ssl_disabled=True))
        with pytest.raises(pymysql.OperationalError, match=r"1040.*the limit is 1024"):
            server.connect()
    eventually(lambda: server.mysql("-e", "SELECT 1").returncode == 0)


def test_a_slow_reader_holds_back_only_its_own_query(server, query, eventually, is_computing):
    rows = 30_000_000
    with server.connect() as slow:
        slow._execute_command(COMMAND.COM_QUERY, ENDLESS_ROWS)
        eventually(lambda: not is_computing(server.process))
        assert query(f'SELECT count(*) FROM numbers("number" = "{rows}")') == [(rows,)]
        # Far more than all the buffers on the way hold, so the query must have woken again.
        assert len(slow._rfile.read(100 << 20)) == 100 << 20


def test_a_long_result_arrives_whole(connection):
    cursor = connection.cursor(SSCursor)
    cursor.execute('SELECT number FROM numbers("number" = "300000") ORDER BY number DESC')
    assert [number for (number,) in cursor] == list(reversed(range(300_000)))


def test_kill_query_keeps_the_connection(server, query, endless_query, eventually, is_computing):
    with server.connect() as victim, ThreadPoolExecutor() as pool:
        running = pool.submit(victim.cursor().execute, endless_query)
        eventually(lambda: is_computing(server.process))
        query(f"KILL QUERY {victim.thread_id()}")
        assert running.exception().args == (1317, "Query execution was interrupted")
        query(f"KILL QUERY {victim.thread_id()}")
        assert victim.cursor().execute("SELECT connection_id()") == 1


def test_kill_closes_the_connection(server, query, endless_query, eventually, is_computing):
    with server.connect() as victim, ThreadPoolExecutor() as pool:
        running = pool.submit(victim.cursor().execute, endless_query)
        eventually(lambda: is_computing(server.process))
        query(f"KILL CONNECTION {victim.thread_id()}")
        assert "Lost connection" in str(running.exception())
        eventually(lambda: not is_open(query, victim.thread_id()))


def test_a_client_that_vanishes_takes_its_query_along(
    server, endless_query, eventually, is_computing
):
    client = server.connect()
    client._execute_command(COMMAND.COM_QUERY, endless_query)
    eventually(lambda: is_computing(server.process))
    client._force_close()
    eventually(lambda: not is_computing(server.process))


def test_timeouts_close_idle_and_stalled_connections(server, eventually):
    def clients():
        return server.mysql(script="status\n").stdout.partition("Threads: ")[2].split()[0]

    with (
        server.connect(init_command="SET wait_timeout = 1") as idle,
        server.connect(init_command="SET net_write_timeout = 1") as stalled,
        server.connect() as patient,
    ):
        stalled._execute_command(COMMAND.COM_QUERY, ENDLESS_ROWS)
        eventually(lambda: clients() == "2")
        patient.ping()
        with pytest.raises(pymysql.OperationalError):
            idle.cursor().execute("SELECT 1")


def test_sigterm_stops_it_whatever_its_clients_do(server, endless_query, eventually, is_computing):
    with (
        server.connect() as busy,
        server.connect() as stalled,
        server.connect(),
        socket.create_connection((HOST, server.port)),
    ):
        stalled._execute_command(COMMAND.COM_QUERY, ENDLESS_ROWS)
        busy._execute_command(COMMAND.COM_QUERY, endless_query)
        eventually(lambda: is_computing(server.process))
        assert server.stop() == 0


def test_it_listens_only_on_loopback(server, tarn):
    # The ports are taken, so that not even a broken check could open one to the network.
    ports = [f"--{kind}-port={server.port}" for kind in ("mysql", "http", "flight")]
    done = tarn("serve", "--host", "0.0.0.0", *ports)
    assert done.returncode == 1
    assert "root has no password" in done.stderr


def test_a_port_in_use_is_named(server, tarn):
    done = tarn("serve", "--mysql-port", str(server.port))
    assert done.returncode == 1
    assert f"Cannot listen on 127.0.0.1:{server.port}: Address already in use" in done.stderr


def test_by_default_sql_sees_the_working_directory_less_the_data_directory(warehouse):
    def count(server, path):
        return server.mysql("-Ne", f"SELECT count(*) FROM '{path}/data.parquet'")

    with Server(warehouse / "shop", "--data-dir=orders") as server:
        assert count(server, "items").stdout == "3\n"
        for forbidden in ("orders", "../hr/staff"):
            assert "ERROR 1227" in count(server, forbidden).stderr


def test_a_query_over_the_memory_limit_fails_alone(tmp_path):
    hungry = 'SELECT count(DISTINCT concat(number, "x")) FROM numbers("number" = "100000000")'
    with Server(tmp_path, "--memory-limit=32MB") as server:
        assert "--memory-limit" in server.mysql("-e", hungry).stderr
        assert server.mysql("-Ne", "SELECT 1").stdout == "1\n"
