"""What INTO OUTFILE writes as Parquet, and what it does in every format."""

import random
import threading

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pymysql
import pytest
from pyarrow import orc

from tests.files.random_tables import (
    FLAT_TYPES,
    assert_rows_equal,
    random_nested_array,
    random_nested_type,
    random_table,
)
from tests.sql_text import numbers

READERS = {"PARQUET": pq.read_table, "ORC": orc.read_table, "CSV_WITH_NAMES": pa.csv.read_csv}
MEGABYTE = 1 << 20
# It fails at its 775,809th row.
OVERFLOWING = "SELECT 9223372036854000000 + number AS n FROM numbers('number' = '900000')"


def read_all(format, paths):
    return pa.concat_tables(READERS[format](path) for path in paths)


@pytest.mark.parametrize("codec", ["snappy", "zstd", "gzip", "brotli", "lz4", "plain"])
def test_other_readers_get_the_same_values(codec, export, left, query, peer, tmp_path):
    table = random_table(random.Random(codec), FLAT_TYPES, 700)
    pq.write_table(table, tmp_path / "in.parquet")
    summary = export("SELECT * FROM 'in.parquet' ORDER BY id", compress_type=codec)
    (path,) = left()
    assert summary[:3] == (1, 700, path.stat().st_size)
    assert query(f"SELECT count(*) FROM '{summary[3]}'") == [(700,)]

    written = pq.read_table(path)
    assert written.column_names == table.column_names
    assert_rows_equal([tuple(row.values()) for row in written.to_pylist()], table)
    assert_rows_equal(peer.execute(f"FROM '{path}' ORDER BY id").fetchall(), table)


def test_other_readers_get_the_same_nested_values(export, left, peer, tmp_path):
    rng = random.Random(3)
    table = random_table(rng, [random_nested_type(rng) for _ in range(8)], 300, random_nested_array)
    pq.write_table(table, tmp_path / "in.parquet")
    export("SELECT * FROM 'in.parquet' ORDER BY id")
    (path,) = left()
    for written in pq.read_table(path), peer.sql(f"FROM '{path}'").to_arrow_table():
        assert_rows_equal([tuple(row.values()) for row in written.to_pylist()], table)


@pytest.mark.parametrize("format", READERS)
def test_no_rows_still_leave_the_schema(format, export, left):
    assert export(f"SELECT number AS n FROM {numbers(0)}", format)[:2] == (1, 0)
    written = read_all(format, left())
    assert (written.column_names, written.num_rows) == (["n"], 0)


@pytest.mark.parametrize(
    ("format", "codec"),
    [
        ("PARQUET", "plain"),
        ("PARQUET", "zstd"),
        ("ORC", "zstd"),
        ("CSV_WITH_NAMES", "plain"),
        ("CSV_WITH_NAMES", "zstd"),
    ],
)
def test_files_come_close_to_their_size_in_order(format, codec, export, left, query, tmp_path):
    """The rows compress to nothing at first and then hardly at all, and some are very long."""
    rng = random.Random(5)
    texts = ["a" * 100] * 100_000 + [
        rng.randbytes(50_000 if row % 1000 == 0 else 100).hex() for row in range(90_000)
    ]
    table = pa.table({"id": range(len(texts)), "text": texts})
    pq.write_table(table, tmp_path / "in.parquet")
    files, rows, size, url = export(
        "SELECT * FROM 'in.parquet' ORDER BY id",
        format,
        max_file_size="5MB",
        compress_type=codec,
        column_separator=",",
    )
    sizes = [path.stat().st_size for path in left()]
    assert (files, rows, size) == (len(sizes), table.num_rows, sum(sizes))
    assert files > 2
    assert max(sizes) <= 5 * MEGABYTE
    assert min(sizes[:-1]) > 4.4 * MEGABYTE
    assert read_all(format, left()).equals(table)
    if format in ("PARQUET", "ORC"):
        assert query(f"SELECT sum(length(text)) FROM '{url}'") == [(sum(map(len, texts)),)]


@pytest.mark.parametrize("format", ["PARQUET", "ORC"])
def test_a_wide_table_keeps_to_the_size(format, export, left):
    """Each column's dictionary and buffers are small, but together they pass the limit."""
    columns = ", ".join(f"md5(concat(number, '/{i}')) AS c{i}" for i in range(60))
    select = f"SELECT {columns} FROM {numbers(6000)}"
    assert export(select, format, max_file_size="5MB", compress_type="plain")[0] == 3
    assert max(path.stat().st_size for path in left()) <= 5 * MEGABYTE


def test_a_row_beyond_the_size_has_a_file_to_itself(export, left):
    select = f"SELECT repeat('x', if(number = 1, 6000000, 1)) FROM {numbers(3)} ORDER BY number"
    export(select, "CSV", max_file_size="5MB")
    assert [path.stat().st_size for path in left()] == [2, 6_000_001, 2]


def test_a_large_result_is_written_in_parallel_unless_it_is_ordered(tarn, peer, tmp_path):
    rows = 6_000_000
    select = f"SELECT number AS n, number % 5 AS k FROM {numbers(rows)}"
    done = tarn(
        *("sql", "--threads=3", "-e"),
        "SET enable_parallel_outfile = true;"
        f"{select} INTO OUTFILE 'any/' FORMAT AS PARQUET;"
        f"{select} ORDER BY n DESC INTO OUTFILE 'ordered/' FORMAT AS PARQUET;"
        f"{select} WHERE number % 10 = 0 INTO OUTFILE 'small/' FORMAT AS PARQUET;"
        f"SET exec_mem_limit = '100MB'; {select} INTO OUTFILE 'tight/' FORMAT AS PARQUET",
    )
    assert done.returncode == 0, done.stderr
    assert 1 < len(list(tmp_path.glob("any/*"))) <= 3
    assert len(list(tmp_path.glob("small/*"))) == len(list(tmp_path.glob("tight/*"))) == 1
    written = peer.read_parquet(f"{tmp_path}/any/*").filter("k = n % 5")
    totals = written.aggregate("count(*), count(DISTINCT n), max(n)")
    assert totals.fetchall() == [(rows, rows, rows - 1)]
    (ordered,) = tmp_path.glob("ordered/*")
    expected = peer.sql(f"SELECT * FROM range({rows - 1}, -1, -1)").to_arrow_table()
    assert pq.read_table(ordered)["n"].equals(expected[0])


@pytest.mark.parametrize(
    ("select", "format", "properties", "message"),
    [
        ("SELECT 1 AS a, 2 AS a", "PARQUET", {}, "two columns named 'a'"),
        ("SELECT 1", "XLSX", {}, "cannot write XLSX; the formats are CSV, .* PARQUET, ORC"),
        ("SELECT 1", "PARQUET", {"compress_type": "rar"}, "Unknown compress_type 'rar'"),
        ("SELECT 1", "CSV", {"compress_type": "lz4block"}, "'lz4block'. CSV takes plain, gz"),
        ("SELECT 1", "ORC", {"max_file_size": "1KB"}, "from 5MB to 2GB"),
        ("SELECT 1", "CSV", {"with_bom": "yes"}, "true or false"),
        ("SELECT 1", "CSV", {"colum_separator": ","}, "Did you mean 'column_separator'"),
        ("SELECT 1", "CSV", {"column_separator": ""}, "1 to 64 bytes"),
        ("SELECT 1", "CSV", {"column_separator": '"'}, "cannot be empty, hold"),
        ("SELECT 1", "CSV", {"column_separator": "\n"}, "cannot be, or begin with"),
        ("SELECT to_bitmap(1) AS b", "CSV", {}, "cannot hold the bitmap values of column 'b'"),
        (OVERFLOWING, "PARQUET", {}, "1690"),
        (OVERFLOWING, "CSV", {"max_file_size": "5MB", "success_file_name": "DONE"}, "1690"),
        (f"SELECT map(nullif(number, 7e4), 1) FROM {numbers(10**12)}", "PARQUET", {}, "NULL"),
    ],
)
def test_a_failed_export_leaves_no_file(select, format, properties, message, export, left):
    with pytest.raises(pymysql.MySQLError, match=message):
        export(select, format, **properties)
    assert left() == []


def test_a_killed_export_shows_nothing_and_leaves_nothing(
    export, left, server, connection, eventually
):
    seen = []

    def kill():
        eventually(lambda: len(left()) > 2)
        seen.extend(left())
        server.connect().cursor().execute(f"KILL QUERY {connection.thread_id()}")

    killer = threading.Thread(target=kill)
    killer.start()
    with pytest.raises(pymysql.MySQLError, match="1317"):
        export(f"SELECT * FROM {numbers(10**9)}", "CSV", max_file_size="5MB")
    killer.join()
    assert {path.name[0] for path in seen} == {"."}
    assert left() == []


def test_nothing_is_overwritten_unasked(export, left, tmp_path):
    export("SELECT 1", "CSV", success_file_name="DONE")
    with pytest.raises(pymysql.MySQLError, match="1086.*'out/t_DONE' exists already"):
        export("SELECT 2", "CSV", success_file_name="DONE")
    export("SELECT 3", "CSV")
    assert sorted(path.read_text() for path in left()) == ["", "1\n", "3\n"]


def test_a_name_that_is_taken_meanwhile_takes_back_all_the_files(
    export, left, eventually, tmp_path
):
    def take_the_name():
        eventually(left)
        (tmp_path / "out/t_DONE").write_text("another's")

    rival = threading.Thread(target=take_the_name)
    rival.start()
    with pytest.raises(pymysql.MySQLError, match="1086"):
        export(f"SELECT sleep(3 + number) FROM {numbers(1)}", "CSV", success_file_name="DONE")
    rival.join()
    assert [path.read_text() for path in left()] == ["another's"]


def test_existing_files_go_only_after_success_and_only_under_the_path(export, left, tmp_path):
    replacing = {"delete_existing_files": "true", "success_file_name": "DONE"}
    export("SELECT 1 AS n", **replacing)
    (tmp_path / "precious").write_text("kept")
    (tmp_path / "out/neighbour").write_text("kept")
    (tmp_path / "out/t_link").symlink_to(tmp_path / "precious")
    before = left()
    with pytest.raises(pymysql.MySQLError, match="1690"):
        export(OVERFLOWING, **replacing)
    assert left() == before

    export("SELECT n + 1 AS n FROM 'out/t_*.parquet'", **replacing)
    *others, data = left()
    assert [path.name for path in others] == ["t_DONE", "neighbour"]
    assert pq.read_table(data).to_pydict() == {"n": [2]}
    assert (tmp_path / "precious").read_text() == "kept"


def test_no_folder_is_deleted(export, left, tmp_path):
    (tmp_path / "out/year=1").mkdir(parents=True)
    with pytest.raises(pymysql.MySQLError, match="removes no folder, and 'out/year=1' is one"):
        export("SELECT 1", path="out/", delete_existing_files="true")
    assert left() == [tmp_path / "out/year=1"]
