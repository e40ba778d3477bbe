"""The data directories of earlier releases open whole."""

import shutil
from pathlib import Path

from tests.access.shop import User
from tests.catalog.test_catalogs import FORMAT_VERSION_1, edit_store
from tools.server import Server


def restore(fixture, tmp_path):
    """Its made_by.sql says what it holds. Every later release must open it."""
    folder = Path(__file__).parent / fixture
    shutil.copytree(folder / "warehouse", tmp_path / "state" / "warehouse")
    edit_store(tmp_path, (folder / "metadata.sql").read_text())


def test_a_directory_of_format_version_2_opens(stored, tmp_path):
    restore("format_2", tmp_path)
    stored("INSERT INTO t (id) VALUES (4)")
    assert stored("SELECT * FROM v ORDER BY id")[1:] == [
        "1\tone\t-170141183460469231731687303715884105728\t1.50\t2024-02-29 01:02:03.400\t"
        '[{"k":1, "j":{"a":[true]}}]\t{"m":2.5}\t3,9\t1',
        "3\tchanged" + "\t\\N" * 6 + "\t0",
        "4\tnone" + "\t\\N" * 6 + "\t0",
    ]
    stored("INSERT INTO latest VALUES (1, 20, '2024-01-01'); INSERT INTO sums VALUES (1, 1, 'new')")
    assert stored("SELECT v FROM latest")[1:] == ["10"]
    assert stored("SELECT * FROM sums ORDER BY k")[1:] == ["1\t12\tnew", "2\t1\told"]
    assert stored("SHOW CREATE TABLE t")[1].endswith(
        r"INDEX `by_name` (`name`) USING INVERTED\n) ENGINE=OLAP\nDUPLICATE KEY(`id`)\n"
        r"COMMENT 'kept'\nDISTRIBUTED BY HASH(`id`) BUCKETS 4\nPROPERTIES (\n"
        r"'compression' = 'zstd'\n)"
    )


def test_a_directory_of_format_version_3_opens(stored, tmp_path):
    restore("format_3", tmp_path)
    assert stored("SELECT * FROM days PARTITION (january) ORDER BY id")[1:] == [
        "2024-01-05\t1\tchanged",
        "2024-01-06\t3\tc",
    ]
    assert [stored(f"SELECT note FROM days WHERE id = {n}")[1:] for n in (2, 4)] == [[], ["d"]]
    stored("INSERT INTO cities VALUES ('Oslo', 5), ('Lima', 1)")
    assert stored("SELECT * FROM cities ORDER BY 1")[1:] == ["\\N\t3", "Lima\t1", "Oslo\t8"]
    assert len(stored("SHOW PARTITIONS FROM cities")[1:]) == 3
    stored("INSERT INTO latest VALUES (1, 5, 1), (2, 5, 3)")
    assert stored("SELECT * FROM latest")[1:] == ["2\t5\t3"]


def test_the_labels_of_format_version_3_hold(stored, tmp_path):
    restore("format_3", tmp_path)
    # A prepared load waits only for a day.
    edit_store(tmp_path, "UPDATE writes SET begun_at = unixepoch() * 1000000")
    with Server(tmp_path, "--data-dir=state") as server:
        assert server.stream_load("d/days", b"", label="first")["ExistingJobStatus"] == "FINISHED"
        assert server.settle("d", "commit", label="waiting")["status"] == "Success"
    assert stored("SELECT * FROM days WHERE id = 5")[1:] == ["2024-02-02\t5\te"]


def test_the_jobs_of_format_version_4_run(stored, tmp_path, eventually):
    restore("format_4", tmp_path)
    shown = "SET time_zone = 'UTC'; SELECT Name, Status, Comment, RecurringStrategy FROM jobs()"
    once, often = stored(shown)[1:]
    assert once.startswith("once\tFINISHED\t\tAT ")
    assert often == (
        "often\tPAUSED\tkept\tEVERY 1 SECOND STARTS 2026-01-01 00:00:00 ENDS 2999-01-01 00:00:00"
    )
    assert stored("SELECT Status, RowCount FROM tasks() WHERE JobName = 'once'")[1:] == [
        "SUCCESS\t1"
    ]
    stored("INSERT INTO t VALUES ('never before'); RESUME JOB WHERE jobName = 'often'")
    with Server(tmp_path, "--data-dir=state") as server, server.connect() as connection:
        eventually(lambda: connection.query("SELECT * FROM d.t WHERE s = '+09:00!'"))


def test_the_views_of_format_version_6_are_fresh_and_follow_changes(stored, tmp_path):
    def verdicts(sql):
        lines = stored(f"SET time_zone = 'UTC'; EXPLAIN {sql}")
        return [line.removeprefix("Materialized view d.") for line in lines if ": chosen" in line]

    restore("format_6", tmp_path)
    assert verdicts("SELECT day, count(*) FROM t GROUP BY day") == ["daily: chosen"]
    stored("INSERT INTO t VALUES ('2025-01-02', 's0', 5, 0, 0); REFRESH MATERIALIZED VIEW daily")
    assert verdicts("SELECT sum(n) FROM t") == ["by_s: chosen"]
    assert stored("SET time_zone = 'UTC'; SELECT sum(n) FROM t")[1:] == ["845"]
    assert stored("SELECT c FROM daily ORDER BY day")[1:] == ["140", "141", "140"]
    shown = "SELECT RefreshMode FROM mv_infos('database' = 'd') WHERE Name = 'daily'"
    assert stored(shown)[1:] == ["PARTIAL"]


def test_the_statistics_of_format_version_6_merge_with_new_ones(stored, tmp_path):
    restore("format_6", tmp_path)
    # Its values are in the other partitions too, so a changed hash would count them twice.
    stored("INSERT INTO t SELECT * FROM t PARTITION (b); ANALYZE TABLE t WITH INCREMENTAL")
    header, *rows = (line.split("\t") for line in stored("SHOW COLUMN STATS t"))
    wanted = [header.index(name) for name in ("column_name", "count", "ndv", "min", "max")]
    assert [" ".join(row[at] for at in wanted) for row in rows] == [
        "day 560 3 2025-01-01 2025-01-03",
        "s 560 2 s0 s1",
        "n 560 5 0 4",
        "x 560 4 0 1.5",
        "price 560 7 0.00 1.50",
    ]


def test_the_users_and_secrets_of_format_version_7_hold(tmp_path):
    restore("format_7", tmp_path)
    shutil.copy(Path(__file__).parent / "format_7" / "secret.key", tmp_path / "state")
    with Server(tmp_path, "--data-dir=state") as server, User(server, "clerk", "kept") as clerk:
        assert clerk.column("SELECT n FROM d.t ORDER BY n") == [0, 2, 4]
        assert clerk.is_denied("SELECT twice FROM d.t")
        assert clerk("SELECT * FROM d.keyed") == [("password",)]
        assert clerk("SHOW PROPERTY LIKE 'query%'") == [("query_timeout", "60")]


def test_a_store_of_format_version_1_gains_tables(stored, tmp_path):
    edit_store(tmp_path, FORMAT_VERSION_1.format(type="files", warehouse=tmp_path))
    stored("CREATE TABLE t AS SELECT 1 AS a")
    assert stored("SELECT a FROM t") == ["a", "1"]
    assert stored("SHOW CATALOGS LIKE 'old'")[1].startswith("5\told\tfiles")
