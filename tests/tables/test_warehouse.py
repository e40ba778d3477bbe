"""A warehouse outside the data directory: another folder, or S3."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tools.server import Server

SCRIPT = """CREATE TABLE t (k INT, p INT, v INT) UNIQUE KEY(k, p) AUTO PARTITION BY LIST(p) ();
    INSERT INTO t SELECT number, number % 2, 1 FROM numbers('number' = '100000');
    INSERT INTO t VALUES (3, 1, 10); DELETE FROM t WHERE k = 4"""
TOTAL = "SELECT count(*) AS n, sum(v) AS v FROM t"
# In a store that is behind its warehouse, this table gets the id, and so the folder, of another.
SCRATCH = "CREATE DATABASE IF NOT EXISTS d; CREATE TABLE d.s AS SELECT 1 AS n; DROP TABLE d.s FORCE"


def test_tables_in_s3(minio, monkeypatch, stored, files):
    for name, value in minio.environment().items():
        monkeypatch.setenv(name, value)
    bucket = minio.new_bucket()
    stored(SCRIPT, f"--warehouse=s3://{bucket}/our tables")
    assert stored(TOTAL) == ["n\tv", "99999\t100008"]
    stored("ADMIN COMPACT TABLE t")
    assert stored(f"SET enable_file_cache = true; {TOTAL} WHERE p = 1")[1] == "50000\t50009"
    assert (files(), len(minio.paths(bucket)) > 3) == ([], True)
    stored("DROP TABLE t FORCE")
    assert minio.paths(bucket) == [f"{bucket}/our tables/tarn-warehouse"]


def test_a_warehouse_moves_once_it_is_copied(stored, tarn, tmp_path):
    stored(SCRIPT)
    move = ["sql", "--data-dir=state", "--warehouse=elsewhere", "-e", "SELECT 1"]
    assert "Copy the old one to it first" in tarn(*move).stderr
    shutil.move(tmp_path / "state" / "warehouse", tmp_path / "elsewhere")
    assert tarn(*move).returncode == 0
    assert stored(TOTAL)[1] == "99999\t100008"
    with Server(tmp_path, "--data-dir=state") as server:
        assert "is denied" in server.mysql("-e", "SELECT * FROM 'elsewhere'").stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [("tarn-warehouse", "belongs to another data directory"), ("notes", "is not empty")],
)
def test_a_folder_in_other_use_is_refused(name, message, tarn, tmp_path):
    (tmp_path / "used").mkdir()
    (tmp_path / "used" / name).write_text("something else")
    assert message in tarn("sql", "--data-dir=state", "--warehouse=used", "-e", "SELECT 1").stderr


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_files_outlast_the_loss_of_their_metadata(lose, stored, tarn, tmp_path):
    stored("CREATE TABLE t AS SELECT 42 AS n")
    metadata = tmp_path / "state" / "metadata.sqlite"
    backup = metadata.read_bytes()
    lose(metadata)
    for flags in [[], [], ["--warehouse=state/warehouse"]]:
        done = tarn("sql", "--data-dir=state", *flags, "-e", SCRATCH)
        assert "metadata.sqlite beside it is missing or empty" in done.stderr
    metadata.write_bytes(backup)
    assert stored("SELECT * FROM t") == ["n", "42"]


def test_a_copy_needs_a_warehouse_of_its_own(stored, tarn, tmp_path):
    stored("CREATE TABLE t AS SELECT 42 AS n", "--warehouse=files")
    with closing(sqlite3.connect(tmp_path / "state" / "metadata.sqlite")) as metadata:
        (tmp_path / "copy").mkdir()
        metadata.execute("VACUUM INTO ?", [str(tmp_path / "copy" / "metadata.sqlite")])
    shutil.copy(tmp_path / "state" / "secret.key", tmp_path / "copy")
    stored("CREATE TABLE later AS SELECT 7 AS n")
    for flags in [[], ["--warehouse=files"]]:
        done = tarn("sql", "--data-dir=copy", *flags, "-e", SCRATCH)
        assert f"is a copy of '{tmp_path / 'state'}'" in done.stderr
    shutil.copytree(tmp_path / "files", tmp_path / "copied files")
    stored(SCRATCH, "--warehouse=copied files", folder="copy")
    assert stored("SELECT * FROM t", folder="copy") == ["n", "42"]
    assert stored("SELECT * FROM later") == ["n", "7"]


def test_a_data_directory_takes_its_warehouse_wherever_it_moves(stored, tarn, tmp_path):
    stored("CREATE TABLE t AS SELECT 42 AS n", "--warehouse=files")
    (tmp_path / "link").symlink_to("state")
    assert stored("SELECT * FROM t", folder="link") == ["n", "42"]
    (tmp_path / "state").rename(tmp_path / "moved")
    stored("CREATE TABLE unrelated (n INT)")
    assert stored("SELECT * FROM t", folder="moved") == ["n", "42"]

    shutil.copytree(tmp_path / "moved", tmp_path / "heir")
    assert "is a copy of" in tarn("sql", "--data-dir=heir", "-e", "SELECT 1").stderr
    shutil.rmtree(tmp_path / "moved")
    assert stored("SELECT * FROM t", folder="heir") == ["n", "42"]


def test_a_warehouse_that_another_has_taken_over_is_refused(stored, tarn, tmp_path):
    stored("SELECT 1", "--warehouse=files")
    shutil.rmtree(tmp_path / "files")
    stored("CREATE TABLE t AS SELECT 42 AS n", "--warehouse=files", folder="other")
    assert "belongs to another" in tarn("sql", "--data-dir=state", "-e", SCRATCH).stderr
    assert stored("SELECT * FROM t", folder="other") == ["n", "42"]
