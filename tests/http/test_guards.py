"""Other sites' pages, tokens, and requests that are malformed, too large or too slow."""

import http.client
import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tools.places import ROOT
from tools.server import HOST, ROOT_LOGIN

POST = f"POST /api/query HTTP/1.1\r\nHost: localhost\r\nAuthorization: {ROOT_LOGIN}\r\n".encode()


def reply_to(server, request):
    with socket.create_connection((HOST, server.http_port), timeout=60) as client:
        client.sendall(request)
        response = http.client.HTTPResponse(client)
        response.begin()
        return response.status, json.loads(response.read())["msg"]


def token_of(client):
    return {"Authorization": f"Bearer {client.http('POST', '/api/login').json()['data']['token']}"}


def test_only_the_servers_own_page_may_call_it(server, root):
    own = f"{HOST}:{server.http_port}"
    for headers in [
        {"Origin": "null"},
        {"Origin": f"http://{HOST}:1"},
        {"Origin": f"http://{own}.site.example"},
        {"Origin": f"http://{own}", "Sec-Fetch-Site": "same-site"},
        {"Origin": "http://site.example", "Host": "site.example"},
    ]:
        assert root.http("POST", "/api/query", "DROP DATABASE shop", headers).status == 403, headers
    headers = {"Origin": f"http://{own}", "Sec-Fetch-Site": "same-origin"}
    assert root.http("POST", "/api/query", "USE shop", headers).status == 200
    preflight = root.http("OPTIONS", "/api/query", headers={"Origin": "http://site.example"})
    assert "Access-Control-Allow-Origin" not in preflight.headers


def test_a_server_for_other_machines_takes_any_name_but_not_without_a_password(tmp_path):
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && "$@"', "-"]
    if subprocess.run([*isolated, "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("it needs `ip`, and leave to make a network namespace")
    program = [sys.executable, "-m", "tests.http.exposed_server", tmp_path]
    assert json.loads(subprocess.check_output([*isolated, *program], cwd=ROOT)) == {
        "password, by name": 200,
        "no password, by name": 401,
        "no password, by address": 200,
        "password, from another site": 403,
    }


def test_a_token_ends_with_a_logout_a_new_password_or_a_lock(root, clerk, client_of, server):
    def status(token):
        return clerk.http("POST", "/api/query", "SELECT 1", token).status

    first, second = token_of(clerk), token_of(clerk)
    reply = clerk.http("POST", "/api/query", "SELECT current_user()", first).json()
    assert reply["results"][0]["rows"] == [["'clerk'@'%'"]]
    assert clerk.http("POST", "/api/login", headers=first).status == 401
    clerk.http("POST", "/api/logout", headers=first)
    assert (status(first), status(second)) == (401, 200)
    root.run("ALTER USER clerk IDENTIFIED BY 'other'")
    third = token_of(client_of(server, "clerk", "other"))
    assert (status(second), status(third)) == (401, 200)
    root.run("ALTER USER clerk ACCOUNT_LOCK")
    assert status(third) == 401


def test_a_token_serves_one_address_and_an_account_has_only_so_many(server, root):
    tokens = [token_of(root) for _ in range(33)]
    assert [root.http("GET", "/api/nodes", None, t).status for t in tokens[:2]] == [401, 200]
    elsewhere = http.client.HTTPConnection(HOST, server.http_port, source_address=("127.0.0.2", 0))
    elsewhere.request("GET", "/api/nodes", headers=tokens[1])
    assert elsewhere.getresponse().status == 401


@pytest.mark.parametrize(
    ("request_", "status", "words"),
    [
        (b"\x00\xff garbage\r\n\r\n", 400, "malformed"),
        (b"GET /" + b"a" * 9000 + b" HTTP/1.1\r\n\r\n", 414, "an address of over 8192"),
        (POST + b"".join(b"h%d: %s\r\n" % (n, b"v" * 200_000) for n in range(6)), 400, "a head"),
        (POST + b"Content-Length: 67108865\r\n\r\n", 413, "limit of 64 MB"),
        (POST + b"Content-Length: many\r\n\r\n", 400, "Content-Length must be a whole number"),
        (POST + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n", 400, "chunks"),
        (POST + b"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", 400, "malformed"),
    ],
    ids=["garbage", "address", "head", "length", "no length", "chunks", "two framings"],
)
def test_a_bad_request_is_refused_without_waiting_for_the_rest(server, request_, status, words):
    found, message = reply_to(server, request_)
    assert (found, words in message) == (status, True), message
    assert server.http("POST", "/api/query", b"SELECT 1").status == 200


def test_a_body_in_chunks_has_the_same_limit(server):
    assert server.http("POST", "/api/query", [b" " * 2**20] * 65).status == 413


def test_stalled_clients_are_dropped_and_hold_nobody_up(server):
    def is_dropped(start, trickle):
        """Before the minute for which a connection may be idle."""
        with socket.create_connection((HOST, server.http_port), timeout=0.5) as client:
            client.sendall(start)
            deadline = time.monotonic() + 45
            while time.monotonic() < deadline:
                try:
                    client.sendall(trickle)
                    if not client.recv(4096) and not trickle:
                        return True
                    time.sleep(0.1)
                except TimeoutError:
                    continue
                except ConnectionError:
                    return True
            return False

    stalls = [
        (b"", b""),
        (b"GET / HTTP/1.1\r\nHost: localhost\r\nSlow: ", b"x"),
        (POST + b"Content-Length: 9\r\n\r\nSELECT", b""),
        (b"PUT /x HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999\r\n\r\n", b"x"),
    ]
    with ThreadPoolExecutor(len(stalls)) as pool:
        outcomes = [pool.submit(is_dropped, *stall) for stall in stalls]
        assert server.http("POST", "/api/query", b"SELECT 1").status == 200
        assert not any(outcome.done() for outcome in outcomes)
        assert [outcome.result() for outcome in outcomes] == [True] * len(stalls)
