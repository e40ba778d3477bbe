"""Time travel, labels and compaction."""

import re
import time

import pymysql
import pytest

from tools.server import Server


@pytest.mark.usefixtures("database")
def test_earlier_versions_by_number_and_by_time(query):
    query("SET time_zone = 'Asia/Tokyo'")
    states = {
        "CREATE TABLE t (k INT) AUTO PARTITION BY LIST(k) ()": [],
        "INSERT INTO t VALUES (1), (2), (3)": [1, 2, 3],
        "UPDATE t SET k = 4 WHERE k = 3": [1, 2, 4],
        "ALTER TABLE t DROP PARTITION p11": [2, 4],
        "DELETE FROM t WHERE k = 2": [4],
        "TRUNCATE TABLE t": [],
    }
    for sql in states:
        query(sql)
    versions = query("SHOW VERSIONS FROM t")
    operations = ["create", "insert", "update", "alter", "delete", "overwrite"]
    assert [operation for *_, operation in versions] == operations
    for (number, at, _), keys in zip(versions, states.values(), strict=True):
        for clause in [f"FOR VERSION AS OF {number}", f"FOR TIME AS OF '{at}'"]:
            assert query(f"SELECT k FROM t {clause} WHERE k > 0 ORDER BY k") == [(k,) for k in keys]
    assert query(
        "SELECT * FROM t FOR VERSION AS OF 1 a JOIN t FOR VERSION AS OF 3 b USING (k)"
    ) == [(2,)]
    for clause, message in {
        "FOR VERSION AS OF 6": "has no version 6",
        "FOR TIME AS OF '2001-01-01'": "has no version of that time",
        "FOR TIME AS OF 'noon'": "takes a date and time",
    }.items():
        with pytest.raises(pymysql.MySQLError, match=message):
            query(f"SELECT * FROM t {clause}")


def test_versions_and_their_files_go_after_the_retention(tmp_path, files, eventually):
    with Server(tmp_path, "--data-dir=state", "--retention=1") as server:
        script = "CREATE DATABASE d; USE d; CREATE TABLE t AS SELECT 1 AS n; UPDATE t SET n = 2"
        assert server.mysql(script=script).returncode == 0
        eventually(lambda: len(files()) == 1)
        old = server.mysql("-e", "SELECT * FROM d.t FOR VERSION AS OF 1")
        assert "has no version 1 within --retention" in old.stderr
        assert server.mysql("-Ne", "SELECT * FROM d.t FOR VERSION AS OF 2").stdout == "2\n"


def test_a_label_commits_at_most_once(stored, tarn):
    def attempt(rest):
        return tarn("sql", "--data-dir=state", "-e", f"INSERT INTO d.t WITH LABEL {rest}").stderr

    stored("CREATE TABLE t (n INT NOT NULL)")
    assert "cannot be NULL" in attempt("a SELECT NULL")
    stored("BEGIN; INSERT INTO t WITH LABEL a VALUES (0); ROLLBACK")
    assert attempt("a VALUES (1)") == ""
    assert "Label [a] has already been used" in attempt("a VALUES (2)")
    assert "A label has up to 128" in attempt("`a b` VALUES (2)")
    assert stored("SELECT * FROM t") == ["n", "1"]


def file_count(query):
    return int(re.search(r"\bfiles (\d+)", str(query("EXPLAIN ANALYZE SELECT * FROM t")))[1])


@pytest.mark.usefixtures("database")
def test_small_inserts_are_merged_in_order(query, eventually):
    query("CREATE TABLE t (n INT)")
    for n in range(300):
        query(f"INSERT INTO t VALUES ({n})")
        if n == 100:
            query("DELETE FROM t WHERE n % 10 = 0")
    query("SET parallel_pipeline_task_num = 1")
    eventually(lambda: file_count(query) <= 8)
    expected = [(n,) for n in range(300) if n > 100 or n % 10]
    assert query("SELECT n FROM t") == expected
    query("ADMIN COMPACT TABLE t WHERE type = 'BASE'")
    assert (file_count(query), query("SELECT n FROM t")) == (1, expected)


def test_scripts_that_exit_at_once_leave_few_files(stored):
    stored("CREATE TABLE t (n INT)")
    for n in range(9):
        stored(f"INSERT INTO t VALUES ({n})")
    assert stored("SHOW PARTITIONS FROM t")[1].split("\t")[-2:] == ["9", "2"]


@pytest.mark.usefixtures("database")
def test_the_space_of_deleted_rows_comes_back(query, eventually):
    query("CREATE TABLE t AS SELECT number AS n, md5(number) AS s FROM numbers('number' = '50000')")
    assert query("SHOW PARTITIONS FROM t")[0][10].endswith(" MB")
    query("DELETE FROM t WHERE n % 100 > 0")
    eventually(lambda: query("SHOW PARTITIONS FROM t")[0][10].endswith(" KB"))
    assert query("SELECT count(*), sum(n) FROM t") == [(500, 100 * sum(range(500)))]


def delete_during_a_compaction(query, server):
    """Checks the rows that are left, and returns those that it had the time to delete."""
    query("DROP TABLE IF EXISTS t")
    query("CREATE TABLE t (n BIGINT, s STRING) DUPLICATE KEY(s) DISTRIBUTED BY HASH(n) BUCKETS 2")
    holder = server.connect()
    for part in range(4):
        numbers = "numbers('number' = '200000')"
        query(f"INSERT INTO t SELECT 4 * number + {part}, md5(number) FROM {numbers}")
        if part == 0:
            # This keeps the background from compacting first, however long the inserts take.
            holder.begin()
            holder.query("DELETE FROM d.t WHERE n = 0")
    compaction = server.connect()
    holder.rollback()
    compaction._execute_command(pymysql.constants.COMMAND.COM_QUERY, "ADMIN COMPACT TABLE d.t")
    deleted = []
    while not query("SHOW VERSIONS FROM t WHERE Operation = 'compaction'"):
        deleted.append(len(deleted) * 7919 % 800_000)
        query(f"DELETE FROM t WHERE n = {deleted[-1]}")
        time.sleep(0.005)
    compaction._read_ok_packet()
    left = set(range(800_000)).difference(deleted)
    assert query("SELECT count(*), sum(n) FROM t") == [(len(left), sum(left))]
    return deleted


@pytest.mark.usefixtures("database")
def test_deletes_during_a_compaction_are_carried_over(query, server, eventually):
    # On a busy machine, a compaction may end before the first delete.
    eventually(lambda: delete_during_a_compaction(query, server))
