"""The public files of apache/parquet-testing, from many writers, against pyarrow."""

import pyarrow as pa
import pyarrow.parquet as pq
import pymysql
import pytest

from tests.conftest import CORPUS
from tests.files.random_tables import assert_rows_equal

# It holds a timestamp in the year 290,000.
OUT_OF_RANGE = "int96_from_spark.parquet"
NAMES = sorted(p.name for p in CORPUS.glob("parquet/*.parquet") if p.name != OUT_OF_RANGE)


@pytest.mark.parametrize("name", NAMES)
def test_flat_columns_match_pyarrow(name, corpus, query):
    path = corpus / "parquet" / name
    table = pq.read_table(path)
    flat = [field.name for field in table.schema if not pa.types.is_nested(field.type)]
    assert query(f"SELECT count(*) FROM '{path}'") == [(table.num_rows,)]
    # One worker gives the rows in the file's order.
    query("SET parallel_pipeline_task_num = 1")
    if flat:
        columns = ", ".join(f"`{column}`" for column in flat)
        assert_rows_equal(query(f"SELECT {columns} FROM '{path}'"), table.select(flat))


def test_a_timestamp_out_of_range_is_named(corpus, query):
    with pytest.raises(pymysql.MySQLError, match=f"column 'a' of .*{OUT_OF_RANGE}.*out of range"):
        query(f"SELECT * FROM '{corpus}/parquet/{OUT_OF_RANGE}'")


def test_encrypted_files_are_refused_by_name(corpus, query):
    paths = sorted(corpus.glob("parquet/encrypted/**/*.parquet.encrypted"))
    assert paths
    for path in paths:
        with pytest.raises(pymysql.MySQLError, match="1235.*encrypted Parquet is not supported"):
            query(f"SELECT * FROM '{path}'")
