"""Random queries give DuckDB's rows, whichever optimizations are on and however small the batches.

Each round has its own tables and queries. For more than CI runs, set TARN_RANDOM_ROUNDS=0-500.
"""

import os
import random
from collections import Counter

import duckdb
import pyarrow.parquet as pq
import pymysql
import pytest

from tests.planner.query_generator import QueryGenerator, for_duckdb
from tests.planner.random_tables import make_tables

ROUNDS = range(*map(int, os.environ.get("TARN_RANDOM_ROUNDS", "0-4").split("-")))
QUERIES_PER_ROUND = 200


@pytest.fixture
def peer():
    settings = {"threads": 1, "autoinstall_known_extensions": False}
    with duckdb.connect(config=settings) as connection:
        # Its plainest plans are the better judge.
        connection.execute("PRAGMA disable_optimizer")
        yield connection


def load_tables(seed, folder, query, peer):
    for name, table in make_tables(seed).items():
        (folder / "db" / name).mkdir(parents=True)
        pq.write_table(table, folder / "db" / name / "data.parquet", row_group_size=16)
        peer.from_arrow(table).create(name)
    query(f"CREATE CATALOG lake PROPERTIES ('type' = 'files', 'warehouse' = '{folder}')")
    query("USE lake.db")


def as_multiset(rows):
    return Counter(tuple("NaN" if value != value else value for value in row) for row in rows)


def variations(switches, number):
    """The defaults, each switch off in turn, and any of them off with tiny batches."""
    rng = random.Random(number)
    yield [], 4096
    yield [switches[number % len(switches)]], 4096
    yield rng.sample(switches, rng.randint(0, len(switches))), rng.randint(1, 3)


def fault_of(sql, expected, cursor, switches, number):
    headings = set()
    for off, batch_size in variations(switches, number):
        values = ", ".join(f"{name} = {int(name not in off)}" for name in switches)
        cursor.execute(f"SET batch_size = {batch_size}, {values}")
        try:
            cursor.execute(sql)
        except pymysql.MySQLError as error:
            return f"{sql}\nwith {off} off, failed: {error}"
        if (actual := as_multiset(cursor.fetchall())) != expected:
            extra, missing = list(actual - expected), list(expected - actual)
            return f"{sql}\nwith {off} off, gave {extra[:3]} in place of {missing[:3]}"
        headings.add(cursor.description)
    return f"{sql}\nhas several labels or types: {headings}" if len(headings) > 1 else None


@pytest.mark.parametrize("seed", ROUNDS)
def test_rows_equal_duckdbs(seed, connection, query, peer, tmp_path):
    load_tables(seed, tmp_path / "lake", query, peer)
    switches = [name for name, _ in query("SHOW VARIABLES LIKE 'enable_%'")]
    verdicts = []
    for number in range(QUERIES_PER_ROUND):
        sql = QueryGenerator(f"{seed}/{number}").statement()
        try:
            expected = as_multiset(peer.execute(for_duckdb(sql)).fetchall())
        except (duckdb.NotImplementedException, duckdb.BinderException):
            # DuckDB lacks some subqueries in and around outer joins.
            continue
        verdicts.append(fault_of(sql, expected, connection.cursor(), switches, number))
    if faults := sorted(filter(None, verdicts), key=len):
        pytest.fail("\n\n".join(faults), pytrace=False)
    assert len(verdicts) > QUERIES_PER_ROUND * 0.8
