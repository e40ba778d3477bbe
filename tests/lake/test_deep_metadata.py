"""Metadata that is nested without end is refused, before anything recurses over it."""

import pymysql
import pytest


@pytest.fixture
def add_to_metadata(query, tmp_path):
    """Makes a table of one row, and gives its metadata a member of so many nested lists."""
    warehouse = tmp_path / "warehouse"
    warehouse.mkdir()
    query(
        "CREATE CATALOG deep PROPERTIES ('type' = 'iceberg', "
        f"'iceberg.catalog.type' = 'hadoop', 'warehouse' = '{warehouse}')"
    )
    query("CREATE DATABASE deep.d")
    query("CREATE TABLE deep.d.t (n INT)")
    query("INSERT INTO deep.d.t VALUES (1)")

    def add(depth):
        path = warehouse / "d/t/metadata/v2.metadata.json"
        path.write_text(f'{{"extra": {"[" * depth}{"]" * depth}, {path.read_text()[1:]}')

    return add


def test_a_deep_member_is_carried_along(add_to_metadata, query):
    add_to_metadata(900)
    query("INSERT INTO deep.d.t VALUES (2)")
    assert query("SELECT n FROM deep.d.t ORDER BY n") == [(1,), (2,)]


def test_one_past_the_limit_is_refused(add_to_metadata, query):
    add_to_metadata(500_000)
    with pytest.raises(pymysql.MySQLError, match=r"v2\.metadata\.json.*nested more than 1000 deep"):
        query("INSERT INTO deep.d.t VALUES (2)")
