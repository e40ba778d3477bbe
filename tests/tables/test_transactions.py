"""Writes as clients see them: alone, in transactions, and at the same time."""

import re
from concurrent.futures import ThreadPoolExecutor

import pymysql
import pytest
from pymysql.constants.SERVER_STATUS import SERVER_STATUS_IN_TRANS

from tools.server import Server, ask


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
            with pytest.raises(pymysql.MySQLError, match="1235.*TRUNCATE within a transaction"):
                query("TRUNCATE a")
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
@pytest.mark.parametrize("model", ["DUPLICATE", "UNIQUE"])
def test_updates_and_deletes_build_on_their_transaction(model, query, server):
    query(f"CREATE TABLE t (k INT, v INT) {model} KEY(k)")
    query("INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)")
    before = query("SELECT * FROM t ORDER BY k")
    after = [(1, 102), (4, 104), (5, 5)] + (
        [(2, 112), (2, 120)] if model == "DUPLICATE" else [(2, 120)]
    )
    for end, expected in [("ROLLBACK", before), ("COMMIT", sorted(after))]:
        query("BEGIN")
        query("INSERT INTO t VALUES (2, 20), (4, 4)")
        query("UPDATE t SET v = v + 10 WHERE v = 2")
        query("UPDATE t SET v = v + 1 WHERE k = 1")
        query("DELETE FROM t WHERE k = 3")
        query("UPDATE t SET v = v + 100")
        query("INSERT INTO t VALUES (5, 5)")
        assert ask(server.connect(), "SELECT * FROM d.t ORDER BY k") == before
        query(end)
        assert query("SELECT * FROM t ORDER BY k, v") == expected


@pytest.mark.usefixtures("tables")
def test_of_two_changes_to_one_row_the_later_commit_fails_whole(query, server):
    query("INSERT INTO a VALUES (1)")
    query("BEGIN")
    query("INSERT INTO b VALUES (1)")
    query("UPDATE a SET n = n + 1")
    ask(server.connect(), "UPDATE d.a SET n = n + 10")
    with pytest.raises(pymysql.MySQLError, match="1213.*Run it again"):
        query("COMMIT")
    assert query("SELECT n FROM a UNION ALL SELECT n FROM b") == [(11,)]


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
