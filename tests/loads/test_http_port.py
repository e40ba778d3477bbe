"""The HTTP port itself: who may use it, its limits, and how it starts and stops."""

import http.client
import json
import socket
import subprocess

import pytest

from tools.places import TARN
from tools.server import HOST


def test_a_path_that_nothing_serves_is_named(server):
    reply = server.http("GET", "/no/such%20thing")
    assert (reply.status, reply.json()["msg"]) == (404, "There is nothing at /no/such%20thing")


@pytest.mark.parametrize(
    ("login", "message"),
    [
        ("", "Log in with Basic authentication"),
        ("Basic ???", "Log in with Basic authentication"),
        ("Basic cm9vdDp4", "Access denied for user 'root'@'127.0.0.1' (using password: YES)"),
        ("Basic YW5uOg==", "Access denied for user 'ann'@'127.0.0.1' (using password: NO)"),
    ],
)
def test_the_logins_are_those_of_the_mysql_port(server, login, message):
    reply = server.http("GET", "/metrics", headers={"Authorization": login})
    assert reply.status == 401
    assert reply.headers["WWW-Authenticate"].startswith("Basic")
    assert message in reply.json()["msg"]


def test_no_other_sites_page_is_answered(server):
    for headers in [
        {"Origin": "https://site.example"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "site.example:8030"},
        {"Host": "127.0.0.1.site.example"},
    ]:
        assert server.http("PUT", "/x", b"x", headers).status == 403, headers
    for headers in [{"Host": "LocalHost:1"}, {"Host": "[::1]:1"}, {"Sec-Fetch-Site": "none"}]:
        assert server.http("PUT", "/x", b"x", headers).status == 404, headers


def test_a_header_is_not_unescaped(server):
    assert "'a%41%'" in server.http("GET", "/", headers={"Host": "a%41%"}).json()["msg"]


def test_a_body_in_an_unknown_coding_is_not_taken_for_an_empty_one(server, query):
    query("CREATE DATABASE coded")
    query("CREATE TABLE coded.t (n INT)")
    coding = {"Transfer-Encoding": "gzip, chunked"}
    reply = server.stream_load("coded/t", b"1\r\n7\r\n0\r\n\r\n", **coding)
    assert (reply["Status"], "Transfer-Encoding" in reply["Message"]) == ("Fail", True)


def test_headers_have_limits(server):
    assert server.http("GET", "/x", headers={"columns": "c" * 250_000}).status == 404
    reply = server.http("GET", "/", headers={f"h{n}": "v" for n in range(101)})
    assert reply.status == 400
    assert "over 100 headers" in reply.json()["msg"]


def test_a_refused_request_is_not_asked_for_its_body(server):
    with socket.create_connection((HOST, server.http_port)) as client:
        client.sendall(
            b"PUT / HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
            b"Content-Length: 9\r\n\r\n"
        )
        head, body = client.makefile("rb").read().split(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 401")
    assert json.loads(body)["code"] == 401


def test_the_server_stops_while_clients_are_connected(server):
    idle = http.client.HTTPConnection(HOST, server.http_port)
    idle.connect()
    with socket.create_connection((HOST, server.http_port)) as halfway:
        halfway.sendall(b"PUT / HTTP/1.1\r\nHost: loc")
        assert server.stop() == 0
    idle.close()


def test_a_port_that_was_asked_for_must_be_free(server, tarn):
    done = tarn("serve", "--mysql-port", "0", "--http-port", str(server.http_port))
    assert done.returncode == 1
    assert f"Cannot listen on {HOST}:{server.http_port}" in done.stderr


def test_the_default_port_may_be_taken(tmp_path):
    # An address of its own keeps this test apart from any Tarn that runs on the machine.
    host = "127.80.30.1"
    with (
        socket.create_server((host, 8030)),
        subprocess.Popen(
            [TARN, "serve", "--host", host, "--mysql-port", "0"],
            cwd=tmp_path,
            stderr=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        log = ""
        for line in process.stderr:
            log += line
            if "Listening for MySQL clients" in line:
                process.terminate()
    assert process.returncode == 0
    assert f"Going on without HTTP. Cannot listen on {host}:8030" in log
