"""Requests that are malformed, too large or never finished, and clients past the limit."""

import contextlib
import random
import select
import socket

import pyarrow as pa
import pymysql
import pytest
from pyarrow import flight

from tools.certificates import tls_flags
from tools.flight import FlightSession, command
from tools.server import HOST, Server

HTTP2_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\x00\x00\x00\x04\x00\x00\x00\x00\x00"
# The start of a record of 4 KB, which holds a ClientHello.
TLS_START = b"\x16\x03\x01\x10\x00\x01\x00\x0f\xfc"
PROTOCOL_41, TLS, SECURE_CONNECTION = 1 << 9, 1 << 11, 1 << 15


def packet(payload):
    return len(payload).to_bytes(3, "little") + b"\x01" + payload


ASK_FOR_TLS = packet((PROTOCOL_41 | TLS | SECURE_CONNECTION).to_bytes(4, "little") + bytes(28))


def call(port, sent=b""):
    client = socket.create_connection((HOST, port))
    client.sendall(sent)
    return client


def has_ended(client):
    """Drops what has arrived."""
    with contextlib.suppress(ConnectionError):
        while select.select([client], [], [], 0)[0]:
            if not client.recv(65536):
                return True
        return False
    return True


def last_words(client):
    with client, client.makefile("rb") as answer:
        return answer.read()


def test_a_login_has_a_time_limit_however_it_is_drawn_out(tmp_path, eventually):
    with (
        Server(tmp_path, *tls_flags(tmp_path)) as server,
        server.connect() as mysql_user,
        FlightSession(server) as flight_user,
        contextlib.ExitStack() as opened,
    ):
        beginnings = [
            (server.port, b"\x00\x80\x00\x01"),
            (server.port, ASK_FOR_TLS + TLS_START),
            (server.http_port, TLS_START),
            (server.flight_port, TLS_START),
            # A frame of 16 KB, of a type that a server must ignore.
            (server.flight_port, HTTP2_PREFACE + b"\x00\x40\x00\xf0\x00\x00\x00\x00\x00"),
        ]
        ports = (server.port, server.http_port, server.flight_port)
        silent = [opened.enter_context(call(port)) for port in ports]
        stalled = [opened.enter_context(call(*start)) for start in beginnings]
        trickling = [opened.enter_context(call(*start)) for start in beginnings]
        strangers = [*silent, *stalled, *trickling]
        assert mysql_user.cursor().execute("SELECT 1") == 1
        assert not any(map(has_ended, strangers))

        def all_have_ended():
            for client in trickling:
                with contextlib.suppress(ConnectionError):
                    client.send(b"\x00")
            select.select([], [], [], 0.1)
            return all(map(has_ended, strangers))

        eventually(all_have_ended)
        assert mysql_user.cursor().execute("SELECT 1") == 1
        assert flight_user.rows("SELECT 1") == [(1,)]


def test_strangers_give_up_their_places_and_users_do_not(tmp_path, eventually):
    with Server(tmp_path, "--max-connections=2") as server, contextlib.ExitStack() as opened:
        ways = {server.port: server.connect, server.flight_port: lambda: FlightSession(server)}

        def gets_in(port):
            with contextlib.suppress(pymysql.OperationalError, flight.FlightUnavailableError):
                return opened.enter_context(ways[port]())

        users = [gets_in(port) for port in ways]
        strangers = [opened.enter_context(call(port)) for port in ways]
        bystander = opened.enter_context(call(server.http_port))
        for port in ways:
            eventually(lambda port=port: gets_in(port))
        eventually(lambda: all(map(has_ended, strangers)))
        assert not has_ended(bystander)
        for port in ways:
            assert b"Too many connections: the limit is 2" in last_words(call(port))
        assert users[0].cursor().execute("SELECT 1") == 1
        assert users[1].rows("SELECT 1") == [(1,)]


def test_a_bad_mysql_login_is_told_why(server):
    for sent, reason in [
        (packet(bytes(32)), b"protocol 4.1"),
        (ASK_FOR_TLS, b"offers no TLS"),
        (packet(bytes(70_000)), b"64"),
    ]:
        assert reason in last_words(call(server.port, sent)).partition(b"#08S01")[2]


def test_noise_ends_only_its_own_connection(tmp_path):
    noise = random.Random(7)
    login = (PROTOCOL_41 | SECURE_CONNECTION | 0xFFFF0000).to_bytes(4, "little") + bytes(28)
    with Server(tmp_path, *tls_flags(tmp_path)) as server, FlightSession(server) as session:
        for _ in range(30):
            junk = noise.randbytes(noise.randrange(1, 200))
            for port, sent in [
                (server.port, junk),
                (server.port, packet(login + junk)),
                (server.port, ASK_FOR_TLS + junk),
                (server.http_port, b"\x16" + junk),
                (server.flight_port, junk),
                (server.flight_port, b"\x16" + junk),
                (server.flight_port, HTTP2_PREFACE + junk),
            ]:
                with call(port, sent) as client, contextlib.suppress(OSError):
                    client.shutdown(socket.SHUT_WR)
                    last_words(client)
        assert session.rows("SELECT 1") == [(1,)]
        assert server.mysql("-Ne", "SELECT 1").stdout == "1\n"
    assert "error" not in server.log.read_text().lower()


def test_a_bad_flight_request_fails_alone(server):
    with FlightSession(server) as session:
        for request in (b"", b"\xff" * 9, command("CommandOfNoKind")):
            with pytest.raises(pa.ArrowInvalid):
                descriptor = flight.FlightDescriptor.for_command(request)
                session.client.get_flight_info(descriptor, session.options)
            with pytest.raises(pa.ArrowInvalid):
                session.client.do_get(flight.Ticket(request), session.options).read_all()
        with pytest.raises(pa.ArrowException, match="larger than max"):
            session.query("SELECT 1" + " " * (64 << 20))
        assert session.rows("SELECT 1" + " " * (8 << 20)) == [(1,)]
