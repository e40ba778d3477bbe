"""The example files of apache/orc, most of them from its Java writer, against pyarrow."""

import gzip
import json
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc
import pymysql
import pytest
from pyarrow import orc

from tests.files.random_tables import assert_rows_equal
from tools.places import CORPUS

# pyarrow reads neither LZO nor a root that is no struct.
LZO = "TestVectorOrcFile.testLzo.orc"
BARE_TIMESTAMPS = "TestOrcFile.testTimestamp.orc"
BARE_NUMBERS = "TestOrcFile.testWithoutCompressionBlockSize.orc"
NAMES = sorted(
    {path.name for path in CORPUS.glob("orc/*.orc")} - {LZO, BARE_TIMESTAMPS, BARE_NUMBERS}
)
# More would take long to compare in Python.
MOST_ROWS = 100_000


@pytest.mark.parametrize("name", NAMES)
def test_every_value_matches_pyarrow(name, corpus, query, exported, exported_table):
    path = corpus / "orc" / name
    table = orc.read_table(path)
    assert query(f"SELECT count(*) FROM '{path}'") == [(table.num_rows,)]
    # One worker gives the rows in the file's order.
    query("SET parallel_pipeline_task_num = 1")
    if table.num_rows > MOST_ROWS:
        written = exported_table(f"SELECT * FROM '{path}'")
        assert written.equals(table.cast(written.schema, safe=False))
        return
    for field in table.schema:
        select = f"SELECT `{field.name}` FROM '{path}'"
        if pa.types.is_union(field.type):
            with pytest.raises(pymysql.MySQLError, match=f"'{field.name}'.*UNION"):
                query(select)
            continue
        rows = exported(select) if pa.types.is_nested(field.type) else query(select)
        assert_rows_equal(rows, table.select([field.name]))


def test_a_root_that_is_no_struct_is_one_column(corpus, query):
    with gzip.open(corpus / "orc/expected/TestOrcFile.testTimestamp.jsn.gz", "rt") as lines:
        expected = [(datetime.fromisoformat(json.loads(line)),) for line in lines]
    assert query(f"SELECT _col0 FROM '{corpus / 'orc' / BARE_TIMESTAMPS}'") == expected
    # What Apache's own test of this file expects.
    numbers = query(f"SELECT _col0 FROM '{corpus / 'orc' / BARE_NUMBERS}'")
    assert numbers == [(number,) for number in range(1, 101)]


def test_lzo_is_refused_by_name(corpus, query):
    with pytest.raises(pymysql.MySQLError, match=r"1235.*LZO"):
        query(f"SELECT * FROM '{corpus / 'orc' / LZO}'")


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("TestOrcFile.testSeek.orc", "long1"),
        ("over1k_bloom.orc", "_col2"),
        ("demo-12-zlib.orc", "_col0"),
        ("orc_split_elim_new.orc", "userid"),
        ("nulls-at-end-snappy.orc", "_col2"),
    ],
)
def test_seeking_and_pruning_by_javas_indexes(name, column, corpus, query, exported):
    path = corpus / "orc" / name
    table = orc.read_table(path)
    table = table.drop_columns([f.name for f in table.schema if pa.types.is_timestamp(f.type)])
    query("SET parallel_pipeline_task_num = 1")
    present = table[column].drop_null()
    for place in (0.3, 0.61, 0.999):
        value = present[int(len(present) * place)].as_py()
        names = ", ".join(f"`{label}`" for label in table.column_names)
        rows = exported(f"SELECT {names} FROM '{path}' WHERE {column} = {value}")
        assert_rows_equal(rows, table.filter(pc.field(column) == value))


@pytest.mark.parametrize("name", NAMES)
def test_no_statistic_or_filter_hides_a_value(name, corpus, query):
    path = corpus / "orc" / name
    table = orc.read_table(path)
    escaped = pymysql.converters.escape_item
    for field, column in zip(table.schema, table.columns, strict=True):
        kinds = (pa.types.is_integer, pa.types.is_string, pa.types.is_decimal, pa.types.is_date)
        if not any(is_kind(field.type) for is_kind in kinds):
            continue
        select = f"SELECT count(*) FROM '{path}' WHERE `{field.name}`"
        assert query(f"{select} IS NULL") == [(column.null_count,)]
        present = column.drop_null()
        if len(present) == 0:
            continue
        for value in (*pc.min_max(present).values(), present[len(present) // 2], present[-1]):
            count = pc.sum(pc.equal(present, value)).as_py()
            assert query(f"{select} = {escaped(value.as_py(), 'utf8')}") == [(count,)], field
