"""`tarn migrate`: from a data directory to PostgreSQL."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.postgres.test_faults import COMMIT, SHORT_TIMEOUT, at_nth
from tests.tables.test_old_formats import restore
from tools.server import Server

SCRIPT = """CREATE DATABASE d; USE d;
    CREATE CATALOG c PROPERTIES ('type' = 'files', 'warehouse' = '.');
    CREATE TABLE t (k INT, p INT, v TEXT) UNIQUE KEY(k, p) AUTO PARTITION BY LIST(p) ();
    INSERT INTO t WITH LABEL once VALUES (1, 1, 'a'), (2, 1, 'b'), (3, 2, 'c');
    DELETE FROM t WHERE k = 2; CREATE VIEW w AS SELECT count(*) AS n FROM t"""


@pytest.fixture
def migrate(tarn, url):
    return lambda url=url: tarn("migrate", "--data-dir=state", f"--metadata-url={url}")


@pytest.fixture
def single(tarn):
    return lambda script: tarn("sql", "--data-dir=state", "--format=tsv", "-e", script)


def test_all_is_kept(single, migrate, start, postgres, tmp_path):
    assert single(SCRIPT).returncode == 0
    shown = "SHOW CREATE TABLE t; SHOW CREATE CATALOG c; SHOW VERSIONS FROM t WHERE Version < 3"
    path = "/iceberg/v1/namespaces/d/tables/t"
    with Server(tmp_path, "--data-dir=state") as server:
        server.stream_load("d/t", b"4\t2\td\n", label="later", two_phase_commit="true")
        before = server.mysql("d", "-e", shown).stdout
        uuid = server.http("GET", path).json()["metadata"]["table-uuid"]
        assert "in use by another Tarn process" in migrate().stderr
    assert str(tmp_path / "state" / "warehouse") in migrate().stdout

    node = start(warehouse=None)
    assert node.mysql("d", "-e", shown).stdout == before != ""
    assert node.http("GET", path).json()["metadata"]["table-uuid"] == uuid
    assert node.ask("SELECT k FROM t FOR VERSION AS OF 1 ORDER BY k") == [(1,), (2,), (3,)]
    assert node.settle("d", "commit", label="later")["status"] == "Success"
    assert node.stream_load("d/t", b"5\t2\te\n", label="once")["Status"] == "Label Already Exists"
    node.ask("CREATE TABLE u AS SELECT * FROM t")
    assert node.ask("SELECT v FROM u ORDER BY k") == [("a",), ("c",), ("d",)]
    assert node.ask("SELECT * FROM w") == [(3,)]
    assert "Start Tarn with that as its --metadata-url" in single("SELECT 1").stderr
    assert "has moved" in migrate(postgres.new_database()).stderr


def test_an_older_format_moves_too(migrate, start, tmp_path):
    restore("format_2", tmp_path)
    with closing(sqlite3.connect(tmp_path / "state" / "metadata.sqlite")) as store:
        counts = store.execute(
            """SELECT d.name, t.name, sum(row_count - deleted_rows) FROM data_files
            JOIN tables t ON t.id = table_id JOIN databases d ON d.id = database_id
            WHERE removed_in = 0 AND hidden_since = 0 GROUP BY 1, 2"""
        ).fetchall()
    assert counts and migrate().returncode == 0
    node = start(warehouse=None)
    for database, table, rows in counts:
        assert node.ask(f"SELECT count(*) FROM `{table}`", database) == [(rows,)]


def test_a_database_in_use_is_refused(first, single, migrate):
    assert single(SCRIPT).returncode == 0
    assert "the metadata store of a cluster already" in migrate().stderr
    assert single("SELECT * FROM d.w").stdout == "n\n2\n"


def test_a_copy_does_not_bring_the_originals_warehouse(tarn, migrate, tmp_path):
    assert tarn("sql", "--data-dir=original", "--warehouse=files", "-e", SCRIPT).returncode == 0
    shutil.copytree(tmp_path / "original", tmp_path / "state")
    assert "is a copy of" in migrate().stderr


def test_a_move_that_is_cut_off_is_run_again(single, migrate, start, relay, relayed_url):
    assert single(SCRIPT).returncode == 0

    def cut_all():
        relay.hold = lambda _: relay.cut()
        relay.cut()

    # The first commit makes the schema.
    relay.hold = at_nth(2, COMMIT, cut_all)
    assert "unknown whether" in migrate(f"{relayed_url}{SHORT_TIMEOUT}").stderr
    assert "run the same tarn migrate again" in single("SELECT 1").stderr
    relay.hold = lambda _: None
    assert [migrate(relayed_url).returncode for _ in range(2)] == [0, 0]
    assert start(warehouse=None).ask("SELECT * FROM w") == [(2,)]
