"""What stops a query stops it on every node, and a lost node never shortens an answer."""

from concurrent.futures import ThreadPoolExecutor

import pymysql
import pytest

from tests.sql_text import numbers
from tools.cluster import QUICK_NODE_TIMEOUT

ENDLESS = numbers(10**15)
# It takes three backends a few seconds, and gives its one row at the end.
SLOW_ROWS = 600_000_000
SLOW = f"SELECT count(*) AS n FROM {numbers(SLOW_ROWS)} WHERE number % 10 = 3"


def running_queries(frontend):
    return [row["RunningQueries"] for row in frontend.query("SHOW BACKENDS") if not row["ErrMsg"]]


@pytest.fixture
def await_queries(eventually):
    return lambda frontend, counts: eventually(lambda: running_queries(frontend) == counts)


def test_limit_stops_every_fragment(query, shared_cluster, await_queries):
    joined = (
        f"SELECT a.number FROM {ENDLESS} a "
        f"JOIN [shuffle] {numbers(10**5)} b ON a.number % 1000 = b.number"
    )
    assert len(query(f"{joined} LIMIT 5")) == 5
    assert query(f"SELECT count(*) FROM ({joined} LIMIT 5) x, ({joined} LIMIT 7) y") == [(35,)]
    await_queries(shared_cluster.frontend, [0, 0, 0])


def test_an_error_on_one_backend_stops_the_others(query, shared_cluster, await_queries):
    """Only the backend with the first numbers overflows."""
    fails = "CASE WHEN number = 5 THEN number * 9223372036854775807 ELSE 0 END"
    with pytest.raises(pymysql.MySQLError) as raised:
        query(f"SELECT number % 9 AS k, sum({fails}) FROM {ENDLESS} GROUP BY k")
    assert raised.value.args[0] == 1690
    await_queries(shared_cluster.frontend, [0, 0, 0])


def test_a_backend_out_of_memory_is_named(query):
    query("SET exec_mem_limit = '16MB'")
    with pytest.raises(pymysql.MySQLError, match=r"On node 127.0.0.1:\d+: .*exec_mem_limit"):
        query(f"SELECT array_size(collect_list(number)) FROM {numbers(10**8)} GROUP BY number % 2")


def test_kill_stops_every_fragment(connection, query, shared_cluster, await_queries, endless_query):
    frontend = shared_cluster.frontend
    with ThreadPoolExecutor() as pool:
        running = pool.submit(query, endless_query)
        await_queries(frontend, [1, 1, 1])
        frontend.query(f"KILL QUERY {connection.thread_id()}")
        assert running.exception().args[0] == 1317
    await_queries(frontend, [0, 0, 0])


def test_a_slow_client_holds_the_backends_back(shared_cluster, eventually, is_computing):
    """The rows are far more than the limit, and none are spilled."""
    with shared_cluster.frontend.connect() as slow:
        cursor = slow.cursor(pymysql.cursors.SSCursor)
        cursor.execute("SET exec_mem_limit = '64MB'")
        cursor.execute(f"SELECT number, repeat('x', 100) FROM {ENDLESS}")
        for backend in shared_cluster.backends:
            eventually(lambda backend=backend: not is_computing(backend.process))
        assert len(cursor.fetchmany(200_000)) == 200_000
        shared_cluster.frontend.query(f"KILL QUERY {slow.thread_id()}")
        with pytest.raises(pymysql.OperationalError, match="1317"):
            cursor.fetchall()


def test_slow_clients_leave_the_backends_memory_to_others(start_cluster):
    """Each query is promised much of it for a join that turns out to be small."""
    flags = ["--threads=2", "--memory-limit=256MB"]
    frontend = start_cluster("frontend", "backend", "backend", flags=flags).frontend
    few = f"(SELECT number FROM {numbers(20_000_000)} WHERE number % 1000000 + 1 > 999999)"
    joined = f"{numbers(30_000_000)} a LEFT JOIN [shuffle] {few} b USING (number)"
    sql = f"SELECT *, repeat('x', 200) FROM {joined}"
    cursors = [frontend.connect(read_timeout=60).cursor(pymysql.cursors.SSCursor) for _ in range(4)]
    for cursor in cursors:
        cursor.execute(sql)
        assert cursor.fetchone()
    for cursor in cursors:
        frontend.query(f"KILL QUERY {cursor.connection.thread_id()}")
        with pytest.raises(pymysql.OperationalError, match="1317"):
            cursor.fetchall()


FAULTS = {
    "kill": lambda node: node.kill(),
    "freeze": lambda node: node.freeze(),
    "cut": lambda node: node.link.cut(),
    "black hole": lambda node: node.link.black_hole(),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_query_without_rows_so_far_runs_again(start_cluster, await_queries, fault):
    roles = ["frontend", "backend", "backend", "backend"]
    cluster = start_cluster(*roles, links=True, node_timeout=QUICK_NODE_TIMEOUT)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(cluster.frontend.query, SLOW)
        await_queries(cluster.frontend, [1, 1, 1])
        FAULTS[fault](lost := cluster.backends[1])
        assert running.result() == [{"n": SLOW_ROWS // 10}]
    assert f"again without {lost.address}" in cluster.frontend.log.read_text()


def test_a_query_that_has_sent_rows_fails(start_cluster):
    cluster = start_cluster("frontend", "backend", "backend")
    with cluster.frontend.connect(read_timeout=120) as connection:
        cursor = connection.cursor(pymysql.cursors.SSCursor)
        cursor.execute(f"SELECT number, repeat('x', 200) FROM {numbers(50_000_000)}")
        cursor.fetchone()
        (lost := cluster.backends[0]).kill()
        with pytest.raises(pymysql.OperationalError, match=lost.address):
            cursor.fetchall()


@pytest.mark.parametrize("fault", ["kill", "freeze"])
def test_the_fragments_of_a_lost_frontend_stop(start_cluster, await_queries, endless_query, fault):
    roles = ["frontend", "frontend", "backend", "backend"]
    cluster = start_cluster(*roles, node_timeout=QUICK_NODE_TIMEOUT)
    lost, other = cluster.frontends
    with ThreadPoolExecutor() as pool:
        pool.submit(lost.query, endless_query)
        await_queries(other, [1, 1])
        FAULTS[fault](lost)
        await_queries(other, [0, 0])
        lost.kill()


def test_a_stopping_backend_finishes_its_fragments(start_cluster, await_queries):
    cluster = start_cluster("frontend", "backend", "backend", flags=["--drain-timeout=86400"])
    with ThreadPoolExecutor() as pool:
        running = pool.submit(cluster.frontend.query, SLOW)
        await_queries(cluster.frontend, [1, 1])
        (leaving := cluster.backends[0]).terminate()
        assert running.result() == [{"n": SLOW_ROWS // 10}]
    assert leaving.wait() == 0
    assert "again without" not in cluster.frontend.log.read_text()
