"""All 99 TPC-DS queries at SF1, against DuckDB's answers on the same files."""

import os

import pytest

from bench.tpc import answers, engines
from bench.tpc.workload import TPCDS


@pytest.fixture(scope="module")
def tarn_and_duckdb():
    database, threads = TPCDS.database(1, "duckdb"), os.process_cpu_count()
    with engines.tarn(database, threads) as tarn, engines.duckdb(database, threads) as duckdb:
        yield tarn, duckdb


@pytest.mark.parametrize("number", TPCDS.query_numbers)
def test_answer(number, tarn_and_duckdb):
    sql = TPCDS.queries()[number]
    ours, theirs = (engine(sql) for engine in tarn_and_duckdb)
    order = answers.order_columns(sql, theirs.labels)
    assert answers.difference(ours.rows, theirs.rows, order, TPCDS.slack.get(number, 0)) is None
