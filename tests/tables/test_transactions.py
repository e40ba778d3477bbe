"""Writes as clients see them: alone, in transactions, at the same time, and across a kill."""

import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pymysql
import pytest
from pymysql.constants.SERVER_STATUS import SERVER_STATUS_IN_TRANS

from tools.server import Server


def ask(connection, sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return list(cursor.fetchall())


@pytest.fixture
def tables(query):
    for sql in ["CREATE DATABASE d", "USE d", "CREATE TABLE a (n INT)", "CREATE TABLE b (n INT)"]:
        query(sql)


@pytest.mark.usefixtures("tables")
def test_a_write_reports_its_rows(connection, server):
    cursor = connection.cursor()
    assert cursor.executemany("INSERT INTO a VALUES (%s)", [(1,), (2,), (3,)]) == 3
    assert cursor.execute("UPDATE a SET n = 0 WHERE n > 1") == 2
    assert cursor.execute("CREATE TABLE c AS SELECT * FROM a") == 3
    assert cursor.execute("DELETE FROM a WHERE n = 1") == 1
    shown = server.mysql("-vv", "-e", "INSERT INTO d.a VALUES (1), (2)").stdout
    assert re.search(
        r"2 rows affected.*\n\{'label':'\w+', 'status':'VISIBLE', 'txnId':'\d+'}", shown
    )


@pytest.mark.usefixtures("tables")
def test_a_transactions_inserts_appear_together_or_not_at_all(connection, query, server):
    counts = "SELECT (SELECT count(*) FROM d.a), (SELECT count(*) FROM d.b)"
    with server.connect() as other:
        for end, expected in [("ROLLBACK", (0, 0)), ("COMMIT", (1, 2))]:
            query("BEGIN")
            query("INSERT INTO a VALUES (1)")
            assert connection.server_status & SERVER_STATUS_IN_TRANS
            query("INSERT INTO b VALUES (1), (2)")
            with pytest.raises(pymysql.MySQLError, match="1366"):
                query("INSERT INTO b VALUES (3), ('x')")
            with pytest.raises(pymysql.MySQLError, match="1235.*DELETE within a transaction"):
                query("DELETE FROM a")
            assert ask(other, counts) == [(0, 0)]
            query(end)
            assert not connection.server_status & SERVER_STATUS_IN_TRANS
            assert ask(other, counts) == [expected]

        query("BEGIN")
        query("INSERT INTO a VALUES (5)")
        query("INSERT INTO b VALUES (5)")
        ask(other, "DROP TABLE d.b")
        with pytest.raises(pymysql.MySQLError, match="Nothing was written: a table was dropped"):
            query("COMMIT")
        assert query("SELECT * FROM a") == [(1,)]


@pytest.mark.usefixtures("tables")
def test_without_begin_a_write_commits_at_once_and_rollback_says_so(query):
    query("SET autocommit = 0")
    query("INSERT INTO a VALUES (1)")
    query("ROLLBACK")
    assert "ROLLBACK undid nothing" in query("SHOW WARNINGS")[0][2]
    assert query("SELECT * FROM a") == [(1,)]


@pytest.mark.usefixtures("tables")
def test_a_read_only_transaction_writes_nothing(query):
    query("START TRANSACTION READ ONLY")
    with pytest.raises(pymysql.MySQLError, match="read_only"):
        query("INSERT INTO a VALUES (1)")


@pytest.mark.usefixtures("tables")
def test_small_inserts_are_merged_in_order(query):
    for n in range(300):
        query(f"INSERT INTO a VALUES ({n})")
        if n == 100:
            query("DELETE FROM a WHERE n % 10 = 0")
    query("SET parallel_pipeline_task_num = 1")
    assert query("SELECT n FROM a") == [(n,) for n in range(300) if n > 100 or n % 10]
    files = re.search(r"\bfiles (\d+)", str(query("EXPLAIN ANALYZE SELECT n FROM a")))
    assert int(files[1]) <= 16


@pytest.mark.usefixtures("tables")
def test_a_query_keeps_its_snapshot(query, server):
    rows = 3_000_000
    query(f"INSERT INTO a SELECT * FROM numbers('number' = '{rows}')")
    query("INSERT INTO b VALUES (-1)")
    with server.connect(cursorclass=pymysql.cursors.SSCursor) as slow, slow.cursor() as cursor:
        # The socket's buffer holds only a part, so the scan of b has not begun.
        cursor.execute(
            "SELECT repeat('x', 1000) FROM d.a WHERE n % 100 = 0 UNION ALL SELECT n FROM d.b"
        )
        query("TRUNCATE a")
        query("DROP TABLE b")
        received = cursor.fetchall()
    assert (len(received), ("-1",) in received) == (rows // 100 + 1, True)


def test_inserts_that_share_a_commit_fail_alone_and_keep_their_columns(tmp_path):
    clients, steps = 8, 40
    with Server(tmp_path, "--data-dir=state") as server:
        setup = "CREATE DATABASE d; CREATE TABLE d.t (client INT, m MAP<INT, INT>)"
        assert server.mysql(script=setup).returncode == 0

        def work(client):
            with server.connect(database="d") as connection, connection.cursor() as cursor:
                for step in range(steps):
                    if client == 0:
                        # Only the file's writer refuses this, so it spoils the group that it is in.
                        with pytest.raises(pymysql.MySQLError, match="NULL key"):
                            cursor.execute("INSERT INTO t (m) VALUES (map(NULL, 1))")
                    elif client == 1:
                        cursor.execute(f"ALTER TABLE t ADD COLUMN c{step} INT FIRST")
                    assert cursor.execute(f"INSERT INTO t (client) VALUES ({client})") == 1

        with ThreadPoolExecutor(clients) as pool:
            list(pool.map(work, range(clients)))
        with server.connect() as connection:
            counts = ask(connection, "SELECT client, count(*) FROM d.t GROUP BY 1 ORDER BY 1")
        assert counts == [(client, steps) for client in range(clients)]


def test_concurrent_writers_in_two_processes_lose_nothing(tmp_path):
    """Transfers keep the sum of the balances at zero, and each adds one to the sum of the moves."""
    accounts, steps = 5, 40
    (tmp_path / "second").mkdir()
    flag = f"--data-dir={tmp_path}/state"
    with Server(tmp_path, flag) as first, Server(tmp_path / "second", flag) as second:
        setup = f"""CREATE DATABASE d; CREATE TABLE d.t AS
            SELECT number AS id, 0 * number AS balance, 0 * number AS moves
            FROM numbers('number' = '{accounts}')"""
        assert first.mysql(script=setup).returncode == 0

        def work(seed):
            rng = random.Random(seed)
            moves, own = 0, set()
            with (first, second)[seed % 2].connect(database="d") as connection:
                for step in range(steps):
                    action = rng.choice(["transfer", "transfer", "insert", "insert", "delete"])
                    if action == "transfer":
                        source, target = rng.sample(range(accounts), 2)
                        ask(
                            connection,
                            f"UPDATE t SET balance = balance + if(id = {source}, -7, 7), "
                            f"moves = moves + (id = {source}) WHERE id IN ({source}, {target})",
                        )
                        moves += 1
                    elif action == "insert" or not own:
                        own.add(new := 1000 * (seed + 1) + step)
                        ask(connection, f"INSERT INTO t VALUES ({new}, 0, 0)")
                    else:
                        ask(connection, f"DELETE FROM t WHERE id = {own.pop()}")
                    seen = (
                        f"SELECT sum(balance), sum(id < 1000), sum(id DIV 1000 = {seed + 1}) FROM t"
                    )
                    assert ask(connection, seen) == [(0, accounts, len(own))]
            return moves, own

        with ThreadPoolExecutor(4) as pool:
            moves, owned = zip(*pool.map(work, range(4)), strict=True)
        with second.connect(database="d") as connection:
            assert ask(connection, "SELECT sum(moves) FROM t") == [(sum(moves),)]
            ids = sorted(set(range(accounts)).union(*owned))
            assert ask(connection, "SELECT id FROM t ORDER BY id") == [(id_,) for id_ in ids]


def test_concurrent_merges_in_two_processes_count_every_row(tmp_path):
    (tmp_path / "second").mkdir()
    flag = f"--data-dir={tmp_path}/state"
    with Server(tmp_path, flag) as first, Server(tmp_path / "second", flag) as second:
        setup = "CREATE DATABASE d; CREATE TABLE d.t (k INT, n INT SUM) AGGREGATE KEY(k)"
        assert first.mysql(script=setup).returncode == 0

        def work(server):
            with server.connect() as connection:
                for step in range(30):
                    ask(connection, f"INSERT INTO d.t VALUES ({step // 10}, 1)")

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, [first, second] * 2))
        with first.connect() as connection:
            assert ask(connection, "SELECT * FROM d.t ORDER BY k") == [(0, 40), (1, 40), (2, 40)]


def test_every_acknowledged_write_outlasts_a_kill(tmp_path):
    rng = random.Random(1)
    sent, acknowledged = [], set()

    def write_until_killed(connection):
        with suppress(pymysql.OperationalError):
            while True:
                sent.append(batch := len(sent))
                ask(connection, f"INSERT INTO d.t SELECT {batch} FROM numbers('number' = '50')")
                acknowledged.add(batch)

    for _ in range(12):
        server = Server(tmp_path, "--data-dir=state")
        with ThreadPoolExecutor(1) as pool:
            try:
                connection = server.connect()
                ask(connection, "CREATE DATABASE IF NOT EXISTS d")
                ask(connection, "CREATE TABLE IF NOT EXISTS d.t (batch INT)")
                rows = dict(ask(connection, "SELECT batch, count(*) FROM d.t GROUP BY batch"))
                assert acknowledged <= rows.keys() <= set(sent)
                assert set(rows.values()) <= {50}
                writer = pool.submit(write_until_killed, connection)
                time.sleep(rng.uniform(0, 0.2))
            finally:
                server.process.kill()
                server.process.wait()
            writer.result()
    assert acknowledged
