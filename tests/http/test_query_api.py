"""SQL over HTTP, in Tarn's form and in Doris's."""

import http.client
import json
import socket
import subprocess
from decimal import Decimal

import pytest

from tools.server import HOST, ROOT_LOGIN

VALUES = r"""SELECT 9223372036854775807, CAST('12345678901234567890.123456789' AS DECIMAL(38, 9)),
    TRUE, NULL, 'a"\\\n\0é', DATE '2024-02-29', [1, 2], CAST('nan' AS DOUBLE)"""
NUMBERS = 'SELECT number FROM numbers("number" = "{}")'
# One thread gives its rows in order, and the last of them overflows.
FAILS_LATE = """SET parallel_pipeline_task_num = 1;
    SELECT number + 9223372036852775808 FROM numbers("number" = "2000001")"""


def test_values_within_others_are_as_they_are_alone(root):
    nested = """SELECT [CAST('nan' AS DOUBLE), NULL, 1.5e0], [x'ff'], map(1, [TRUE], 2, NULL),
        named_struct('a"', CAST('-inf' AS FLOAT), 'b', [[DATE '2024-02-29'], []])"""
    assert root.run(nested)["rows"] == [
        [
            ["NaN", None, 1.5],
            ["ff"],
            {"1": [True], "2": None},
            {'a"': "-Infinity", "b": [["2024-02-29"], []]},
        ]
    ]


def test_values_keep_every_digit(root):
    reply = json.loads(root.query(VALUES).body, parse_float=Decimal)
    (result,) = reply["results"]
    decimal, text = "12345678901234567890.123456789", 'a"\\\n\0é'
    assert result["rows"] == [
        [2**63 - 1, Decimal(decimal), True, None, text, "2024-02-29", [1, 2], "NaN"]
    ]
    assert [column["type"] for column in result["columns"]][:2] == ["bigint", "decimal(38,9)"]
    assert root.run(VALUES, values="text")["rows"] == [
        [str(2**63 - 1), decimal, "1", None, text, "2024-02-29", "[1, 2]", "NaN"]
    ]


def test_curl_sends_a_script_which_runs_in_one_session(server, root):
    script = """USE shop; SET @n = 3; INSERT INTO items VALUES (@n, 'a+b%41');
        SELECT name FROM items WHERE id = 3"""
    url = f"http://{HOST}:{server.http_port}/api/query"
    reply = json.loads(subprocess.check_output(["curl", "-su", "root:", "-d", script, url]))
    assert (reply["code"], reply["catalog"], reply["database"]) == (0, "internal", "shop")
    assert [result.get("affectedRows") for result in reply["results"]] == [0, 0, 1, None]
    assert reply["results"][3]["rows"] == [["a+b%41"]]


def test_a_script_stops_at_its_first_failure(root):
    reply = root.query("SELECT 1; SELECT * FROM nothing; DROP TABLE items", database="shop")
    body = reply.json()
    assert (reply.status, body["code"], body["errorCode"]) == (400, 400, 1146)
    assert [result["rows"] for result in body["results"]] == [[[1]]]
    assert root.run("SELECT count(*) FROM shop.items")["rows"] == [[2]]


def test_a_long_result_is_streamed_whole(root):
    reply = root.query(NUMBERS.format(300_000))
    assert reply.headers["Transfer-Encoding"] == "chunked"
    (result,) = reply.json()["results"]
    assert sorted(result["rows"]) == [[n] for n in range(300_000)]
    assert (result["rowCount"], result["truncated"]) == (300_000, False)


def test_a_client_without_chunks_gets_a_long_result_until_the_connection_ends(server):
    sql = NUMBERS.format(100_000)
    with socket.create_connection((HOST, server.http_port)) as client:
        client.sendall(
            f"POST /api/query HTTP/1.0\r\nHost: localhost\r\nAuthorization: {ROOT_LOGIN}\r\n"
            f"Content-Length: {len(sql)}\r\n\r\n{sql}".encode()
        )
        body = client.makefile("rb").read().split(b"\r\n\r\n")[1]
    assert len(json.loads(body)["results"][0]["rows"]) == 100_000


def test_a_failure_after_the_first_rows_is_in_the_document(root):
    reply = root.query(FAILS_LATE)
    body = reply.json()
    assert (reply.status, body["code"], body["errorCode"]) == (200, 400, 1690)
    assert body["results"][1]["rows"]
    assert "rowCount" not in body["results"][1]


@pytest.mark.parametrize(
    ("sql", "rows", "truncated"),
    [
        (NUMBERS.format(5), 5, False),
        (NUMBERS.format(10**15), 5, True),
        (NUMBERS.format(10**15) + f" LIMIT {10**14}", 5, True),
    ],
)
def test_a_limit_says_whether_rows_were_left_out(root, sql, rows, truncated):
    result = root.run(sql, limit=5)
    assert (len(result["rows"]), result["truncated"]) == (rows, truncated)


def test_a_transaction_must_end_within_its_request(root):
    reply = root.query("BEGIN; INSERT INTO shop.items VALUES (3, 'lost')")
    assert (reply.status, "rolled back" in reply.json()["msg"]) == (400, True)
    root.run("BEGIN; INSERT INTO shop.items VALUES (4, 'kept'); COMMIT")
    assert root.run("SELECT name FROM shop.items WHERE id > 2")["rows"] == [["kept"]]


def test_what_cannot_be_answered_is_named(root):
    for reply, words in [
        (root.query(" -- nothing"), "no statement"),
        (root.query("SELECT 1", limit="-1"), "'limit' must be a whole number"),
        (root.query("SELECT 1", values="xml"), "typed or text"),
        (root.query("SELECT 1", database="none"), "none"),
        (root.query("SELECT unhex('ff')"), "not UTF-8"),
        (root.query("LOAD DATA LOCAL INFILE 'x' INTO TABLE shop.items"), "Use Stream Load"),
        (root.http("GET", "/api/query"), "takes a POST"),
        (root.http("POST", "/api/query/default_cluster/shop", "[1"), "a JSON object"),
        (root.http("POST", "/api/query/default_cluster/shop", {"stmt": 1}), '{"stmt"'),
        (root.http("POST", "/api/query/default_cluster/shop", "[" * 10**6), "over 1000 parts"),
    ]:
        assert reply.status >= 400
        assert words in reply.json()["msg"]


def test_a_client_that_leaves_cancels_its_query(server, root, endless_query, eventually):
    connection = http.client.HTTPConnection(HOST, server.http_port)
    connection.request("POST", "/api/query", endless_query, root.login)
    eventually(root.running)
    connection.close()
    eventually(lambda: not root.running())
    assert root.data("/api/statements")[0]["state"] == "cancelled"


def test_nothing_passes_between_the_users_of_one_connection(server, root, clerk):
    connection = http.client.HTTPConnection(HOST, server.http_port)

    def ask(sql, login):
        connection.request("POST", "/api/query", sql, login)
        return json.loads(connection.getresponse().read())

    ask("USE shop; SET @kept = 1; SET time_zone = '+09:00'", root.login)
    first_socket = connection.sock
    reply = ask("SELECT current_user(), @kept, database(), @@time_zone = '+09:00'", clerk.login)
    assert reply["results"][0]["rows"] == [["'clerk'@'%'", None, None, False]]
    assert connection.sock is first_socket
    assert ask("SELECT 1", {})["code"] == 401


def test_a_user_at_the_limit_of_connections_can_still_cancel(
    server, root, clerk, endless_query, eventually
):
    root.run("SET PROPERTY FOR clerk 'max_user_connections' = '1'")
    for _ in range(20):
        clerk.run("SELECT 1")
    connection = http.client.HTTPConnection(HOST, server.http_port)
    connection.request("POST", "/api/query", endless_query, clerk.login)
    eventually(clerk.running)
    assert clerk.query("SELECT 1").status == 429
    clerk.http("POST", f"/api/statements/{clerk.running()[0]['id']}/cancel")
    assert json.loads(connection.getresponse().read())["errorCode"] == 1317


def test_doris_form(root, clerk):
    path = "/api/query/default_cluster/shop"
    reply = root.http("POST", path, {"stmt": "INSERT INTO items VALUES (3, NULL)"}).json()
    assert (reply["code"], reply["data"]["type"]) == (0, "exec_status")
    select = {"stmt": "SELECT id, name FROM items ORDER BY id DESC", "limit": 2}
    reply = root.http("POST", "/api/query/internal/shop", select).json()
    assert (reply["code"], reply["msg"], reply["data"]["type"]) == (0, "success", "result_set")
    assert reply["data"]["meta"][0] == {"name": "id", "type": "INT"}
    assert reply["data"]["data"] == [[3, None], [2, "ink"]]
    assert clerk.http("POST", path, select).status == 403
