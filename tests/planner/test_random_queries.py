"""Random queries give DuckDB's rows, whichever optimizations are on and however small the batches.

Each round has its own tables and queries, and every other has statistics. For more than CI runs,
set TARN_RANDOM_ROUNDS=0-500.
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
from tools.offline_duckdb import connect_duckdb

ROUNDS = range(*map(int, os.environ.get("TARN_RANDOM_ROUNDS", "0-4").split("-")))
QUERIES_PER_ROUND = 200


def as_multiset(rows):
    return Counter(tuple("NaN" if value != value else value for value in row) for row in rows)


class Peer:
    """DuckDB, with its plainest plans, which are the better judge."""

    def __init__(self, tables):
        self.tables = tables
        self.connect()

    def connect(self):
        self.connection = connect_duckdb()
        self.connection.execute("SET threads = 1")
        self.connection.execute("PRAGMA disable_optimizer")
        for name, table in self.tables.items():
            self.connection.from_arrow(table).create(name)

    def rows(self, sql):
        """None where it has no answer, as for some subqueries in and around outer joins, and
        where it gives a UNION or a lag() too narrow a type for its own values."""
        try:
            return as_multiset(self.connection.execute(for_duckdb(sql)).fetchall())
        except (duckdb.NotImplementedException, duckdb.BinderException, duckdb.ConversionException):
            return None
        except duckdb.InternalException:
            self.connect()
            return None


def load_tables(tables, folder, query):
    for name, table in tables.items():
        (folder / "db" / name).mkdir(parents=True)
        pq.write_table(table, folder / "db" / name / "data.parquet", row_group_size=16)
    query(f"CREATE CATALOG lake PROPERTIES ('type' = 'files', 'warehouse' = '{folder}')")
    query("USE lake.db")


def variations(switches, number):
    """The defaults, each switch flipped in turn, spilling, the partition cache cold and warm, and
    any flipped with tiny batches."""
    rng = random.Random(number)
    names = list(switches)
    yield [], 4096
    yield [names[number % len(names)]], 4096
    if number % 4 == 0:
        yield ["enable_force_spill"], rng.choice([3, 4096])
    if number % 4 == 1:
        yield ["enable_partition_cache"], 3
        yield ["enable_partition_cache"], 4096
    yield rng.sample(names, rng.randint(0, len(names))), rng.randint(1, 3)


def fault_of(sql, expected, cursor, switches, number):
    """Without an answer to expect, Tarn must still agree with itself."""
    headings = set()
    for flipped, batch_size in variations(switches, number):
        values = ", ".join(f"{name} = {on != (name in flipped)}" for name, on in switches.items())
        cursor.execute(f"SET batch_size = {batch_size}, {values}")
        try:
            cursor.execute(sql)
        except pymysql.MySQLError as error:
            return f"{sql}\nwith {flipped} flipped, failed: {error}"
        actual = as_multiset(cursor.fetchall())
        expected = actual if expected is None else expected
        if actual != expected:
            extra, missing = list(actual - expected), list(expected - actual)
            return f"{sql}\nwith {flipped} flipped, gave {extra[:3]} in place of {missing[:3]}"
        headings.add(cursor.description)
    return f"{sql}\nhas several labels or types: {headings}" if len(headings) > 1 else None


@pytest.mark.parametrize("seed", ROUNDS)
def test_rows_equal_duckdbs(seed, connection, query, tmp_path):
    tables = make_tables(seed)
    load_tables(tables, tmp_path / "lake", query)
    if seed % 2:
        query("ANALYZE DATABASE db WITH SYNC")
    peer = Peer(tables)
    switches = {name: on == "true" for name, on in query("SHOW VARIABLES LIKE 'enable_%'")}
    answers, faults = [], []
    for number in range(seed * QUERIES_PER_ROUND, (seed + 1) * QUERIES_PER_ROUND):
        sql = QueryGenerator(number).statement()
        answers.append(peer.rows(sql))
        if fault := fault_of(sql, answers[-1], connection.cursor(), switches, number):
            faults.append(f"Query {number}: {fault}")
    if faults:
        pytest.fail("\n\n".join(sorted(faults, key=len)), pytrace=False)
    assert answers.count(None) < QUERIES_PER_ROUND * 0.2
    assert sum(map(bool, answers)) > QUERIES_PER_ROUND * 0.3, "too few answers have rows"
