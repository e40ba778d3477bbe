"""The public files of apache/parquet-testing, from many writers, against pyarrow."""

import pyarrow as pa
import pyarrow.parquet as pq
import pymysql
import pytest

from tests.files.random_tables import assert_rows_equal
from tools.places import CORPUS

# These columns hold timestamps past the year 9999.
OUT_OF_RANGE = {
    "int96_from_spark.parquet": "a",
    "nested_structs.rust.parquet": "ul_observation_date",
}
NAMES = sorted(path.name for path in CORPUS.glob("parquet/*.parquet"))


@pytest.mark.parametrize("name", NAMES)
def test_every_value_matches_pyarrow(name, corpus, query, exported):
    path = corpus / "parquet" / name
    table = pq.read_table(path)
    assert query(f"SELECT count(*) FROM '{path}'") == [(table.num_rows,)]
    # One worker gives the rows in the file's order.
    query("SET parallel_pipeline_task_num = 1")
    for field in table.schema:
        select = f"SELECT `{field.name}` FROM '{path}'"
        if OUT_OF_RANGE.get(name) == field.name:
            with pytest.raises(
                pymysql.MySQLError, match=f"'{field.name}' of .*{name}.*out of range"
            ):
                query(select)
            continue
        rows = exported(select) if pa.types.is_nested(field.type) else query(select)
        assert_rows_equal(rows, table.select([field.name]))


def test_encrypted_files_are_refused_by_name(corpus, query):
    paths = sorted(corpus.glob("parquet/encrypted/**/*.parquet.encrypted"))
    assert paths
    for path in paths:
        with pytest.raises(pymysql.MySQLError, match="1235.*encrypted Parquet is not supported"):
            query(f"SELECT * FROM '{path}'")
