"""A file that cannot be read gives a message that names it and the cause. The server carries on."""

import os
import random
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pymysql
import pytest
from pyarrow import feather

from tests.files.random_tables import (
    FLAT_TYPES,
    random_nested_array,
    random_nested_type,
    random_table,
)
from tools.offline_duckdb import connect_duckdb


@pytest.fixture
def good(tmp_path):
    """The bytes of good.parquet, which has three rows."""
    pq.write_table(pa.table({"n": [1, 2, 3]}), tmp_path / "good.parquet")
    return (tmp_path / "good.parquet").read_bytes()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda _: b"", "the file is empty"),
        (lambda _: b"PAR1", "truncated"),
        (lambda good: good[:-1], "truncated"),
        (lambda good: good[: len(good) // 2], "truncated"),
        (lambda _: b"n\n1\n2\n3\n", "not a Parquet file"),
        (lambda _: b"x", "not a Parquet file"),
        (lambda good: good[:-8] + b"\xff\xff\xff\x7fPAR1", "its footer claims"),
        (lambda good: good[:-8] + b"\0\0\0\0PAR1", "the footer is cut short"),
        (lambda good: good[:4] + good[100:], "outside the file"),
    ],
)
def test_the_cause_is_named(spoil, cause, good, query, tmp_path):
    (tmp_path / "bad.parquet").write_bytes(spoil(good))
    for source in ["bad.parquet", "*.parquet"]:
        with pytest.raises(pymysql.MySQLError, match=f"'bad.parquet.*{cause}"):
            query(f"SELECT * FROM '{source}'")
    assert query("SELECT sum(n) FROM 'good.parquet'") == [(6,)]


def test_another_format_is_not_taken_for_broken_parquet(query, tmp_path):
    feather.write_feather(pa.table({"n": [1]}), tmp_path / "t.feather")
    with pytest.raises(pymysql.MySQLError, match="'t.feather' is in no format that Tarn reads"):
        query("SELECT * FROM 't.feather'")


def test_what_is_not_there_is_named(query, tmp_path):
    (tmp_path / "hollow").mkdir()
    (tmp_path / "links").mkdir()
    (tmp_path / "links" / "a.parquet").symlink_to(tmp_path / "gone")
    os.mkfifo(tmp_path / "pipe")
    for source, message in {
        "nope.parquet": "1017.*'nope.parquet' does not exist",
        "nope/*.parquet": r"1017.*No file matches 'nope/\*.parquet'",
        "hollow": "1017.*'hollow' holds no data files",
        "links": "links/a.parquet' is a broken link",
        "pipe": "it is a pipe",
        "": "A path must have",
        "ftp://host/key": "1235.*ftp:// is not supported",
    }.items():
        with pytest.raises(pymysql.MySQLError, match=message):
            query(f"SELECT * FROM '{source}'")


def test_a_column_of_an_unsupported_type_fails_only_when_used(query, tmp_path):
    pq.write_table(
        pa.table({"n": [1], "t": pa.array([1], pa.decimal256(50, 2))}), tmp_path / "t.parquet"
    )
    with pytest.raises(pymysql.MySQLError, match="'t'.*DECIMAL.50,2"):
        query("SELECT * FROM 't.parquet'")
    assert query("SELECT * EXCEPT (t) FROM 't.parquet'") == [(1,)]


@pytest.mark.parametrize("use_dictionary", [True, False])
@pytest.mark.parametrize(("column", "read"), [("day", "v"), ("[day]", "v[1]")])
def test_a_value_out_of_range_fails_only_its_row(use_dictionary, column, read, query, tmp_path):
    select = (
        f"SELECT id, {column} AS v FROM (SELECT id, if(id = 999, DATE 'infinity',"
        " DATE '2020-01-01' + (id % 5)::INT) AS day FROM range(1000) t(id))"
    )
    with connect_duckdb() as peer:
        rows = peer.sql(select).to_arrow_table()
    pq.write_table(rows, tmp_path / "t.parquet", use_dictionary=use_dictionary)
    assert query(f"SELECT {read} FROM 't.parquet' WHERE id = 7") == [(date(2020, 1, 3),)]
    with pytest.raises(pymysql.MySQLError, match="out of range for date"):
        query(f"SELECT {read} FROM 't.parquet' WHERE id = 999")


@pytest.mark.parametrize("use_dictionary", [True, False])
def test_a_null_does_not_fail_for_a_value_out_of_range(use_dictionary, query, tmp_path):
    """The bad value is the dictionary's first and the page's least, and lies beside the NULL."""
    days = pa.array([-1_000_000, None, *[1, 2] * 100], pa.int32()).cast(pa.date32())
    table = pa.table({"id": range(len(days)), "day": days})
    pq.write_table(table, tmp_path / "t.parquet", use_dictionary=use_dictionary)
    for cached in (False, True, True):
        query(f"SET enable_page_cache = {cached}")
        rows = query("SELECT day FROM 't.parquet' WHERE id IN (1, 2) ORDER BY id")
        assert rows == [(None,), (date(1970, 1, 2),)]
        with pytest.raises(pymysql.MySQLError, match="out of range for date"):
            query("SELECT day FROM 't.parquet' WHERE id = 0")


def test_two_columns_at_one_offset_do_not_share_cached_pages(query, tmp_path):
    path = tmp_path / "t.parquet"
    numbers = pa.array(range(100_000, 101_000), pa.int32())
    table = pa.table({"first": numbers, "n": numbers, "s": ["x"] * 1000})
    pq.write_table(table, path, use_dictionary=False, compression="none", write_statistics=False)
    metadata = pq.read_metadata(path)
    # As Thrift writes numbers from 64 to 8,191.
    numbers_at, strings_at = (
        bytes([offset * 2 % 128 + 128, offset * 2 // 128])
        for offset in (metadata.row_group(0).column(i).data_page_offset for i in (1, 2))
    )
    original = path.read_bytes()
    footer = len(original) - 8 - metadata.serialized_size
    path.write_bytes(original[:footer] + original[footer:].replace(strings_at, numbers_at))
    assert query("SELECT max(n) FROM 't.parquet'") == [(100_999,)]
    with pytest.raises(pymysql.MySQLError, match="Cannot read column 's'"):
        query("SELECT max(s) FROM 't.parquet'")


def test_a_replaced_file_is_read_anew(good, query, tmp_path):
    assert query("SELECT max(n) FROM 'good.parquet' WHERE n > 2") == [(3,)]
    pq.write_table(pa.table({"n": [7, 8, 9]}), tmp_path / "good.parquet")
    assert (tmp_path / "good.parquet").stat().st_size == len(good)
    assert query("SELECT max(n) FROM 'good.parquet' WHERE n > 5") == [(9,)]


@pytest.mark.parametrize("seed", range(12))
def test_mutated_files_give_rows_or_a_named_error(seed, check_mutations, tmp_path):
    rng = random.Random(seed)
    path = tmp_path / "t.parquet"
    flat = random_table(rng, rng.sample(FLAT_TYPES, 6), 60)
    nested = random_table(rng, [random_nested_type(rng) for _ in range(2)], 60, random_nested_array)
    pq.write_table(
        flat if seed < 6 else nested,
        path,
        compression=["none", "snappy", "zstd"][seed % 3],
        use_dictionary=seed % 2 == 0,
        data_page_version=rng.choice(["1.0", "2.0"]),
        store_schema=False,
    )
    check_mutations(rng, path, 60)
