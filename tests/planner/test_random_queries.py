"""Random joins, subqueries and aggregates give DuckDB's rows, whichever optimizations are on.

Set TARN_RANDOM_ROUNDS to run more than CI does. Each round has tables and queries of its own.
"""

import os
import random
from collections import Counter

import duckdb
import pyarrow.parquet as pq
import pytest

from tests.planner.query_generator import QueryGenerator, for_duckdb, make_tables

ROUNDS = int(os.environ.get("TARN_RANDOM_ROUNDS", "3"))
QUERIES_PER_ROUND = 150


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


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_rows_equal_duckdbs(seed, query, peer, tmp_path):
    load_tables(seed, tmp_path / "lake", query, peer)
    switches = [name for name, _ in query("SHOW VARIABLES LIKE 'enable_%'")]
    rng = random.Random(seed)
    compared = 0
    for number in range(QUERIES_PER_ROUND):
        sql = QueryGenerator(f"{seed}/{number}").statement()
        try:
            expected = Counter(peer.execute(for_duckdb(sql)).fetchall())
        except (duckdb.NotImplementedException, duckdb.BinderException):
            # DuckDB lacks some subqueries in and around outer joins.
            continue
        compared += 1
        for off, batch_size in [([], 4096), (rng.sample(switches, 3), 3)]:
            values = ", ".join(f"{name} = {int(name not in off)}" for name in switches)
            query(f"SET batch_size = {batch_size}, {values}")
            assert Counter(query(sql)) == expected, f"{sql}\nwith these off: {off}"
    assert compared > QUERIES_PER_ROUND * 0.7
