"""A connection gives up its thread while it is idle, and goes on where it was."""

import contextlib
import http.client
import ssl
from pathlib import Path

import pytest
from pymysql.constants import COMMAND

from tools.certificates import tls_flags
from tools.flight import FlightSession
from tools.server import HOST, Server

CLIENTS = 40


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path, *tls_flags(tmp_path)) as running:
        yield running


def threads_of(server):
    return len(list(Path(f"/proc/{server.process.pid}/task").iterdir()))


def health(connection):
    connection.request("GET", "/api/health")
    with connection.getresponse() as reply:
        reply.read()
        return reply.status, connection.sock.getsockname()


def test_idle_connections_have_no_threads_and_keep_their_state(server, tmp_path, eventually):
    trust = ssl.create_default_context(cafile=tmp_path / "ca.pem")
    with contextlib.ExitStack() as opened:
        clients = []
        opened.enter_context(FlightSession(server))
        at_first = threads_of(server)
        for number in range(CLIENTS):
            mysql = opened.enter_context(server.connect(ssl=trust)).cursor()
            mysql.execute(f"SET @mine = {number}")
            flight = opened.enter_context(FlightSession(server))
            flight.query(f"SET @mine = {number}")
            web = http.client.HTTPSConnection(HOST, server.http_port, context=trust)
            opened.callback(web.close)
            clients.append((mysql, flight, web, health(web)))
        eventually(lambda: threads_of(server) < at_first + CLIENTS // 2)
        for number, (mysql, flight, web, answer) in enumerate(clients):
            mysql.execute("SELECT @mine")
            assert list(mysql) == flight.rows("SELECT @mine") == [(number,)]
            assert health(web) == answer


def test_a_request_that_came_in_the_same_tls_record_as_the_last_is_served(server):
    ping = b"\x01\x00\x00\x00" + bytes([COMMAND.COM_PING])
    with server.connect(read_timeout=60) as connection:
        assert connection._sock.cipher()
        connection._sock.sendall(ping * 2)
        for _ in range(2):
            connection._next_seq_id = 1
            assert connection._read_packet().is_ok_packet()
