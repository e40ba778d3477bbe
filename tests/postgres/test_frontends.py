"""Several frontends on one store and one warehouse."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pymysql
import pytest

from tests.tables import test_model
from tests.tables.test_concurrency import ACCOUNTS, Writer
from tools.server import ask

COMPACTIONS = "SHOW VERSIONS FROM t WHERE Operation = 'compaction'"


def test_a_table_follows_its_model_whichever_frontend_is_asked(start):
    rng = random.Random(0)
    with start().connect() as one, start().connect() as other:

        def query(sql):
            if sql.startswith("USE"):
                return ask(one, sql), ask(other, sql)
            return ask(rng.choice([one, other]), sql)

        test_model.test_a_table_follows_its_model("UNIQUE", 0, query)


def test_readers_see_one_snapshot_and_no_update_is_lost(first, second):
    first.ask("DROP TABLE t")
    first.ask(
        """CREATE TABLE t (id INT, owner INT, balance INT, moves INT) UNIQUE KEY(id, owner)
        AUTO PARTITION BY LIST(owner) () DISTRIBUTED BY HASH(id)"""
    )
    second.ask(f"INSERT INTO t SELECT number, 0, 0, 0 FROM numbers('number' = '{ACCOUNTS}')")
    writers = [
        Writer(node.connect(database="d"), n, random.Random(n), is_unique=True)
        for n, node in enumerate([first, second] * 2, 1)
    ]
    with ThreadPoolExecutor(len(writers)) as pool:
        list(pool.map(Writer.run, writers))
    assert first.ask("SELECT sum(moves), count(*) FROM t") == [
        (sum(w.moves for w in writers), ACCOUNTS + sum(len(w.rows) for w in writers))
    ]


def test_writers_need_nothing_of_the_node_that_commits(start):
    frontend = start("--role=frontend")
    start()
    assert len(frontend.ask("SHOW BACKENDS", database=None)) == 1
    script = """SET enable_force_exchange = true; CREATE DATABASE d; USE d;
        CREATE TABLE t (k INT, p INT, v INT) UNIQUE KEY(k, p) AUTO PARTITION BY LIST(p) ();
        INSERT INTO t SELECT number, number % 2, 1 FROM numbers('number' = '1000');
        INSERT INTO t SELECT number, number % 4, 2 FROM numbers('number' = '100');
        UPDATE t SET v = 10 WHERE p = 3; DELETE FROM t WHERE k >= 500"""
    assert frontend.mysql(script=script).stderr == ""
    # The second INSERT replaces 25 rows in each of the first two partitions.
    assert frontend.ask("SELECT p, count(*), sum(v) FROM t GROUP BY p ORDER BY p") == [
        (0, 250, 275),
        (1, 250, 275),
        (2, 25, 50),
        (3, 25, 250),
    ]


def test_a_long_update_is_not_overtaken_by_short_ones(first, second):
    first.ask("INSERT INTO t VALUES (0, 0)")
    slow = """UPDATE t SET v = v + 1000000 * (
        SELECT sign(count(*)) FROM numbers('number' = '50000000') WHERE number % 7 = 3)"""
    with ThreadPoolExecutor(1) as pool:
        long, count = pool.submit(first.ask, slow), 0
        while not long.done():
            second.ask("UPDATE t SET v = v + 1")
            count += 1
    long.result()
    assert first.ask("SELECT v FROM t") == [(1000000 + count,)]


def test_transactions_on_two_tables_do_not_wait_in_a_circle(first, second):
    first.ask("CREATE TABLE u LIKE t")

    def work(node, tables):
        with node.connect(database="d") as connection:
            for _ in range(15):
                for sql in ["BEGIN", *(f"INSERT INTO {it} VALUES (0, 1)" for it in tables)]:
                    ask(connection, sql)
                ask(connection, "COMMIT")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, [first, second], ["tu", "ut"]))
    assert len(first.ask("SHOW VERSIONS FROM u WHERE Operation = 'insert'")) == 30


def test_no_change_to_a_catalog_is_lost(first, second):
    folder = first.log.parent
    first.ask(f"CREATE CATALOG c PROPERTIES ('type' = 'files', 'warehouse' = '{folder}')")
    with ThreadPoolExecutor(1) as pool:
        for n in range(20):
            comment = pool.submit(second.ask, f"ALTER CATALOG c MODIFY COMMENT 'n{n}'")
            first.ask(f"ALTER CATALOG c SET PROPERTIES ('exclude_database_list' = 'x{n}')")
            comment.result()
            ((_, shown),) = second.ask("SHOW CREATE CATALOG c")
            assert f"n{n}" in shown and f"x{n}" in shown
    second.ask("REFRESH CATALOG c")
    second.ask("DROP CATALOG c")
    assert [row[1] for row in first.ask("SHOW CATALOGS")] == ["internal"]


def test_compaction_gives_way_to_another_frontends_transaction(first, second):
    first.ask("INSERT INTO t VALUES (1, 1), (2, 2)")
    with second.connect(database="d") as connection:
        ask(connection, "BEGIN")
        ask(connection, "DELETE FROM t WHERE k = 1")
        first.ask("INSERT INTO t VALUES (3, 3)")
        with pytest.raises(pymysql.MySQLError, match="while a transaction is changing its rows"):
            first.ask("ADMIN COMPACT TABLE t")
        ask(connection, "COMMIT")
    assert first.ask("SELECT k FROM t ORDER BY k") == [(2,), (3,)]


def test_one_frontend_compacts_what_all_write(first, second, eventually):
    for k in range(10):
        second.ask(f"INSERT INTO t VALUES ({k}, 1)")
    eventually(lambda: second.ask(COMPACTIONS))
    assert not second.maintains()
    assert first.stop() == 0
    eventually(second.maintains)
    assert second.ask("SELECT sum(v) FROM t") == [(10,)]


def test_a_compaction_does_not_commit_without_the_lease(first, postgres, url, eventually):
    # The lease goes to nobody, as if it had run out unnoticed.
    postgres.sql(
        """CREATE FUNCTION tarn.expire() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN NEW.ends_at = 0; RETURN NEW; END';
        CREATE TRIGGER expire BEFORE UPDATE ON tarn.leases
            FOR EACH ROW EXECUTE FUNCTION tarn.expire();
        UPDATE tarn.leases SET ends_at = 0;
        CREATE TABLE tarn.given_up (id BIGINT);
        CREATE RULE note AS ON UPDATE TO tarn.writes DO ALSO
            INSERT INTO tarn.given_up VALUES (OLD.id)""",
        url,
    )
    for k in range(10):
        first.ask(f"INSERT INTO t VALUES ({k}, 1)")
    eventually(lambda: postgres.sql("SELECT * FROM tarn.given_up", url))
    assert first.ask(COMPACTIONS) == []


def test_a_write_lasts_as_long_as_its_node(first, second, start, postgres, url, files, eventually):
    loaded = second.stream_load("d/t", b"1\t1\n", label="kept", two_phase_commit="true")
    assert loaded["Status"] == "Success"
    prepared = files()
    survivor, victim = first.connect(database="d"), second.connect(database="d")
    for connection, sql in [
        (survivor, "INSERT INTO t VALUES (2, 2)"),
        (victim, "INSERT INTO t WITH LABEL lost VALUES (3, 3)"),
    ]:
        ask(connection, "BEGIN")
        ask(connection, sql)
    assert len(files()) == len(prepared) + 2
    start()
    second.kill()
    postgres.sql(f"UPDATE tarn.nodes SET heard_at = 0 WHERE mysql_port = {second.port}", url)
    eventually(lambda: len(files()) == len(prepared) + 1)
    ask(survivor, "COMMIT")
    assert first.settle("d", "commit", label="kept")["status"] == "Success"
    first.ask("INSERT INTO t WITH LABEL lost VALUES (4, 4)")
    assert first.ask("SELECT k FROM t ORDER BY k") == [(1,), (2,), (4,)]


def test_a_file_that_no_commit_names_is_swept_away(start, files, eventually):
    node = start("--retention=1")
    node.ask("CREATE DATABASE d", database=None)
    node.ask("CREATE TABLE t AS SELECT 1 AS n")
    (published,) = files()
    write = published.name.partition("-")[0]
    shutil.copy(published, published.with_name(f"{write}-0123456789abcdef.parquet"))
    eventually(lambda: files() == [published])


def test_frontends_derive_the_same_iceberg_files(first, second):
    def load(node):
        reply = node.http("GET", "/iceberg/v1/namespaces/d/tables/t")
        assert reply.status == 200, reply.body
        return reply.json()

    alike = 0
    with ThreadPoolExecutor(2) as pool:
        for k in range(10):
            first.ask(f"INSERT INTO t VALUES ({k}, 1), ({k + 1}, 2)")
            one, other = pool.map(load, [first, second])
            # A compaction may have come in between.
            assert (one == other) == (one["metadata-location"] == other["metadata-location"])
            alike += one == other
    assert alike > 0
