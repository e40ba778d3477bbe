"""What INTO OUTFILE writes, pyarrow and DuckDB read back."""

import random

import duckdb
import pyarrow.parquet as pq
import pymysql
import pytest

from tests.files.random_tables import FLAT_TYPES, assert_rows_equal, random_table


def export(query, select, properties=""):
    clause = f" PROPERTIES ({properties})" if properties else ""
    return query(f"{select} INTO OUTFILE 'out/t_' FORMAT AS PARQUET{clause}")[0]


@pytest.mark.parametrize("codec", ["snappy", "zstd", "gzip", "brotli", "lz4", "plain"])
def test_other_readers_get_the_same_values(codec, query, tmp_path):
    table = random_table(random.Random(codec), FLAT_TYPES, 700)
    pq.write_table(table, tmp_path / "in.parquet")
    summary = export(
        query, "SELECT * FROM 'in.parquet' ORDER BY id", f"'compress_type' = '{codec}'"
    )
    (path,) = (tmp_path / "out").iterdir()
    assert summary[:3] == (1, 700, path.stat().st_size)
    assert query(f"SELECT count(*) FROM '{summary[3]}'") == [(700,)]

    written = pq.read_table(path)
    assert written.column_names == table.column_names
    assert_rows_equal([tuple(row.values()) for row in written.to_pylist()], table)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as peer:
        assert_rows_equal(peer.execute(f"FROM '{path}' ORDER BY id").fetchall(), table)


def test_no_rows_still_leave_the_schema(query, tmp_path):
    export(query, "SELECT number AS n FROM numbers('number' = '0')")
    written = pq.read_table(tmp_path / "out")
    assert (written.column_names, written.num_rows) == (["n"], 0)


def test_a_large_result_is_split_in_order(query, tmp_path):
    rows = 2_000_000
    files, *_ = export(
        query,
        f"SELECT number FROM numbers('number' = '{rows}') ORDER BY number DESC",
        "'max_file_size' = '5MB', 'compress_type' = 'plain', 'success_file_name' = 'DONE'",
    )
    paths = sorted((tmp_path / "out").glob("*.parquet"))
    assert len(paths) == files > 2
    assert (tmp_path / "out/t_DONE").exists()
    assert pq.read_table(paths)["number"].to_pylist() == list(reversed(range(rows)))


@pytest.mark.parametrize(
    ("select", "properties", "message"),
    [
        ("SELECT 1 AS a, 2 AS a", "", "two columns named 'a'"),
        ("SELECT 1", "'compress_type' = 'rar'", "Unknown compress_type 'rar'"),
        ("SELECT 1", "'max_file_size' = '1KB'", "from 5MB to 2GB"),
        ("SELECT 1", "'delete_existing_files' = 'true'", "never removes a file"),
        ("SELECT 9223372036854000000 + number FROM numbers('number' = '900000')", "", "1690"),
    ],
)
def test_a_failed_export_leaves_no_file(select, properties, message, query, tmp_path):
    with pytest.raises(pymysql.MySQLError, match=message):
        export(query, select, properties)
    assert list(tmp_path.glob("out/*")) == []
