"""All 22 TPC-H queries, unchanged, at SF1, against DuckDB's answers on the same files."""

import os
from datetime import date
from decimal import Decimal
from functools import cache

import pytest

from bench.harness import engines
from bench.tpc import answers
from bench.tpc.workload import TPCH, WRITERS, query_duckdb
from tools.server import Server


@pytest.fixture(scope="module", params=WRITERS)
def database(request):
    return TPCH.database(1, request.param)


@pytest.fixture(scope="module")
def server(database, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("tpch"), f"--allow-path={database.parent}") as running:
        with running.connect() as connection:
            engines.open_catalog(connection.cursor(), database)
        yield running


@pytest.fixture(scope="module")
def duckdb_answer(database):
    with query_duckdb(database, os.process_cpu_count()) as connection:

        @cache
        def answer(sql):
            rows = connection.execute(sql).fetchall()
            assert rows, "an empty answer would prove nothing"
            return rows, answers.order_columns(sql, [name for name, *_ in connection.description])

        yield answer


@pytest.mark.parametrize("number", TPCH.query_numbers)
def test_pymysql(number, server, duckdb_answer):
    sql = TPCH.queries()[number]
    with server.connect(database="lake.tpch") as connection, connection.cursor() as cursor:
        cursor.execute(sql)
        assert answers.difference(cursor.fetchall(), *duckdb_answer(sql)) is None


@pytest.mark.parametrize("number", TPCH.query_numbers)
def test_mysql_client(number, server, duckdb_answer):
    sql = TPCH.queries()[number]
    expected, order = duckdb_answer(sql)
    done = server.mysql("--skip-column-names", "--database=lake.tpch", script=sql)
    assert done.returncode == 0, done.stderr

    readers = {int: int, str: str, date: date.fromisoformat, Decimal: Decimal, float: Decimal}
    columns = [readers[type(value)] for value in expected[0]]
    rows = [
        tuple(read(text) for read, text in zip(columns, line.split("\t"), strict=True))
        for line in done.stdout.splitlines()
    ]
    assert answers.difference(rows, expected, order) is None
