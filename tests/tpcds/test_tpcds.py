"""All 99 TPC-DS queries at SF1, against DuckDB's answers on the same files."""

import os

import pytest

from bench.harness import engines, peers
from bench.tpc import answers
from bench.tpc.workload import TPCDS


@pytest.fixture(scope="module")
def tarn_and_duckdb():
    database, threads = TPCDS.database(1, "duckdb"), os.process_cpu_count()
    with engines.serving(database) as server:
        tarn = engines.Tarn(server, database, page_cache=True)
        yield tarn.execute, peers.open_duckdb(database, threads)


@pytest.mark.parametrize("number", TPCDS.query_numbers)
def test_answer(number, tarn_and_duckdb):
    sql = TPCDS.queries()[number]
    (_, ours), (labels, theirs) = (engine(sql) for engine in tarn_and_duckdb)
    order = answers.order_columns(sql, labels)
    assert answers.difference(ours, theirs, order, TPCDS.slack.get(number, 0)) is None
