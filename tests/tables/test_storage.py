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

from tests.catalog.test_catalogs import edit_store
from tools.places import ROOT, TARN
from tools.server import Server

TWO_DAYS = 2 * 24 * 3600 * 10**6


def let_two_days_pass(tmp_path):
    edit_store(
        tmp_path,
        f"""UPDATE tables SET hidden_since = hidden_since - {TWO_DAYS} WHERE hidden_since > 1;
        UPDATE data_files SET removed_at = removed_at - {TWO_DAYS} WHERE removed_at > 0""",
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
        server.kill()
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
