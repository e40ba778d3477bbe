"""What tables leave in the data directory, and what becomes of it."""

import fcntl
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.access.shop import User
from tests.catalog.test_catalogs import FORMAT_VERSION_1, edit_store
from tools.places import ROOT, TARN
from tools.server import Server

TWO_DAYS = 2 * 24 * 3600 * 10**6


def restore(fixture, tmp_path):
    """Its made_by.sql says what it holds. Every later release must open it."""
    folder = Path(__file__).parent / fixture
    shutil.copytree(folder / "warehouse", tmp_path / "state" / "warehouse")
    edit_store(tmp_path, (folder / "metadata.sql").read_text())


def let_two_days_pass(tmp_path):
    edit_store(
        tmp_path,
        f"""UPDATE tables SET hidden_since = hidden_since - {TWO_DAYS} WHERE hidden_since > 1;
        UPDATE data_files SET removed_at = removed_at - {TWO_DAYS} WHERE removed_at > 0;
""",
    )


def test_other_readers_see_the_rows_and_their_field_ids(stored, files):
    stored("CREATE TABLE t (a ARRAY<INT>, n LARGEINT); INSERT INTO t VALUES ([1], -5)")
    (path,) = files()
    table = pq.read_table(path)
    assert table.to_pylist() == [{"a": [1], "n": Decimal(-5)}]
    fields = [table.field("a"), table.field("a").type.value_field, table.field("n")]
    assert [int(field.metadata[b"PARQUET:field_id"]) for field in fields] == [1, 2, 3]


def test_a_copy_of_a_stopped_data_directory_is_a_backup(stored, tmp_path):
    stored(
        "CREATE TABLE t AS SELECT * FROM numbers('number' = '3'); DELETE FROM t WHERE number = 1"
    )
    shutil.copytree(tmp_path / "state", tmp_path / "backup")
    stored("DROP DATABASE d FORCE")
    assert stored("SELECT * FROM t ORDER BY 1", folder="backup") == ["number", "0", "2"]


def test_the_manuals_steps_back_up_a_server_that_is_being_written(stored, tmp_path):
    manual = (ROOT / "docs" / "table-storage.md").read_text()
    (steps,) = re.findall(r"## Backup and restore.*?```sh\n(.*?)```", manual, re.DOTALL)
    stored("CREATE TABLE t (n INT, twice INT) UNIQUE KEY(n); INSERT INTO t VALUES (0, 0)")
    with Server(tmp_path, "--data-dir=state") as server, server.connect() as connection:
        written = 1
        while written < 50:
            connection.query(f"INSERT INTO d.t VALUES ({written}, {2 * written})")
            written += 1
        with subprocess.Popen(["bash", "-euc", steps], cwd=tmp_path) as backup:
            while backup.poll() is None:
                connection.query(f"INSERT INTO d.t VALUES ({written}, {2 * written})")
                written += 1
        assert backup.returncode == 0
    shutil.rmtree(tmp_path / "state")
    rows = stored("SELECT * FROM t ORDER BY n", folder="backup")[1:]
    assert 50 <= len(rows) <= written
    assert rows == [f"{n}\t{2 * n}" for n in range(len(rows))]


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


def test_a_second_process_is_refused(tarn, tmp_path):
    with Server(tmp_path, "--data-dir=state"):
        done = tarn("sql", "--data-dir=state", "-e", "SELECT 1")
    assert done.returncode == 1
    assert "state is in use by another Tarn process" in done.stderr


def test_a_script_waits_for_its_turn(tmp_path, eventually):
    (folder := tmp_path / "state").mkdir()
    holder = os.open(folder, os.O_RDONLY)
    fcntl.flock(holder, fcntl.LOCK_EX)
    with subprocess.Popen([TARN, "sql", f"--data-dir={folder}", "-e", "SELECT 1"]) as script:
        descriptors = Path(f"/proc/{script.pid}/fd")
        eventually(lambda: folder in [link.resolve() for link in descriptors.iterdir()])
        os.close(holder)
    assert script.returncode == 0


def test_short_scripts_take_turns(stored, tarn, eventually):
    script = """CREATE DATABASE IF NOT EXISTS d; CREATE TABLE IF NOT EXISTS d.t (n INT);
        INSERT INTO d.t VALUES (1)"""

    def has_had_its_turn():
        """On a slow machine, the others may take longer than it waits."""
        done = tarn("sql", "--data-dir=state", "-e", script)
        assert done.returncode == 0 or "is in use by another Tarn process" in done.stderr
        return done.returncode == 0

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(eventually, [has_had_its_turn] * 4))
    assert stored("SELECT count(*) AS n FROM t") == ["n", "4"]


def test_a_write_that_the_disk_refuses_changes_nothing(stored, files, tmp_path):
    stored("CREATE TABLE t AS SELECT 5e-1 AS x")
    before = files()
    insert = "INSERT INTO d.t SELECT rand() FROM numbers('number' = '2000000')"
    # A limit on the size of files stands in for a full disk.
    limited = ["bash", "-c", 'trap "" XFSZ; ulimit -f 300; exec "$@"', "-"]
    command = [*limited, TARN, "sql", "--data-dir=state", "-e", insert]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert re.search("Cannot write '.*parquet': File too large", done.stderr)
    assert (files(), stored("SELECT * FROM t")) == (before, ["x", "0.5"])


def test_a_refused_write_leaves_no_file(stored, tarn, files, tmp_path):
    stored("CREATE TABLE t (n INT NOT NULL)")
    rows = "SELECT nullif(number, 2900000) AS n FROM numbers('number' = '3000000')"
    for statement in [f"INSERT INTO d.t {rows}", f"CREATE TABLE d.u (n INT NOT NULL) AS {rows}"]:
        assert "cannot be NULL" in tarn("sql", "--data-dir=state", "-e", statement).stderr
    stored("BEGIN; INSERT INTO t VALUES (1); ROLLBACK; BEGIN; INSERT INTO t VALUES (2)")
    assert files() == []
    assert stored("SELECT count(*) AS n FROM t; SHOW TABLES") == ["n", "0", "Tables_in_d", "t"]


def test_replaced_files_stay_for_a_day(stored, files, tmp_path):
    stored("CREATE TABLE kept AS SELECT * FROM numbers('number' = '3')")
    (kept,) = files()
    stored("CREATE TABLE dropped AS SELECT 1 AS a; CREATE TABLE emptied AS SELECT 1 AS a")
    stored("DROP TABLE dropped; TRUNCATE emptied; DELETE FROM kept WHERE number = 0")
    stored("DELETE FROM kept WHERE number = 1")
    foreign = kept.with_name("notes.txt")
    foreign.touch()
    assert len(files()) == 6

    let_two_days_pass(tmp_path)
    stored("TRUNCATE emptied")
    assert sorted(path.suffix for path in files()) == [".deletes", ".parquet", ".txt"]
    assert stored("SELECT * FROM kept") == ["number", "2"]
    stored("DROP TABLE kept FORCE")
    assert files() == [foreign]


def test_the_files_of_a_killed_write_go_away(stored, files, tmp_path):
    stored("CREATE TABLE t (n INT)")
    server = Server(tmp_path, "--data-dir=state")
    try:
        cursor = server.connect().cursor()
        cursor.execute("BEGIN")
        cursor.execute("INSERT INTO d.t VALUES (1)")
        assert len(files()) == 1
    finally:
        server.process.kill()
        server.process.wait()
    assert stored("SELECT count(*) AS n FROM t") == ["n", "0"]
    assert files() == []


def test_a_file_that_outlived_its_table_goes_away(stored, files):
    stored("CREATE TABLE t AS SELECT 1 AS a")
    (path,) = files()
    stored("DROP TABLE t FORCE")
    # The second is of a table that this metadata has yet to make, as after a careless restore.
    unknown = path.parent.with_name("1000") / path.name
    for left in (path, unknown):
        left.parent.mkdir()
        left.touch()
    stored("SHOW TABLES")
    assert files() == [unknown]


@pytest.mark.parametrize(
    ("suffix", "damage", "message"),
    [
        (".parquet", Path.unlink, "No such file"),
        (".deletes", Path.unlink, "No such file"),
        (".parquet", lambda path: os.truncate(path, 10), "is damaged: it has 10 bytes"),
        (".deletes", lambda path: path.write_bytes(b"x" * path.stat().st_size), "is damaged"),
    ],
)
def test_a_lost_file_is_an_error_and_never_other_rows(suffix, damage, message, stored, tarn, files):
    stored(
        "CREATE TABLE t AS SELECT * FROM numbers('number' = '3'); DELETE FROM t WHERE number = 1"
    )
    (path,) = (path for path in files() if path.suffix == suffix)
    damage(path)
    done = tarn("sql", "--data-dir=state", "-e", "SELECT count(*) FROM d.t")
    assert (done.returncode, message in done.stderr, path.name in done.stderr) == (1, True, True)
    stored("TRUNCATE t; SELECT * FROM t")


def test_without_a_data_directory_nothing_is_left_even_after_a_kill(tmp_path, endless_query):
    script = f"""CREATE DATABASE d; CREATE TABLE d.t AS SELECT * FROM numbers('number' = '100000');
        SELECT sum(number) FROM d.t; {endless_query}"""
    with subprocess.Popen(
        [TARN, "sql", "--format=csv", "-e", script],
        cwd=tmp_path,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
    ) as process:
        lines = [process.stdout.readline() for _ in range(2)]
        process.kill()
    assert (lines[1], process.returncode) == (b"4999950000\n", -9)
    assert list(tmp_path.iterdir()) == []
