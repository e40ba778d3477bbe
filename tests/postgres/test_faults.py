"""PostgreSQL stops, or the way to it breaks. The relay only injects those faults."""

import itertools
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pymysql
import pytest

from tools.postgres import PASSWORD

# A change's COMMIT and its answer, in PostgreSQL's protocol.
COMMIT = b"Q\0\0\0\x0bCOMMIT\0"
COMMITTED = b"C\0\0\0\x0bCOMMIT\0"
AWAY = "Cannot use the metadata store postgresql://127.0.0.1"
# An INSERT first registers its write, and then publishes it.
REGISTRATION, PUBLICATION = 1, 2
# It also limits each answer while the link is sound, so it must leave a busy machine enough time.
SHORT_TIMEOUT = "?connect_timeout=4"


def at_nth(number, message, action):
    count = itertools.count(1)
    return lambda data: data.startswith(message) and next(count) == number and action()


@pytest.fixture
def plain(first):
    """A table that shows a row that is written twice."""
    first.ask("CREATE TABLE p (n INT)")


@pytest.fixture
def link(relay):
    """While this is clear, the relay passes nothing on."""
    is_up = threading.Event()
    is_up.set()
    relay.hold = lambda _: is_up.wait()
    yield is_up
    is_up.set()


def test_service_resumes_after_a_stop(first, postgres, files, eventually):
    first.ask("INSERT INTO t VALUES (1, 1)")
    postgres.restart()
    first.ask("UPDATE t SET v = 2")
    with first.connect(database="d") as connection:
        for sql in ["BEGIN", "INSERT INTO t WITH LABEL once VALUES (2, 2)"]:
            connection.query(sql)
        unpublished = max(files(), key=lambda path: int(path.name.partition("-")[0]))
        postgres.stop()
        try:
            with pytest.raises(pymysql.MySQLError, match=AWAY) as failure:
                connection.query("INSERT INTO t VALUES (3, 3)")
            assert first.stream_load("d/t", b"3\t3\n")["Status"] == "Fail"
            assert first.settle("d", "commit", label="once")["status"] == "Fail"
            connection.close()
            eventually(lambda: "stay until a later clean-up" in first.log.read_text())
        finally:
            postgres.start()
            connection.connect()
    eventually(lambda: not unpublished.exists())
    first.ask("INSERT INTO t WITH LABEL once VALUES (4, 4)")
    assert first.ask("SELECT * FROM t ORDER BY k") == [(1, 2), (4, 4)]
    assert PASSWORD not in f"{failure.value} {first.log.read_text()}"


@pytest.mark.usefixtures("plain")
def test_restarts_under_load_lose_and_double_nothing(first, second, postgres, eventually):
    rng, numbers, has_ended = random.Random(0), itertools.count(), threading.Event()
    written, doubtful = [], set()

    def write(node):
        while not has_ended.is_set():
            n = next(numbers)
            try:
                node.ask(f"INSERT INTO d.p VALUES ({n})", database=None)
                written.append(n)
            except pymysql.MySQLError as error:
                assert AWAY in str(error)
                if "unknown" in str(error):
                    doubtful.add(n)
                time.sleep(0.01)

    with ThreadPoolExecutor(4) as pool:
        writers = pool.map(write, [first, second] * 2)
        try:
            for crash in [False, True, False, True]:
                before = len(written)
                eventually(lambda before=before: len(written) > before)
                time.sleep(rng.uniform(0.2, 0.4))
                postgres.restart(crash)
        finally:
            has_ended.set()
        list(writers)
    stored = [n for (n,) in second.ask("SELECT n FROM p ORDER BY n")]
    assert [n for n in stored if n not in doubtful] == sorted(written) != []
    assert len(set(stored)) == len(stored)


@pytest.mark.usefixtures("plain")
def test_a_commit_that_is_cut_off_happens_once(first, start, relay, relayed_url):
    node = start(url=relayed_url)
    faults = itertools.product([COMMIT, COMMITTED], [REGISTRATION, PUBLICATION])
    was_cut = threading.Event()
    for n, (message, step) in enumerate(faults):
        was_cut.clear()
        # It is noted first, since the node may recover before cut() returns.
        relay.hold = relay.hold_answer = at_nth(step, message, lambda: (was_cut.set(), relay.cut()))
        node.ask(f"INSERT INTO p WITH LABEL l{n} VALUES ({n})")
        assert was_cut.is_set()
    assert first.ask("SELECT * FROM p ORDER BY n") == [(0,), (1,), (2,), (3,)]


@pytest.mark.usefixtures("plain")
@pytest.mark.parametrize("step", [REGISTRATION, PUBLICATION])
def test_an_unknown_outcome_is_called_so(step, first, start, relay, relayed_url, link, eventually):
    node = start(url=f"{relayed_url}{SHORT_TIMEOUT}")
    relay.hold_answer = at_nth(step, COMMITTED, lambda: (link.clear(), relay.cut()))
    insert = "INSERT INTO p WITH LABEL once VALUES (1)"
    with pytest.raises(pymysql.MySQLError, match="unknown whether the change was made"):
        node.ask(insert)
    link.set()

    def is_there_once():
        node.mysql("d", "-e", insert)
        return node.ask("SELECT * FROM p") == [(1,)]

    eventually(is_there_once)


def test_no_statement_hangs_with_the_link(first, start, relayed_url, link):
    node = start(url=f"{relayed_url}{SHORT_TIMEOUT}")
    connections = [node.connect(database="d") for _ in range(20)]
    link.clear()

    def insert(connection):
        with pytest.raises(pymysql.MySQLError, match=AWAY):
            connection.query("INSERT INTO t VALUES (1, 1)")

    with ThreadPoolExecutor(len(connections)) as pool:
        list(pool.map(insert, connections))
    link.set()
    connections[0].query("INSERT INTO t VALUES (2, 2)")
    assert first.ask("SELECT * FROM t") == [(2, 2)]


def test_a_node_that_stalls_in_a_commit_holds_nobody_up(
    first, start, relay, relayed_url, postgres, url, eventually
):
    first.ask("INSERT INTO t VALUES (0, 0)")
    node = start(url=relayed_url)
    has_stalled, goes_on = threading.Event(), threading.Event()

    def stall():
        node.process.send_signal(signal.SIGSTOP)
        has_stalled.set()
        goes_on.wait()
        relay.cut()

    def status():
        sql = f"""SELECT change_count, heard_at FROM tarn.store, tarn.nodes
            WHERE mysql_port = {first.port}"""
        return postgres.sql(sql, url)[0].split("|")

    relay.hold = at_nth(PUBLICATION, COMMIT, stall)
    with ThreadPoolExecutor(1) as pool:
        stalled = pool.submit(node.ask, "UPDATE t SET v = v + 1")
        try:
            eventually(has_stalled.is_set)
            # It has the table's turn, and the lock of all writers. Heartbeats go on, uncounted.
            changes, heard = status()
            eventually(lambda: status()[1] != heard)
            assert status()[0] == changes
            first.ask("UPDATE t SET v = v + 10")
        finally:
            goes_on.set()
            node.process.send_signal(signal.SIGCONT)
    stalled.result()
    assert first.ask("SELECT v FROM t") == [(11,)]
