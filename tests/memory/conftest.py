"""A table that is far larger than the memory that these tests allow."""

import pytest

from tools.offline_duckdb import connect_duckdb

ROWS = 1_200_000
# `key` repeats a few times, and `skewed` is 7 in nine rows of ten. Both have NULLs.
TABLE = f"""
SELECT i AS id,
       CASE WHEN i % 101 != 0 THEN i * 7919 % {ROWS // 3} END AS key,
       CASE WHEN i % 10 != 0 THEN 7 WHEN i % 1000 != 0 THEN i END AS skewed,
       'a name that is too long to be inline ' || (i * 31 % {ROWS // 2}) AS name
FROM range({ROWS}) numbers(i)
"""


@pytest.fixture(scope="session")
def big(tmp_path_factory):
    """The path of the table's Parquet file."""
    path = tmp_path_factory.mktemp("memory") / "big.parquet"
    with connect_duckdb() as connection:
        connection.execute(f"COPY ({TABLE}) TO '{path}' (ROW_GROUP_SIZE 20000)")
    return path


@pytest.fixture(scope="session")
def oracle():
    with connect_duckdb() as connection:
        connection.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")
        yield lambda sql: connection.execute(sql).fetchall()
