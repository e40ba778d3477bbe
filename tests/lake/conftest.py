import re

import pyarrow.parquet as pq
import pytest

from tests.lake.rows import rows_of


@pytest.fixture
def without_java(monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))


@pytest.fixture
def server(without_java, server):
    """Impala's tables name the HDFS that they were written to, and damage can make Tarn look there.

    Without Java, it fails before it connects.
    """
    return server


@pytest.fixture
def read(query, tmp_path):
    """A query's rows, in the form of rows_of(). They are exported, to get nested values whole."""

    def run(select):
        ((*_, url),) = query(f"{select} INTO OUTFILE 'exported/' FORMAT AS PARQUET")
        (path,) = tmp_path.glob(url)
        return rows_of(pq.read_table(path))

    return run


@pytest.fixture
def check(query, read):
    """That a table has the rows of an Arrow table, and that COUNT(*) agrees."""

    def run(source, expected, where=""):
        columns = ", ".join(f"`{name}`" for name in expected.column_names)
        assert read(f"SELECT {columns} FROM {source} {where}") == rows_of(expected), where
        assert query(f"SELECT count(*) FROM {source} {where}") == [(expected.num_rows,)]

    return run


@pytest.fixture
def files_read(query):
    """How many files the plan of a query leaves, and of how many."""

    def run(select):
        plan = "\n".join(line for (line,) in query(f"EXPLAIN {select}"))
        return tuple(map(int, re.search(r"files=(\d+)/(\d+)", plan).groups()))

    return run
