"""Several files as one table: partition folders, and schemas that differ."""

from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.dataset
import pyarrow.orc
import pyarrow.parquet as pq
import pymysql
import pytest

from tools.offline_duckdb import connect_duckdb


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


SALES = pa.table(
    {
        "n": range(6),
        "year": [2023, 2023, 2024, 2024, -5, None],
        "city": ["New York", "a/b=c%41", None, "Zürich", "", "10:30"],
        "day": [date(2024, 2, 29)] * 3 + [date(1999, 1, 2)] * 3,
    }
)


@pytest.mark.parametrize("writer", ["parquet", "orc", "duckdb"])
def test_partitions_read_as_they_were_written(writer, query, tmp_path):
    keys = SALES.column_names[1:]
    if writer == "duckdb":
        with connect_duckdb() as peer:
            peer.from_arrow(SALES).write_parquet(str(tmp_path / "t"), partition_by=keys)
    else:
        options = {"partitioning": keys, "partitioning_flavor": "hive"}
        pyarrow.dataset.write_dataset(SALES, tmp_path / "t", format="parquet", **options)
    if writer == "orc":
        for path in list(tmp_path.glob("t/**/*.parquet")):
            pyarrow.orc.write_table(pq.ParquetFile(path).read(), path.with_suffix(".orc"))
            path.unlink()
    rows = [tuple(row.values()) for row in SALES.to_pylist()]
    for source in ["'t'", "'t/'", "'t/*/*/*/*'", "'t/**/*.{orc,parquet}'"]:
        assert query(f"SELECT * FROM {source} ORDER BY n") == rows, source
    assert query("SELECT min(year), max(city), count(year) FROM 't'") == [(-5, "a/b=c%41", 5)]


@pytest.mark.parametrize("pruning", [True, False])
def test_filters_and_joins_prune_partitions(pruning, query, counter, tmp_path):
    for day in range(20):
        write(tmp_path / f"t/day={day}/0.parquet", n=[day * 10])
    write(tmp_path / "t/day=__HIVE_DEFAULT_PARTITION__/0.parquet", n=[-1])
    write(tmp_path / "days.parquet", day=[7])
    query(f"SET enable_statistics_pruning = {pruning}")
    for rest, found in {
        "WHERE day = 3": [30],
        "WHERE day > 17": [180, 190],
        "WHERE day IN (0, 19)": [0, 190],
        "WHERE day IS NULL": [-1],
        "WHERE day % 10 = 4": [40, 140],
        "JOIN 'days.parquet' USING (day)": [70],
    }.items():
        select = f"SELECT n FROM 't' {rest} ORDER BY n"
        assert query(select) == [(n,) for n in found]
        assert counter("files pruned by partition", select) == (21 - len(found)) * pruning, rest


def test_which_folders_are_columns(query, tmp_path):
    write(tmp_path / "run=1/t/month=01/_tag=x/a=b.parquet", n=[1])
    write(tmp_path / "run=1/t/MONTH=2/n=9/0.parquet", n=[2])
    # Leading zeros survive, a file's own column wins, and what the path spells out is no column.
    assert query("SELECT n, month, _tag FROM 'run=1/t' ORDER BY n") == [
        (1, "01", "x"),
        (2, "2", None),
    ]
    assert len(query("DESC 'run=1/t'")) == 3
    assert query("SELECT * FROM 'run=1/t/MONTH=2/n=9/0.parquet'") == [(2,)]


def test_a_folder_gives_the_column_that_only_other_files_hold(query, tmp_path):
    write(tmp_path / "t/day=1/0.parquet", n=[10], day=pa.array([1], pa.int16()))
    write(tmp_path / "t/day=02/0.parquet", n=[20])
    assert query("SELECT * FROM 't' ORDER BY n") == [(10, 1), (20, 2)]
    assert query("SELECT n FROM 't' WHERE day = 2") == [(20,)]
    assert query("SELECT max(day), count(day) FROM 't'") == [(2, 2)]
    write(tmp_path / "t/day=late/0.parquet", n=[30])
    with pytest.raises(pymysql.MySQLError, match="'day=late' holds no smallint"):
        query("SELECT * FROM 't'")


def test_only_an_empty_file_without_an_extension_is_taken_for_a_marker(query, tmp_path):
    write(tmp_path / "t/0.parquet", n=[1])
    for name in ("t_SUCCESS", "done", "000001_0"):
        (tmp_path / "t" / name).touch()
    assert query("SELECT * FROM 't'") == query("SELECT * FROM 't/*'") == [(1,)]
    (tmp_path / "t/1.parquet").touch()
    with pytest.raises(pymysql.MySQLError, match=r"t/1\.parquet"):
        query("SELECT * FROM 't'")


def test_table_functions_take_only_the_named_keys(query, tmp_path):
    write(tmp_path / "t/a=1/b=x%20y/0.parquet", n=[5])
    select = "SELECT * FROM local('file_path' = 't/a=1', 'format' = 'parquet'{})"
    assert query(select.format("")) == [(5,)]
    assert query(select.format(", 'path_partition_keys' = 'b, a'")) == [(5, "x y", "1")]
    with pytest.raises(pymysql.MySQLError, match="names 'c', but 't/a=1/b=x%20y/0.parquet' lies"):
        query(select.format(", 'path_partition_keys' = 'c'"))


def test_types_are_widened_and_fields_merged_by_name(query, exported, tmp_path):
    write(
        tmp_path / "t/1.parquet",
        n=pa.array([1], pa.int8()),
        d=[Decimal("123.4")],
        s=[{"a": 1, "items": [{"x": 1}]}],
    )
    write(
        tmp_path / "t/2.parquet",
        n=[1 << 40],
        d=[Decimal("0.567")],
        s=[{"items": [{"y": "p"}, None], "b": "z", "A": None}],
    )
    assert exported("SELECT * FROM 't' ORDER BY n") == [
        (1, Decimal("123.400"), {"a": 1, "items": [{"x": 1, "y": None}], "b": None}),
        (1 << 40, Decimal("0.567"), {"a": None, "items": [{"x": None, "y": "p"}, None], "b": "z"}),
    ]
    assert query("SELECT s.a, s.b FROM 't' WHERE n = 1 AND d > 123.39") == [(1, None)]
    assert query("SELECT n FROM 't' WHERE s.b = 'z'") == [(1 << 40,)]
    write(tmp_path / "t/3.parquet", s=[{"a": "text"}])
    with pytest.raises(pymysql.MySQLError, match="Column 's' is struct.* in 't/3.parquet'"):
        query("SELECT n FROM 't'")
