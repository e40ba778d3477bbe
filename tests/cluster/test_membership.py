"""How nodes join, die, drain and leave, and what SHOW says of them."""

import select
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pymysql
import pytest

from tools.cluster import QUICK_NODE_TIMEOUT
from tools.server import HOST


def is_refused(port):
    try:
        socket.create_connection((HOST, port)).close()
    except ConnectionError as error:
        return isinstance(error, ConnectionRefusedError)
    return False


def test_every_frontend_lists_the_nodes_by_role(start_cluster, backends_of, eventually):
    cluster = start_cluster("all", "frontend", "backend", flags=["--threads=3"])
    both, frontend, backend = cluster.nodes
    for node in (both, frontend):
        backends = backends_of(node)
        assert list(backends) == [both.address, backend.address]
        for row in backends.values():
            assert (row["Alive"], row["ErrMsg"]) == ("true", "")
            assert (row["CpuCores"], row["RunningQueries"]) == (3, 0)
        frontends = node.query("SHOW FRONTENDS")
        assert [
            (row["QueryPort"], row["HttpPort"], row["CurrentConnected"]) for row in frontends
        ] == [
            (each.port, each.http_port, "Yes" if each is node else "No")
            for each in (both, frontend)
        ]
    assert "clients" not in backend.log.read_text()

    def masters(node):
        return [
            row["QueryPort"] for row in node.query("SHOW FRONTENDS") if row["IsMaster"] == "true"
        ]

    eventually(lambda: len(masters(both)) == 1)


def test_a_single_node_is_a_cluster_of_one(server, query):
    ((_, host, port, _, _, alive, *_),) = query("SHOW BACKENDS")
    assert (host, port, alive) == (HOST, None, "true")
    ((_, host, http_port, mysql_port, _, is_master, *_),) = query("SHOW FRONTENDS")
    assert (host, http_port, mysql_port, is_master) == (HOST, server.http_port, server.port, "true")
    with pytest.raises(pymysql.Error, match="without --metadata-url"):
        query("ALTER SYSTEM DECOMMISSION BACKEND 1")
    with pytest.raises(pymysql.Error, match="joins by itself"):
        query("ALTER SYSTEM ADD BACKEND 'node:9060'")


def test_a_dead_node_is_listed_until_it_returns_or_is_dropped(start_cluster, backends_of):
    # The frozen node must be asked before it is given up.
    cluster = start_cluster("frontend", "backend", "backend", "all", node_timeout=5)
    frontend, killed, frozen, both = cluster.nodes
    first_id = backends_of(frontend)[killed.address]["BackendId"]
    with pytest.raises(pymysql.Error, match="is alive"):
        frontend.query(f"ALTER SYSTEM DROP BACKEND '{frozen.address}'")

    killed.kill()
    both.kill()
    frozen.freeze()
    # It still counts as alive, so it is asked, and the call must give up.
    assert frozen.address in backends_of(frontend)[frozen.address]["ErrMsg"]
    cluster.settle()
    assert [row["Alive"] for row in backends_of(frontend).values()] == ["false"] * 3

    with pytest.raises(pymysql.Error, match="no backend 'nowhere:1'"):
        frontend.query(f"ALTER SYSTEM DROP BACKEND {first_id}, 'nowhere:1'")
    frontend.query(f"ALTER SYSTEM DROPP BACKEND '{frozen.address}'")
    frontend.query(f"ALTER SYSTEM DROP FOLLOWER '{both.address}'")
    assert list(backends_of(frontend)) == [killed.address]

    killed.start()
    frozen.thaw()
    cluster.settle()
    backends = backends_of(frontend)
    assert [row["ErrMsg"] for row in backends.values()] == ["", ""]
    assert backends[killed.address]["BackendId"] != first_id


def test_a_failed_link_fails_calls_until_it_is_mended(start_cluster, backends_of):
    cluster = start_cluster("frontend", "backend", links=True, node_timeout=QUICK_NODE_TIMEOUT)
    frontend, backend = cluster.nodes
    # The first call of each fault has a connection, and the second must make one.
    for fail in (backend.link.cut, backend.link.black_hole):
        fail()
        for _ in range(2):
            row = backends_of(frontend)[backend.address]
            assert (row["Alive"], row["RunningQueries"]) == ("true", None)
            assert f"Cannot work with the node at {backend.address}" in row["ErrMsg"]
        backend.link.mend()
        assert backends_of(frontend)[backend.address]["RunningQueries"] == 0


def test_nobody_is_found_dead_because_postgresql_was_away(start_cluster, backends_of, eventually):
    # Once PostgreSQL is back, the frozen node must thaw and be heard from within this time.
    timeout = 3 * QUICK_NODE_TIMEOUT
    cluster = start_cluster("frontend", "backend", "backend", node_timeout=timeout)
    frontend, slow, _ = cluster.nodes
    ids = [row["BackendId"] for row in backends_of(frontend).values()]
    cluster.postgres.stop()
    try:
        time.sleep(timeout)
        # Its heartbeat is then too old when the frontend first reads it again.
        slow.freeze()
    finally:
        cluster.postgres.start()
    with ThreadPoolExecutor(1) as pool:
        shown = pool.submit(backends_of, frontend)
        time.sleep(timeout / 4)
        slow.thaw()
        rows = shown.result().values()
    assert [(row["BackendId"], row["Alive"]) for row in rows] == [(each, "true") for each in ids]
    eventually(lambda: all("has resumed" in node.log.read_text() for node in cluster.nodes))


def test_a_decommissioned_backend_leaves(start_cluster, backends_of, eventually):
    cluster = start_cluster("all", "backend", "backend", "backend", node_timeout=QUICK_NODE_TIMEOUT)
    both, backend, frozen, kept = cluster.nodes
    own_id = backends_of(both)[both.address]["BackendId"]
    frozen.freeze()
    both.query(
        f'ALTER SYSTEM DECOMMISSION BACKEND "{backend.address}", "{frozen.address}", "{own_id}"'
    )
    assert backend.wait() == 0
    assert backends_of(both)[frozen.address]["SystemDecommissioned"] == "true"
    frozen.thaw()
    assert frozen.wait() == 0
    eventually(lambda: list(backends_of(both)) == [kept.address])
    assert [row["Status"] for row in both.query("SHOW FRONTENDS")] == ["Serving"]


def test_sigterm_lets_running_requests_finish(start_cluster, backends_of, eventually):
    stopping, other, backend = start_cluster("all", "frontend", "backend").nodes
    other.query("CREATE DATABASE d")
    other.query("CREATE TABLE d.t (n INT)")

    def body():
        yield b"1\n"
        # A commit does nothing to a load that is still running, but says so.
        eventually(lambda: "is prepare" in stopping.settle("d", "commit", label="l")["msg"])
        stopping.terminate()
        eventually(lambda: backends_of(other)[stopping.address]["Status"] == "Draining")
        # It tells the other nodes first, and then closes its ports and idle connections.
        eventually(lambda: is_refused(stopping.port))
        eventually(lambda: select.select([idle._sock], [], [], 0)[0])
        with pytest.raises(pymysql.OperationalError):
            idle.cursor().execute("SELECT 1")
        yield b"2\n"

    with stopping.connect() as idle:
        assert stopping.stream_load("d/t", body(), label="l")["Status"] == "Success"
    assert stopping.wait() == 0
    assert other.query("SELECT sum(n) AS total FROM d.t") == [{"total": 3}]
    assert backend.stop() == 0
    assert backends_of(other) == {}


@pytest.mark.parametrize(("seconds", "signals"), [(1, 1), (86400, 2)])
def test_a_drain_ends_at_its_timeout_or_on_a_second_signal(
    start_cluster, endless_query, eventually, is_computing, seconds, signals
):
    (node,) = start_cluster("all", flags=[f"--drain-timeout={seconds}"]).nodes
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(node.query, endless_query)
        eventually(lambda: is_computing(node.process))
        for _ in range(signals):
            node.terminate()
            eventually(lambda: "Draining" in node.log.read_text())
        assert node.wait() == 0
        assert isinstance(running.exception(), pymysql.OperationalError)
    assert "Cancelling the work" in node.log.read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--role=backend"], "requires --metadata-url"),
        (["--cluster-port=0"], "requires --metadata-url"),
        (["--warehouse=tables"], "requires --data-dir or --metadata-url"),
        (["--metadata-url=x", "--advertise-address=node"], "'node' is not an address"),
        (["--metadata-url=x", "--node-timeout=0"], "--node-timeout"),
        (["--metadata-url=x", "--cluster-tls-cert=a", "--cluster-tls-key=b"], "--cluster-tls-ca"),
    ],
)
def test_flags_that_make_no_sense_are_refused(tarn, flags, message):
    done = tarn("serve", *flags)
    assert done.returncode == 2
    assert message in done.stderr


def test_two_nodes_with_one_address_do_not_replace_each_other_for_ever(
    start_cluster, backends_of, eventually
):
    cluster = start_cluster("frontend", "backend", node_timeout=QUICK_NODE_TIMEOUT)
    frontend, first = cluster.nodes
    second = cluster.add("backend", f"--advertise-address={first.address}", wait=False)
    eventually(lambda: "another node has the address" in first.log.read_text())
    assert second.stop() == 0
    eventually(lambda: "has joined again" in first.log.read_text())
    assert list(backends_of(frontend)) == [first.address]
