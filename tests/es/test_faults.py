"""A fault is an error and never fewer rows, and however a scan ends, its contexts are released."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pymysql
import pytest

from tests.es.gateway import Gateway
from tests.es.test_values import LONG
from tools.server import REPLY_SECONDS

OPENING = "POST /many/_search"
CONTINUING = "POST /_search/scroll"


@pytest.fixture
def gateway(opensearch, query, eventually):
    """The catalog `es` goes through it, in small pages. No context may be left in the end."""
    with Gateway(opensearch.port) as running:
        query(opensearch.create_catalog("es", hosts=running.address))
        query("SET batch_size = 100")
        yield running
        eventually(lambda: opensearch.open_contexts() == 0)


def test_a_whole_scan_reads_its_shards_at_once(query, many, gateway):
    sql, rows = many
    together = threading.Barrier(2, timeout=60)
    tickets = iter([together.wait] * 2)

    def meet(request, answer):
        if request.startswith(OPENING):
            next(tickets, lambda: None)()
        return answer

    gateway.rewrite = meet
    assert query(sql) == rows


@pytest.mark.usefixtures("many", "gateway")
def test_a_limit_or_an_error_releases_the_contexts(opensearch, query, tarn):
    assert len(query("SELECT n FROM es.default_db.many LIMIT 150")) == 150
    assert len(query("SELECT n FROM es.default_db.many WHERE n % 2 = 0 LIMIT 1")) == 1
    with pytest.raises(pymysql.MySQLError, match="out of range"):
        query("SELECT sum(n * 9223372036854775807) FROM es.default_db.many")
    opensearch.create_index("faulty", {"n": LONG}, [{"n": [1, 2]}])
    with pytest.raises(pymysql.MySQLError, match="several values"):
        query("SELECT n FROM es.default_db.faulty")
    stopped = "SET batch_size = 10; SELECT n FROM es.default_db.many WHERE n % 2 = 0 LIMIT 1"
    assert tarn("sql", "-e", f"{opensearch.create_catalog('es')}; {stopped}").returncode == 0


@pytest.mark.parametrize("moment", [OPENING, CONTINUING])
def test_kill_releases_the_contexts(opensearch, server, connection, query, many, gateway, moment):
    arrived, killed = threading.Event(), threading.Event()

    def hold(request, answer):
        if request.startswith(moment):
            arrived.set()
            killed.wait(REPLY_SECONDS)
        return answer

    gateway.rewrite = hold
    with ThreadPoolExecutor(1) as pool, server.connect() as other:
        running = pool.submit(query, many[0])
        assert arrived.wait(REPLY_SECONDS)
        assert opensearch.open_contexts() > 0
        other.cursor().execute(f"KILL QUERY {connection.thread_id()}")
        # Long enough for a request that is given up on a cancellation to be given up.
        threading.Timer(1.5 if moment == OPENING else 0, killed.set).start()
        assert running.exception().args[0] == 1317
        killed.wait()


def shards(**changes):
    return {"_shards": {"total": 1, "successful": 0, "failed": 1, **changes}}


def test_a_spoilt_answer_is_an_error(query, many, gateway):
    sql, rows = many
    for moment, change, complaint in [
        (OPENING, {"timed_out": True}, "timed out"),
        (CONTINUING, {"timed_out": True}, "timed out"),
        (CONTINUING, shards(failures=[{"reason": "disk on fire"}]), "disk on fire"),
        (OPENING, shards(total=0, failed=0), "did not answer"),
        (CONTINUING, {"hits": {"hits": []}}, r"ended after 100 of its \d+ documents"),
        (OPENING, {"hits": {"hits": []}}, "how many documents"),
        (CONTINUING, {"hits": 7}, "not that of a search"),
    ]:

        def spoil(request, answer, moment=moment, change=change):
            is_spoilt = request.startswith(moment)
            return json.dumps(json.loads(answer) | change).encode() if is_spoilt else answer

        gateway.rewrite = spoil
        with pytest.raises(pymysql.MySQLError, match=complaint) as raised:
            query(sql)
        assert re.match("Elasticsearch catalog 'es', shard . of index 'many'", raised.value.args[1])
    gateway.rewrite = lambda *_: b"<html>Welcome</html>"
    with pytest.raises(pymysql.MySQLError, match="'es'.*does not answer as Elasticsearch"):
        query(sql)
    gateway.rewrite = lambda _, answer: answer
    assert query(sql) == rows


def test_a_context_that_the_server_dropped_is_an_error(opensearch, query, many, gateway):
    def drop(request, answer):
        if request.startswith(OPENING):
            opensearch.request(
                "DELETE", "/_search/scroll", {"scroll_id": json.loads(answer)["_scroll_id"]}
            )
        return answer

    gateway.rewrite = drop
    with pytest.raises(pymysql.MySQLError, match="catalog 'es'.*No search context"):
        query(many[0])


def test_a_shard_that_no_node_holds_is_an_error(opensearch, es):
    nowhere = {"settings": {"index.routing.allocation.require._name": "nowhere"}}
    opensearch.request("PUT", "/red?wait_for_active_shards=0", nowhere)
    try:
        with pytest.raises(pymysql.MySQLError, match="'es': no node holds .* of 'red'"):
            es("SELECT count(*) FROM red")
    finally:
        opensearch.request("DELETE", "/red")


def test_a_closed_index_behind_an_alias_is_an_error(opensearch, es):
    for name in ("ajar", "shut"):
        opensearch.create_index(name, {"n": LONG}, [{"n": 1}])
    opensearch.request("PUT", "/ajar,shut/_alias/doors")
    opensearch.request("POST", "/shut/_close?wait_for_active_shards=1")
    with pytest.raises(pymysql.MySQLError, match="catalog 'es'.*index_closed_exception"):
        es("SELECT count(*) FROM doors")


def test_a_killed_server_is_an_error_and_the_next_query_reconnects(
    opensearch, es, connection, many
):
    sql, rows = many
    es("SET batch_size = 2")
    try:
        with connection.cursor(pymysql.cursors.SSCursor) as cursor:
            # The rows are wide, so that the scan waits for this client.
            cursor.execute("SELECT repeat('x', 100000 + n) FROM many")
            cursor.fetchone()
            opensearch.kill()
            with pytest.raises(pymysql.MySQLError, match="Elasticsearch catalog 'es'"):
                cursor.fetchall()
        with pytest.raises(pymysql.MySQLError, match="catalog 'es'.*did not answer"):
            es(sql)
    finally:
        opensearch.start()
    es("SET batch_size = 4096")
    assert es(sql) == rows
