"""Catalogs: naming what is in them, and keeping them in the data directory."""

import sqlite3
import stat
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pymysql
import pytest

from tools.server import Server

# What the first release stores for one catalog. Every later release must open it.
FORMAT_VERSION_1 = """
CREATE TABLE store (
  format_version BIGINT NOT NULL, change_count BIGINT NOT NULL, last_id BIGINT NOT NULL);
CREATE TABLE catalogs (
  id BIGINT PRIMARY KEY, name TEXT NOT NULL UNIQUE, comment TEXT NOT NULL,
  created_at BIGINT NOT NULL);
CREATE TABLE catalog_properties (
  catalog_id BIGINT NOT NULL REFERENCES catalogs (id) ON DELETE CASCADE,
  name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (catalog_id, name));
INSERT INTO store VALUES (1, 9, 5);
INSERT INTO catalogs VALUES (5, 'old', 'from before', 1700000000000000);
INSERT INTO catalog_properties VALUES (5, 'type', '{type}'), (5, 'warehouse', '{warehouse}');
"""


@pytest.fixture
def stored(tarn):
    """Runs a script in a new process with the data directory `state`."""
    return lambda script: tarn("sql", "--data-dir=state", "--format=csv", "-e", script)


def edit_store(tmp_path, script):
    (tmp_path / "state").mkdir(exist_ok=True)
    with closing(sqlite3.connect(tmp_path / "state" / "metadata.sqlite")) as store:
        store.executescript(script)


def test_show_catalogs(connection, query, create_lake):
    query(create_lake.replace("PROPERTIES", "COMMENT 'it''s; mine' PROPERTIES"))
    query("SWITCH lake")
    query("SET time_zone = '+08:00'")
    cursor = connection.cursor()
    cursor.execute("SHOW CATALOGS")
    labels = " ".join(column[0] for column in cursor.description)
    assert labels == "CatalogId CatalogName Type IsCurrent CreateTime LastUpdateTime Comment"
    internal, lake = cursor.fetchall()
    assert internal[:4] == (0, "internal", "internal", "")
    assert (*lake[:4], lake[6]) == (1, "lake", "files", "Yes", "it's; mine")
    assert abs(datetime.fromisoformat(f"{lake[4]}+08:00") - datetime.now(UTC)) < timedelta(hours=1)
    assert [row[1] for row in query("SHOW CATALOGS LIKE 'l_k%'")] == ["lake"]


def test_names_are_completed_from_the_current_database(query, create_lake):
    query(create_lake)
    assert query("SHOW DATABASES") == [("information_schema",)]
    assert query("SHOW DATABASES FROM lake") == [("hr",), ("information_schema",), ("shop",)]
    assert query("SELECT id FROM lake.hr.staff") == [(7,)]
    query("SWITCH lake")
    assert query("SELECT current_catalog(), database(), id FROM hr.staff") == [("lake", None, 7)]
    query("USE shop")
    assert query("SHOW TABLES") == [("items",), ("orders",)]
    assert query("SHOW FULL TABLES FROM hr LIKE 's%'") == [("staff", "BASE TABLE")]
    assert query("SELECT database(), count(*) FROM items") == [("shop", 3)]
    query("DROP CATALOG lake")
    assert query("SELECT current_catalog(), database()") == [("internal", None)]


def test_describing_a_table(connection, query, create_lake):
    query(create_lake)
    columns = [("id", "bigint", "YES", "", None, ""), ("name", "text", "YES", "", None, "")]
    cursor = connection.cursor()
    cursor.execute("DESC lake.shop.items")
    assert (
        " ".join(column[0] for column in cursor.description) == "Field Type Null Key Default Extra"
    )
    assert list(cursor.fetchall()) == columns
    assert query("DESCRIBE 'warehouse/shop/items/data.parquet'") == columns
    assert query("SHOW COLUMNS FROM items FROM lake.shop LIKE 'NA%'") == columns[1:]
    assert query("SHOW FULL COLUMNS FROM lake.shop.items")[1][2:4] == ("utf8mb4_0900_bin", "YES")
    assert query('DESC FUNCTION numbers("number" = "1")')[0][:2] == ("number", "bigint")


def test_what_is_missing_is_named_with_a_suggestion(query, create_lake):
    query(create_lake)
    for sql, code, message in [
        ("SELECT * FROM items", 1046, "No database selected"),
        ("SHOW TABLES", 1046, "No database selected"),
        ("SWITCH lkae", 1049, "Unknown catalog 'lkae'. Did you mean 'lake'?"),
        ("USE lake", 1049, "That is a catalog"),
        ("USE lake.shopp", 1049, "Did you mean 'shop'?"),
        ("SELECT * FROM lake.Shop.items", 1049, "Did you mean 'shop'?"),
        ("DESC lake.shop.itmes", 1146, "[itmes] does not exist in database [shop]. Did you mean"),
        ("DESC lake.shop.`SELECT * FROM items`", 1146, "does not exist"),
        ("SELECT * FROM number()", 1305, "Did you mean 'numbers'?"),
        (create_lake, 1007, "Catalog 'lake' already exists"),
        (create_lake.replace("lake", "internal", 1), 1007, "already exists"),
        (create_lake.replace("lake", "`a.b`", 1), 1210, "no dot"),
        ("CREATE CATALOG c PROPERTIES ('a' = 'b')", 1210, "needs the property 'type'"),
        ("CREATE CATALOG c PROPERTIES ('type' = 'abacus')", 1235, "of type 'abacus'"),
        ("DROP CATALOG internal", 1210, "cannot be dropped"),
        ("DROP CATALOG other", 1049, "Unknown catalog 'other'"),
    ]:
        with pytest.raises(pymysql.MySQLError) as raised:
            query(sql)
        assert raised.value.args[0] == code, sql
        assert message in raised.value.args[1], sql
    query(create_lake.replace("lake", "IF NOT EXISTS lake", 1))
    query("DROP CATALOG IF EXISTS other")
    assert [row[1] for row in query("SHOW CATALOGS")] == ["internal", "lake"]


def test_catalogs_outlast_a_server_that_was_killed(tmp_path, create_lake):
    first = Server(tmp_path, "--data-dir=state")
    try:
        dropped = create_lake.replace("lake", "gone", 1)
        assert first.mysql(script=f"{create_lake}; {dropped}; DROP CATALOG gone").returncode == 0
    finally:
        first.kill()
    assert stat.S_IMODE((tmp_path / "state").stat().st_mode) == 0o700
    with Server(tmp_path, "--data-dir=state") as second:
        assert second.mysql("-Ne", "SELECT id FROM lake.hr.staff").stdout == "7\n"
        assert "Unknown catalog 'gone'" in second.mysql("-e", "SWITCH gone").stderr


def test_a_session_sees_what_another_changes(query, server, create_lake):
    assert len(query("SHOW CATALOGS")) == 1
    assert server.mysql("-e", create_lake).returncode == 0
    assert len(query("SELECT * FROM lake.shop.items")) == 3
    assert server.mysql("-e", "DROP CATALOG lake").returncode == 0
    assert len(query("SHOW CATALOGS")) == 1


def test_a_store_of_format_version_1_opens(tmp_path, stored, warehouse):
    edit_store(tmp_path, FORMAT_VERSION_1.format(type="files", warehouse=warehouse))
    done = stored("SET time_zone = 'UTC'; SHOW CATALOGS LIKE 'old'; SELECT id FROM old.hr.staff")
    assert done.stdout.splitlines()[1:] == [
        '5,old,files,"",2023-11-14 22:13:20,2023-11-14 22:13:20,from before',
        "id",
        "7",
    ]


def test_a_catalog_that_cannot_be_opened_fails_alone(tmp_path, stored):
    edit_store(tmp_path, FORMAT_VERSION_1.format(type="abacus", warehouse="nowhere"))
    assert "Catalog 'old': Tarn does not support" in stored("SHOW DATABASES FROM old").stderr
    assert stored("DROP CATALOG old").returncode == 0


def test_a_newer_store_is_refused_and_left_as_it_is(tmp_path, stored):
    assert stored("SELECT 1").returncode == 0
    edit_store(tmp_path, "UPDATE store SET format_version = 1000")
    before = (tmp_path / "state" / "metadata.sqlite").read_bytes()
    done = stored("SELECT 1")
    assert done.returncode == 1
    assert "has format version 1000" in done.stderr
    assert (tmp_path / "state" / "metadata.sqlite").read_bytes() == before


def test_a_damaged_store_is_named(tmp_path, stored):
    (tmp_path / "state").mkdir()
    (tmp_path / "state" / "metadata.sqlite").write_text("not a database, " * 100)
    done = stored("SELECT 1")
    assert done.returncode == 1
    assert "metadata.sqlite: file is not a database" in done.stderr
